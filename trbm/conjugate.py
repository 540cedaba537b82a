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
    parameters, at_start = part.weights + part.biases, [known]
    ends = np.cumsum([theta.size for theta in parameters])

    def move_to(point: Array) -> None:
        for theta, values in zip(parameters, np.split(point, ends[:-1]), strict=True):
            theta[...] = values.reshape(theta.shape)

    def loss_and_gradient(point: Array) -> tuple[float, Array]:
        if at_start:
            loss, dW, db = at_start.pop()
        else:
            move_to(point)
            layers, top = part._forward(x, masks)
            loss, delta = part._output_error(top, labels)
            dW, db = part._backward(layers, delta, masks)
        return n * loss, n * np.concatenate([g.ravel() for g in dW + db])

    point = np.concatenate([theta.ravel() for theta in parameters])
    how = {"jac": True, "method": "CG", "options": {"maxiter": SEARCHES, "gtol": 0}}
    try:
        point = scipy.optimize.minimize(loss_and_gradient, point, **how).x
    finally:  # a search that is interrupted leaves the network where it was
        move_to(point)
