"""Multinomial logistic regression that corrects given logits."""

from collections import deque
from collections.abc import Callable

import numpy as np

from tse.arrays import Floats, Ints, softmax
from tse.inputs.terms import SparseMatrix

_MOST_STEPS = 300
_MEMORY = 10
_TOLERANCE = 1e-6  # of a step's gain, as a share of the loss


def fit_regression(
    dense: Floats, sparse: SparseMatrix, offsets: Floats, labels: Ints, row_weights: Floats
) -> tuple[Floats, Floats]:
    """The likeliest weights for `dense` and `sparse`, whose products are added to the `offsets`.

    Each weight has a standard normal prior, so an input's scale says how freely it may be used.
    """
    width, transposed = dense.shape[1], sparse.transposed()
    truth = np.arange(len(labels)), labels

    def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(-1, offsets.shape[1])
        errors = softmax(offsets + dense @ weights[:width] + sparse @ weights[width:])
        loss = flat @ flat / 2 - row_weights @ np.log(errors[truth].clip(1e-300))
        errors[truth] -= 1
        errors *= row_weights[:, None]
        return float(loss), flat + np.vstack([dense.T @ errors, transposed @ errors]).ravel()

    start = np.zeros((width + sparse.shape[1]) * offsets.shape[1])
    weights = _minimise(loss_and_gradient, start).reshape(-1, offsets.shape[1])
    return weights[:width], weights[width:]


def _minimise(function: Callable[[Floats], tuple[float, Floats]], point: Floats) -> Floats:
    """L-BFGS for a strongly convex function. SciPy's would add 140 MB to the light package."""
    value, gradient = function(point)
    history: deque[tuple[Floats, Floats]] = deque(maxlen=_MEMORY)
    for _ in range(_MOST_STEPS):
        step = -_times_inverse_hessian(gradient, history)
        if -(step @ gradient) <= _TOLERANCE * value:
            break
        while (tried := function(point + step))[0] > value + 1e-4 * (step @ gradient):
            step /= 2
        history.append((step, tried[1] - gradient))
        point, (value, gradient) = point + step, tried
    return point


def _times_inverse_hessian(gradient: Floats, history: deque[tuple[Floats, Floats]]) -> Floats:
    """The two-loop recursion, over recent steps and the changes of gradient that they made."""
    if not history:
        return gradient / max(float(np.linalg.norm(gradient)), 1)
    direction, shares = gradient.copy(), []
    for step, change in reversed(history):
        shares.append(step @ direction / (step @ change))
        direction -= shares[-1] * change
    step, change = history[-1]
    direction *= step @ change / (change @ change)
    for (step, change), share in zip(history, reversed(shares), strict=True):
        direction += (share - change @ direction / (step @ change)) * step
    return direction
