"""Conjugate gradients on one minibatch, as Hinton and Salakhutdinov (2006) fine-tune."""

from collections.abc import Sequence
from copy import copy

import numpy as np
import scipy  # which loads `optimize` on first use

from trbm.dbn import DBN
from trbm.support.checks import Array

SEARCHES = 3
FITTED = 1e-12
"""A mean loss below this is mostly rounding, and no search could tell a better point."""


def line_searches(
    network: DBN,
    layers: list[Array],
    top: Array,
    labels: Array,
    masks: Sequence[Array],
    lowest: int,
) -> None:
    """Lower the minibatch's loss in the layers from `lowest` up.

    `layers` and `top` are the forward pass where the network stands now. The loss soon gets tiny,
    and searches would then stall. So it is computed in float64, and counted in units in which it
    starts at the number of rows.
    """
    part, masks, x = copy(network), masks[lowest:], layers[lowest]
    part.weights, part.biases = network.weights[lowest:], network.biases[lowest:]
    parameters = part.weights + part.biases
    ends = np.cumsum([theta.size for theta in parameters])
    start = part._output_error(top.astype(float), labels)[0]
    if start < FITTED:
        return

    def move_to(point: Array) -> None:
        for theta, values in zip(parameters, np.split(point, ends[:-1]), strict=True):
            theta[...] = values.reshape(theta.shape)

    def loss_and_gradient(layers: list[Array], top: Array) -> tuple[float, Array]:
        loss, delta = part._output_error(top.astype(float), labels)
        dW, db = part._backward(layers, (len(x) / start * delta).astype(x.dtype), masks)
        return len(x) / start * loss, np.concatenate(dW + db, axis=None)

    point = np.concatenate(parameters, axis=None)
    latest, there = point, loss_and_gradient(layers[lowest:], top)

    def at(point: Array) -> tuple[float, Array]:
        """SciPy asks for the loss and its gradient in turn, and one pass gives both."""
        nonlocal latest, there
        if not np.array_equal(point, latest):
            move_to(point)
            latest, there = point, loss_and_gradient(*part._forward(x, masks))
        return there

    how = {"jac": lambda p: at(p)[1], "method": "CG", "options": {"maxiter": SEARCHES, "gtol": 0}}
    try:
        point = scipy.optimize.minimize(lambda p: at(p)[0], point, **how).x
    finally:  # a search that is interrupted leaves the network where it was
        move_to(point)
