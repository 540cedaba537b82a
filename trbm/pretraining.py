"""Contrastive divergence, and the greedy stacking of TRBMs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from trbm import checks
from trbm.checks import Array
from trbm.rbm import TRBM, bernoulli
from trbm.sgd import Momentum, minibatches

STRIP = 264
"""Rows of W updated at a time, so that a step is applied while it is still in the cache.

With a multiple of 24, OpenBLAS's x86 kernels round the strips as they do the whole product, and
the published runs repeat exactly.
"""


@dataclass(frozen=True, kw_only=True)
class Pretraining:
    """How each layer is pretrained. The defaults follow Hinton and Salakhutdinov (2006)."""

    epochs: int = 10
    """Passes through the data, for each layer."""
    batch_size: int = 100
    """Rows in a minibatch."""
    rate: float = 0.1
    """The learning rate η."""
    decay: float = 0.0002
    """The weight decay λ. Biases do not decay."""
    initial_scale: float = 0.1
    """The standard deviation s of the initial weights. Biases start at 0."""
    initial_momentum: float = 0.5
    """The momentum of the first `momentum_delay` epochs."""
    momentum: float = 0.9
    """The momentum of the later epochs."""
    momentum_delay: int = 5
    """Epochs before the momentum changes."""
    k: int = 1
    """Gibbs steps for each update: the k of CD-k."""
    persistent: bool = False
    """Carry the chains over from one update to the next (persistent CD)."""
    sample_visible: bool = False
    """Sample the visible units instead of using probabilities. Persistent CD always does."""
    keep_inverse_t: bool = False
    """Keep the exact gradient's factor 1/T in the update."""

    def __post_init__(self) -> None:
        for name in ("epochs", "momentum_delay"):
            checks.count(name, getattr(self, name), least=0)
        for name in ("batch_size", "k"):
            checks.count(name, getattr(self, name))
        for name in ("rate", "decay", "initial_scale"):
            checks.number(name, getattr(self, name), zero=True)
        for name in ("initial_momentum", "momentum"):
            checks.number(name, getattr(self, name), zero=True, below=1)


def run_chains(
    model: TRBM, v0: Array, start: Array | None, k: int, sample_visible: bool, rng: Generator
) -> tuple[Array, Array]:
    """v and P(h = 1 | v): first the rows of the data `v0`, then the chains after k Gibbs steps.

    The chains start from the hidden probabilities `start`, or else from those of the data.
    """
    n = len(v0)
    n_rows = n + (n if start is None else len(start))
    v, h = np.empty((n_rows, len(model.a)), v0.dtype), np.empty((n_rows, len(model.b)), v0.dtype)
    v[:n] = v0
    h0 = model._up(v[:n], out=h[:n])
    hk = h0 if start is None else start
    for _ in range(k):
        vk = model._down(bernoulli(hk, rng), out=v[n:])
        if sample_visible:
            vk[:] = bernoulli(vk, rng)
        hk = model._up(vk, out=h[n:])
    return v, h


def contrast(v: Array, h: Array, n: int, scale: float, strips: Sequence[slice]) -> Iterator[Array]:
    """`scale` times (the mean over the first n rows − that over the rest) of v, h and vhᵀ.

    vhᵀ comes in pieces, one for each of the `strips` of visible units. `h` is overwritten.
    """
    # A weight for each row gives both means in one matrix product.
    weight = np.full(len(v), scale / n, dtype=v.dtype)
    weight[n:] = -scale / (len(v) - n)
    yield weight @ v
    yield weight @ h
    h *= weight[:, None]
    for strip in strips:
        yield v.T[strip] @ h


def cd_gradient(model: TRBM, data: ArrayLike, rng: Generator, k: int = 1) -> list[Array]:
    """The CD-k estimate of the mean log-likelihood's gradient in W, a and b, with its 1/T."""
    v0 = checks.rows("data", data, len(model.a), model.W.dtype)
    v, h = run_chains(model, v0, None, checks.count("k", k), True, rng)
    da, db, dW = contrast(v, h, len(v0), 1 / model.temperature, [slice(None)])
    return [dW, da, db]


@np.errstate(over="ignore", invalid="ignore")  # an overflow is reported as Diverged
def train_rbm(
    data: ArrayLike, n_hidden: int, temperature: float, recipe: Pretraining, rng: Generator
) -> TRBM:
    """Train one TRBM on the rows of `data`, in the float type of `data`.

    The step is η (⟨vhᵀ⟩ under the data − ⟨vhᵀ⟩ after k Gibbs steps − λW), with momentum.
    """
    x = checks.samples("data", data)
    shape = x.shape[1], checks.count("n_hidden", n_hidden)
    W = (recipe.initial_scale * rng.standard_normal(shape)).astype(x.dtype)
    model = TRBM(W, np.zeros(shape[0]), np.zeros(shape[1]), temperature)

    rate, decay = float(recipe.rate), float(recipe.decay)
    scale = rate / model.temperature if recipe.keep_inverse_t else rate
    sample_visible = recipe.sample_visible or recipe.persistent
    strips = [slice(row, row + STRIP) for row in range(0, len(model.W), STRIP)]
    optimiser = Momentum([model.a, model.b, *(model.W[s] for s in strips)], shrink=rate * decay)
    chains = None
    for epoch in range(recipe.epochs):
        m = recipe.initial_momentum if epoch < recipe.momentum_delay else recipe.momentum
        for batch in minibatches(len(x), recipe.batch_size, rng):
            v, h = run_chains(model, x[batch], chains, recipe.k, sample_visible, rng)
            if recipe.persistent:
                chains = h[len(batch) :].copy()
            optimiser.move(contrast(v, h, len(batch), scale, strips), m)
        optimiser.check(f"pretraining epoch {epoch + 1}")
    return model


def pretrain(
    data: ArrayLike, hidden: Sequence[int], temperature: float, recipe: Pretraining, rng: Generator
) -> list[TRBM]:
    """Train a TRBM for each size in `hidden`, each on the hidden probabilities of the last."""
    rbms: list[TRBM] = []
    for n_hidden in hidden:
        if rbms:
            data = rbms[-1].hidden_probabilities(data)
        rbms.append(train_rbm(data, n_hidden, temperature, recipe, rng))
    return rbms
