"""The package's trainers and network, with their inner loops on the device.

Starts, schedules, shuffles, line searches and the rules for divergence stay the package's own.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from gpu import draws, kernels
from trbm import DBN, DBNTrainer, RBMTrainer
from trbm.sgd import Trainer
from trbm.support.checks import Array


def batches(trainer: Trainer, x: Array) -> Array:
    """An epoch's row numbers, with a minibatch in each row."""
    if x.dtype != np.float32 or len(x) % trainer.recipe.batch_size or trainer.recipe.batch_size % 2:
        raise ValueError("the GPU needs float32, and an even batch size that divides the rows")
    return trainer.rng.permutation(len(x)).reshape(-1, trainer.recipe.batch_size)


def fetch(found: Any, arrays: Any) -> None:
    """Copy from the device into the package's arrays."""
    jax.tree.map(np.copyto, arrays, jax.device_get(found))


def layers_of(network: DBN) -> list[tuple[Array, Array]]:
    return list(zip(network.weights, network.biases, strict=True))


def zeros_like(arrays: Any) -> Any:
    return jax.tree.map(np.zeros_like, arrays)


class Network(DBN):
    """A DBN without dropout, whose two passes are made on the device."""

    def predict(self, x: Any) -> Array:
        top = kernels.forward(layers_of(self), self._input(x), np.float32(self.temperature))[-1]
        return np.asarray(top).argmax(axis=-1)

    def _forward(self, x: Array, masks: Sequence[Array] = ()) -> tuple[Any, Array]:
        self.placed = jax.device_put(layers_of(self))
        *layers, top = kernels.forward(self.placed, x, np.float32(self.temperature))
        return layers, np.asarray(top)

    def _backward(
        self, layers: list[Array], delta: Array, masks: Sequence[Array] = (), lowest: int = 0
    ) -> tuple[list[Array], list[Array]]:
        T = np.float32(self.temperature)
        found = jax.device_get(kernels.backward(self.placed[lowest:], layers[lowest], delta, T))
        return [dW for dW, _ in found], [db for _, db in found]


class Pretrainer(RBMTrainer):
    """CD-1, plain or centred."""

    def epochs(self, data: Any, n: int | None = None) -> Iterator[int]:
        model, recipe = self.model, self.recipe
        if recipe.k > 1 or recipe.persistent or recipe.replicas > 1 or recipe.sample_visible:
            raise ValueError("the GPU pretrains only by CD-1 on visible probabilities")
        x, mu = jnp.asarray(data), data.mean(axis=0, dtype=float).astype(data.dtype)
        parameters, T = (model.W, model.a, model.b), model.temperature
        state = [parameters, zeros_like(parameters), self.hidden_mean]
        while self.epoch < recipe.epochs:
            rows = batches(self, data)
            seed, jumps = draws.take(self.rng, recipe.batch_size * len(model.b), len(rows))
            scale = self.rate / T if recipe.keep_inverse_t else self.rate
            numbers = np.array([T, scale, self.momentum, self.rate * recipe.decay], np.float32)
            *state, _ = kernels.cd_epoch(
                (*state, seed), x, rows, mu, jumps, numbers, recipe.centred
            )
            with self._watched():
                fetch(state[0], parameters)
            self._close_epoch()
            yield self.epoch


class Finetuner(DBNTrainer):
    """Descent with momentum, or conjugate gradients."""

    def epochs(self, data: Any, labels: Any, n: int | None = None) -> Iterator[int]:
        old, recipe = self.network, self.recipe
        if recipe.optimiser == "adam" or recipe.dropout_input or recipe.dropout_hidden:
            raise ValueError("the GPU fine-tunes with neither Adam nor dropout")
        self.network = Network(old.weights, old.biases, old.temperature, old.loss)
        if recipe.optimiser == "cg":
            yield from super().epochs(data, labels)
            return
        x, y, layers = jnp.asarray(data), jnp.asarray(labels), layers_of(self.network)
        while self.epoch < recipe.epochs:
            lowest = len(layers) - 1 if self.epoch < recipe.output_epochs else 0
            if self.epoch in (0, recipe.output_epochs):
                state = layers[lowest:], zeros_like(layers[lowest:])
            numbers = old.temperature, self.rate, recipe.momentum, recipe.clip or math.inf
            rows, given = batches(self, data), np.array(numbers, np.float32)
            state, seen = kernels.descent_epoch(state, layers[:lowest], x, y, rows, given, old.loss)
            with self._watched():
                fetch(state[0], layers[lowest:])
            losses, wrong = jax.device_get(seen)
            self._sums = [float(losses.mean(dtype=float)), int(wrong.sum()) / len(x)]
            self._close_epoch()
            yield self.epoch
