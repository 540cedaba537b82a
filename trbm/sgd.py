"""What pretraining and fine-tuning share: minibatches, momentum and divergence."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.random import Generator

from trbm.checks import Array


class Diverged(ArithmeticError):
    """Training blew up, so there is no model to evaluate."""


def minibatches(n_rows: int, size: int, rng: Generator) -> Iterator[Array]:
    """The row numbers of one epoch, shuffled, `size` at a time."""
    order = rng.permutation(n_rows)
    for start in range(0, n_rows, size):
        yield order[start : start + size]


def flush(x: Array) -> None:
    """Zero the entries too small to matter, before they become slow denormal numbers."""
    x *= np.abs(x) > np.sqrt(np.finfo(x.dtype).tiny)


class Momentum:
    """Moves parameters θ in place: u ← m·u + step − shrink·θ, then θ ← θ + u.

    Only weight matrices shrink, never biases.
    """

    def __init__(self, parameters: Sequence[Array], shrink: float = 0.0) -> None:
        self.parameters = parameters
        self.shrink = shrink
        self.velocities = [np.zeros_like(theta) for theta in parameters]
        self.updates = 0

    def move(self, steps: Iterable[Array], m: float) -> None:
        """Apply one step to each parameter, with momentum `m`. The steps are overwritten."""
        self.updates += 1
        for theta, u, step in zip(self.parameters, self.velocities, steps, strict=True):
            if m == 0 and self.shrink == 0:
                theta += step
                continue
            u *= m
            u += step
            if self.shrink and theta.ndim == 2:
                u -= np.multiply(theta, self.shrink, out=step)
            theta += u
            if self.updates % 100 == 0:
                flush(u)

    def check(self, when: str) -> None:
        """Raise `Diverged` if a parameter has overflowed."""
        if not all(np.isfinite(theta).all() for theta in self.parameters):
            raise Diverged(f"the weights overflowed in {when}")
