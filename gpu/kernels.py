"""The arithmetic of training, in JAX. Gradients come from its differentiation, not Theorem 2."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp

from gpu.draws import uniform

jax.config.update("jax_default_matmul_precision", "highest")  # a GPU would round to 10 bits


def logistic(x: jax.Array, T: Any) -> jax.Array:
    return jax.nn.sigmoid(jnp.clip(x / T, -22, 22))


@partial(jax.jit, static_argnames="centred")
def cd_epoch(
    state: Any, x: jax.Array, batches: Any, mu: Any, draws: Any, numbers: Any, centred: bool
) -> Any:
    """CD-1 on each row of `batches`. `state` is the parameters, velocities, λ and random state."""
    T, scale, momentum, shrink = numbers

    def step(state: Any, rows: jax.Array) -> tuple[Any, None]:
        (W, a, b), (uW, ua, ub), lam, seed = state
        v0 = x[rows]
        h0 = logistic(b + v0 @ W, T)
        seed, chance = uniform(seed, *draws)
        v1 = logistic(a + (chance.reshape(h0.shape) < h0).astype(W.dtype) @ W.T, T)
        v, h = jnp.vstack([v0, v1]), jnp.vstack([h0, logistic(b + v1 @ W, T)])
        if centred:
            lam += 0.01 * (h0.mean(axis=0) - lam)
            v, h = v - mu, h - lam
        weight = jnp.repeat(jnp.stack([scale, -scale]), len(rows))[:, None] / len(rows)
        dW, da, db = v.T @ (weight * h), (weight * v).sum(axis=0), (weight * h).sum(axis=0)
        if centred:
            da, db = da - dW @ lam, db - mu @ dW
        uW, ua, ub = momentum * uW + dW - shrink * W, momentum * ua + da, momentum * ub + db
        return ((W + uW, a + ua, b + ub), (uW, ua, ub), lam, seed), None

    return jax.lax.scan(step, state, batches)[0]


@jax.jit
def forward(layers: Any, x: Any, T: Any) -> list[jax.Array]:
    """The input, each hidden layer, and the output layer's x."""
    values = [x]
    for W, b in layers[:-1]:
        values.append(logistic(b + values[-1] @ W, T))
    return [*values, layers[-1][1] + values[-1] @ layers[-1][0]]


@jax.jit
def backward(layers: Any, x: Any, delta: Any, T: Any) -> Any:
    """The gradient in each layer's W and b, from the output layer's error signal."""
    return jax.vjp(lambda layers: forward(layers, x, T)[-1], layers)[1](delta)[0]


def gradient(layers: Any, frozen: Any, x: Any, y: Any, T: Any, loss: str) -> Any:
    """(The mean loss, the rows misclassified), and the gradient in the `layers` above `frozen`."""

    def measured(layers: Any) -> tuple[jax.Array, jax.Array]:
        top = forward(frozen + layers, x, T)[-1]
        target = jax.nn.one_hot(y, top.shape[1], dtype=top.dtype)
        if loss == "cross_entropy":
            each = -target * jax.nn.log_softmax(top / T)
        else:
            each = (logistic(top, T) - target) ** 2 / 2
        return each.sum() / len(x), jnp.sum(top.argmax(axis=1) != y)

    return jax.value_and_grad(measured, has_aux=True)(layers)


@partial(jax.jit, static_argnames="loss")
def descent_epoch(
    state: Any, frozen: Any, x: jax.Array, y: jax.Array, batches: Any, numbers: Any, loss: str
) -> Any:
    """Clipped descent with momentum on each row of `batches`, and each one's loss and errors."""
    T, rate, momentum, clip = numbers

    def step(state: Any, rows: jax.Array) -> tuple[Any, Any]:
        layers, velocities = state
        seen, g = gradient(layers, frozen, x[rows], y[rows], T, loss)
        norm = jnp.sqrt(sum(jnp.sum(part**2) for part in jax.tree.leaves(g)))
        size = rate * jnp.minimum(1, clip / norm)
        velocities = jax.tree.map(lambda u, g: momentum * u - size * g, velocities, g)
        return (jax.tree.map(jnp.add, layers, velocities), velocities), seen

    return jax.lax.scan(step, state, batches)
