"""Multinomial logistic regression that corrects given logits."""

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tse.arrays import Floats, Ints, softmax
from tse.inference.adapted import product
from tse.inputs.terms import SparseMatrix

_MOST_STEPS = 300
_MEMORY = 10
_USUAL_CURVATURE = 0.1  # p (1 - p), for a label's probability p
_TOLERANCE = 1e-5  # of a step's gain, as a share of the loss


class _Step(NamedTuple):
    step: Floats
    change: Floats  # of the gradient
    curvature: float  # their dot product


def fit_regression(
    dense: Floats, sparse: SparseMatrix, offsets: Floats, labels: Ints, row_weights: Floats
) -> tuple[Floats, Floats]:
    """The likeliest weights for `dense` and `sparse`, whose products are added to the `offsets`.

    Each weight has a standard normal prior, so an input's scale says how freely it may be used.
    """
    # On these axes and scales the loss is nearly round, and takes far fewer steps to minimise.
    variances, axes = np.linalg.eigh(dense.T @ dense)
    squares = np.concatenate(
        [variances, np.bincount(sparse.columns, sparse.values**2, sparse.shape[1])]
    )
    scales = 1 / np.sqrt(1 + _USUAL_CURVATURE * squares[:, None])
    dense, width = dense @ axes, len(axes)
    dense_t, sparse_t, truth = dense.T.copy(), sparse.transposed(), (np.arange(len(labels)), labels)

    def loss_and_gradient(point: Floats) -> tuple[float, Floats]:
        weights = scales * point.reshape(len(scales), -1)
        errors = softmax(offsets + product(dense, weights[:width]) + sparse @ weights[width:])
        loss = (weights**2).sum() / 2 - _dot(row_weights, np.log(errors[truth].clip(1e-300)))
        errors[truth] -= 1
        errors *= row_weights[:, None]
        gradient = weights + np.vstack([product(dense_t, errors), sparse_t @ errors])
        return loss, (scales * gradient).ravel()

    best = _minimise(loss_and_gradient, np.zeros(len(scales) * offsets.shape[1]))
    weights = scales * best.reshape(len(scales), -1)
    return axes @ weights[:width], weights[width:]


def _minimise(function: Callable[[Floats], tuple[float, Floats]], point: Floats) -> Floats:
    """L-BFGS for a strongly convex function. SciPy's would add 140 MB to the light package."""
    value, gradient = function(point)
    history: deque[_Step] = deque(maxlen=_MEMORY)
    for _ in range(_MOST_STEPS):
        step = -_times_inverse_hessian(gradient, history)
        if -_dot(step, gradient) <= _TOLERANCE * value:
            break
        while (tried := function(point + step))[0] > value + 1e-4 * _dot(step, gradient):
            step /= 2
        change = tried[1] - gradient
        history.append(_Step(step, change, _dot(step, change)))
        point, (value, gradient) = point + step, tried
    return point


def _times_inverse_hessian(gradient: Floats, history: deque[_Step]) -> Floats:
    """The two-loop recursion, over recent steps."""
    if not history:
        return gradient / max(math.sqrt(_dot(gradient, gradient)), 1)
    direction, shares = gradient.copy(), []
    for step, change, curvature in reversed(history):
        shares.append(_dot(step, direction) / curvature)
        direction -= shares[-1] * change
    direction *= history[-1].curvature / _dot(history[-1].change, history[-1].change)
    for (step, change, curvature), share in zip(history, reversed(shares), strict=True):
        direction += (share - _dot(change, direction) / curvature) * step
    return direction


def _dot(first: Floats, second: Floats) -> float:
    return float(np.einsum("i,i", first, second))  # not `@`, for the reason that `product` gives
