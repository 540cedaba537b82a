"""Conjugate gradients on one minibatch, as Hinton and Salakhutdinov (2006) fine-tune."""

from collections.abc import Sequence
from copy import copy

import numpy as np
import scipy  # which loads `optimize` on first use

from trbm.dbn import DBN
from trbm.support.checks import Array

SEARCHES = 3


def line_searches(
    network: DBN,
    x: Array,
    labels: Array,
    masks: Sequence[Array],
    lowest: int,
    known: tuple[float, list[Array], list[Array]],
) -> None:
    """Lower the minibatch's summed loss in the layers from `lowest` up, whose input is `x`.

    `known` is the mean loss and its gradients where the network stands now.
    """
    part, masks, n = copy(network), masks[lowest:], len(x)
    part.weights, part.biases = network.weights[lowest:], network.biases[lowest:]
    parameters = part.weights + part.biases
    ends = np.cumsum([theta.size for theta in parameters])

    def move_to(point: Array) -> None:
        for theta, values in zip(parameters, np.split(point, ends[:-1]), strict=True):
            theta[...] = values.reshape(theta.shape)

    def summed(loss: float, dW: list[Array], db: list[Array]) -> tuple[float, Array]:
        return n * loss, n * np.concatenate([g.ravel() for g in dW + db])

    point = np.concatenate([theta.ravel() for theta in parameters])
    latest, there = point, summed(*known)

    def at(point: Array) -> tuple[float, Array]:
        """The loss and its gradient. SciPy asks for them in turn, and one pass gives both."""
        nonlocal latest, there
        if not np.array_equal(point, latest):
            move_to(point)
            layers, top = part._forward(x, masks)
            loss, delta = part._output_error(top, labels)
            latest, there = point, summed(loss, *part._backward(layers, delta, masks))
        return there

    how = {"jac": lambda p: at(p)[1], "method": "CG", "options": {"maxiter": SEARCHES, "gtol": 0}}
    try:
        point = scipy.optimize.minimize(lambda p: at(p)[0], point, **how).x
    finally:  # a search that is interrupted leaves the network where it was
        move_to(point)
