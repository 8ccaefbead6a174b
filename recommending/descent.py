"""Limited-memory BFGS. SciPy's takes longer to import than a small project takes to fit."""

from collections import deque
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]

MEMORY = 6
FIRST_STEP = 0.2  # many rules say the same, so a full Newton step for each would overshoot
RETREAT = 0.3


def minimise(
    loss: Callable[[Vector], tuple[float, Vector]], curvature: Vector, steps: int
) -> Vector:
    """The best point in so many steps from zero. `loss` gives its value and its gradient."""
    point = np.zeros(len(curvature))
    value, gradient = loss(point)
    history: deque[tuple[Vector, Vector, float]] = deque(maxlen=MEMORY)
    length = FIRST_STEP
    for _ in range(steps):
        step = -length * _direction(gradient, curvature, history)
        next_value, next_gradient = loss(point + step)
        if not next_value < value:
            length *= RETREAT
            continue
        change = next_gradient - gradient
        if (bend := _dot(step, change)) > 0:
            history.append((step, change, bend))
        point, value, gradient, length = point + step, next_value, next_gradient, 1.0
    return point


def _direction(
    gradient: Vector, curvature: Vector, history: deque[tuple[Vector, Vector, float]]
) -> Vector:
    direction, shares = gradient.copy(), []
    for step, change, bend in reversed(history):
        shares.append(_dot(step, direction) / bend)
        direction -= shares[-1] * change
    direction /= curvature
    if history:
        _, change, bend = history[-1]
        direction *= bend / _dot(change, change / curvature)
    for (step, change, bend), share in zip(history, reversed(shares), strict=True):
        direction += step * (share - _dot(change, direction) / bend)
    return direction


def _dot(first: Vector, second: Vector) -> float:
    """Not by BLAS, whose rounding depends on its number of threads."""
    return float((first * second).sum())
