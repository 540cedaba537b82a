"""The package's training steps, computed by faster.c: the same bits in less time.

`install` replaces the two steps for this process. It first trains a small stack in both ways, and
refuses if one bit differs. It covers the recipes of run.py: float32, CD-1, momentum, no dropout.
"""

import ctypes
import math
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from trbm import DBNTrainer, Finetuning, Pretraining, RBMTrainer, finetune, pretrain
from trbm.sgd import flush

with tempfile.TemporaryDirectory() as folder:
    flags = "-O3 -march=native -mprefer-vector-width=512 -ffp-contract=off -fno-trapping-math"
    source, built = Path(__file__).with_suffix(".c"), f"{folder}/faster.so"
    subprocess.run(["cc", *flags.split(), "-shared", "-fPIC", source, "-o", built], check=True)
    C = ctypes.CDLL(built)
TYPES = {"i": ctypes.c_int, "l": ctypes.c_long, "f": ctypes.c_float, "p": ctypes.c_void_p}
SIGNATURES = {"dense": "iiipllpllppfff", "sparse": "iiippllp", "exponent": "iippf"}
for name, letters in (SIGNATURES | {"squash": "ip", "draw": "ipp", "move": "ipppff"}).items():
    getattr(C, name).argtypes = [TYPES[letter] for letter in letters]


def strided(x):
    return x.ctypes.data, x.strides[0] // 4, x.strides[1] // 4


def product(A, B, out=None, sparse=False):
    (M, K), N = A.shape, B.shape[1]
    out = np.empty((M, N), "f") if out is None else out
    if sparse:
        C.sparse(M, N, K, A.ctypes.data, *strided(B), out.ctypes.data)
    else:
        C.dense(M, N, K, *strided(A), *strided(B), out.ctypes.data, None, 0, 0, 0)
    return out


def layer(x, W, bias, T, out=None, sparse=False):
    y = product(x, W, out, sparse)
    C.exponent(*y.shape, y.ctypes.data, bias.ctypes.data, -1 / T)
    C.squash(y.size, np.exp(y, out=y).ctypes.data)
    return y


def mostly_zero(x):
    return np.count_nonzero(x[:4]) < 0.35 * x[:4].size


def velocities(optimiser, parameters):
    if list(map(id, parameters)) != list(map(id, optimiser.parameters)):
        optimiser.parameters, optimiser.updates = parameters, 0
        optimiser.velocities = [np.zeros_like(theta) for theta in parameters]
    if optimiser.updates and optimiser.updates % 100 == 0:
        flush(*optimiser.velocities)
    optimiser.updates += 1
    return optimiser.velocities


def move(parameters, velocities, gradients, scale, momentum):
    for arrays in zip(parameters, velocities, gradients, strict=True):
        C.move(arrays[0].size, *(x.ctypes.data for x in arrays), scale, momentum)


def rbm_step(self, v0):
    W, a, b, T, n = self.model.W, self.model.a, self.model.b, self.model.temperature, len(v0)
    rate, momentum = self.rate, self.momentum
    v, h = np.empty((2 * n, len(a)), "f"), np.empty((2 * n, len(b)), "f")
    v[:n] = v0
    layer(v0, W, b, T, h[:n], mostly_zero(v0))
    fired = self.rng.random((n, len(b)), dtype="f")
    ones = C.draw(fired.size, fired.ctypes.data, h.ctypes.data)
    layer(fired, W.T, a, T, v[n:], ones < 0.35 * fired.size)
    layer(v[n:], W, b, T, h[n:])
    weight = np.repeat([rate / n, -rate / n], n).astype("f")
    u = velocities(self.optimiser, [W, a, b])
    move([a, b], u[1:], [weight @ v, weight @ h], 1, momentum)
    h *= weight[:, None]
    update = W.ctypes.data, u[0].ctypes.data, 1, momentum, rate * self.recipe.decay
    C.dense(*W.shape, 2 * n, *strided(v.T), *strided(h), *update)


def dbn_step(self, x, y):
    network, T = self.network, self.network.temperature
    weights, biases = network.weights, network.biases
    lowest = len(weights) - 1 if self.epoch < self._resolved().output_epochs else 0
    layers = [x]
    for W, b in zip(weights[:-1], biases[:-1], strict=True):
        layers.append(layer(layers[-1], W, b, T, sparse=mostly_zero(layers[-1])))
    top = biases[-1] + layers[-1] @ weights[-1]
    loss, delta = network._output_error(top, y)
    if not hasattr(self, "buffers"):
        self.buffers = [np.empty_like(W) for W in weights]
    dW, db = [], []
    for i in reversed(range(lowest, len(weights))):
        flush(delta)
        times = np.matmul if i == len(weights) - 1 else product
        dW.insert(0, times(layers[i].T, delta, self.buffers[i]))
        db.insert(0, delta.sum(axis=0))
        if i > lowest:
            delta = times(delta, weights[i].T) * layers[i] * (1 - layers[i]) / T
    rate, clip = self.rate, self.recipe.clip
    if (norm := math.sqrt(sum(float(np.vdot(g, g)) for g in dW + db))) > clip:
        rate *= float(clip) / norm
    parameters = weights[lowest:] + biases[lowest:]
    move(parameters, velocities(self.optimiser, parameters), dW + db, -rate, self.recipe.momentum)
    return loss, int(np.count_nonzero(top.argmax(axis=1) != y))


def trial():
    rng, found = np.random.default_rng(0), []
    x = rng.random((600, 784), dtype="f") * (rng.random((600, 784)) < 0.2)
    for size in 12, 25, 50, 200, 100:
        recipe = Pretraining(epochs=1, batch_size=size)
        rbms = pretrain(x[: 3 * size], (500, 500, 2000), 0.5, recipe, rng)
        found += [theta.tobytes() for m in rbms for theta in (m.W, m.a, m.b)]
    recipe = Finetuning(epochs=2, loss="squared_error")
    network = finetune(rbms, x, np.arange(600) % 10, recipe, rng)
    return found + [theta.tobytes() for theta in network.weights + network.biases]


def install():
    expected, plain = trial(), RBMTrainer.step
    RBMTrainer.step = lambda self, v0: (rbm_step if len(v0) <= 224 else plain)(self, v0)
    DBNTrainer.step = dbn_step
    if trial() != expected:
        raise RuntimeError("faster.c does not round as this machine's OpenBLAS does")
