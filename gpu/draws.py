"""NumPy's random float32 numbers, made on the device, so that a seed means the same run there.

NumPy's generator is PCG64. Its 128-bit state s becomes As + c for each pair of numbers, so the
state k pairs later is Aᵏs + cₖ, and a minibatch's numbers can all be made at once.
"""

from functools import lru_cache
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.random import Generator

jax.config.update("jax_enable_x64", True)

A = 0x2360ED051FC65DA44385DF649FCCF645
LOW = 2**32 - 1
Wide = tuple[Any, Any]
"""The upper and the lower 64 bits."""


def wide(numbers: list[int]) -> Wide:
    """Whole numbers below 2¹²⁸, as two arrays."""
    upper, lower = np.array([divmod(n, 2**64) for n in numbers], np.uint64).T
    return jnp.asarray(upper), jnp.asarray(lower)


@lru_cache(maxsize=128)
def jumps(c: int, pairs: int) -> tuple[Wide, Wide]:
    """Aᵏ and cₖ, for k from 0 to `pairs`."""
    factors, terms = [1], [0]
    for _ in range(pairs):
        factors.append(factors[-1] * A % 2**128)
        terms.append((terms[-1] * A + c) % 2**128)
    return wide(factors), wide(terms)


def take(rng: Generator, size: int, times: int) -> tuple[Wide, tuple[Wide, Wide, int]]:
    """What `uniform` needs to draw an even `size` of numbers so many `times`. `rng` skips them."""
    bits: Any = rng.bit_generator
    state, half_used = bits.state["state"], bits.state["has_uint32"]
    bits.advance(size // 2 * times - half_used)
    rng.random(half_used, dtype=np.float32)
    return wide([state["state"]]), (*jumps(state["inc"], size // 2), 2 - half_used)


def uniform(state: Wide, factors: Wide, terms: Wide, skip: int) -> tuple[Wide, jax.Array]:
    """The next state, and the numbers that lead to it."""
    (a1, a0), (s1, s0) = factors, state
    middle = (a0 >> 32) * (s0 & LOW) + ((a0 & LOW) * (s0 & LOW) >> 32)
    other = (a0 & LOW) * (s0 >> 32) + (middle & LOW)
    carried = (a0 >> 32) * (s0 >> 32) + (middle >> 32) + (other >> 32)
    lower = a0 * s0 + terms[1]
    upper = a1 * s0 + a0 * s1 + carried + terms[0] + (lower < terms[1])
    mixed, turn = upper ^ lower, upper >> 58
    output = (mixed >> turn) | (mixed << ((64 - turn) & 63))
    halves = jnp.stack([output & LOW, output >> 32], axis=1).ravel()
    numbers = jax.lax.dynamic_slice(halves, [skip], [len(halves) - 2])
    return (upper[-1:], lower[-1:]), (numbers >> 8).astype(np.float32) / 2**24
