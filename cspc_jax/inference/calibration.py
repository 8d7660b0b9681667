"""Two small models fitted on validation: how to weigh signals, and how to read the result."""

from collections.abc import Callable, Sequence

import numpy as np
from jaxtyping import Bool, Float
from scipy.special import expit, log_expit, log_softmax

Vector = Float[np.ndarray, " K"]

UNCALIBRATED = (1.0, 1.0, 0.0, 0.0)
_PULL = 2.0  # Toward the starting values, so that a tiny validation split can't run wild.


def fit_weights(
    signals: Float[np.ndarray, "B C K"], truth: Bool[np.ndarray, "B C"], start: Sequence[float]
) -> list[float]:
    """The weighted sum whose softmax best predicts the true labels."""
    shares = (truth / np.maximum(truth.sum(1, keepdims=True), 1)).astype(np.float32)

    def loss(weights: Vector) -> tuple[float, Vector]:
        logs = log_softmax(signals @ weights, axis=1)
        error = np.exp(logs) * shares.sum(1, keepdims=True) - shares
        return -float((logs * shares).sum()), np.tensordot(error, signals, 2)

    return _minimise(loss, start, [(None, None)] * len(start))


def fit_calibration(
    logits: Float[np.ndarray, "B C"], truth: Bool[np.ndarray, "B C"], top: int | None = None
) -> list[float]:
    """Fitted on each patent's `top` best labels, or on all."""
    best = np.argsort(-logits, axis=1)[:, :top]
    features = np.take_along_axis(_features(logits), best[..., None], axis=1)
    truth = np.take_along_axis(truth, best, axis=1)

    def loss(weights: Vector) -> tuple[float, Vector]:
        odds = features @ weights
        value = -log_expit(np.where(truth, odds, -odds)).sum()
        return float(value), np.tensordot(expit(odds) - truth, features, 2)

    # The bounds keep each patent's labels in their order.
    return _minimise(loss, UNCALIBRATED, [(0.05, None), (0, None), (None, None), (None, None)])


def probabilities(
    logits: Float[np.ndarray, "B C"], calibration: Sequence[float]
) -> Float[np.ndarray, "B C"]:
    return expit(_features(logits) @ np.array(calibration))


def _features(logits: Float[np.ndarray, "B C"]) -> Float[np.ndarray, "B C 4"]:
    """A softmax share is not the chance of applying: a patent with three labels has a third for
    each. The best share tells how thinly it is spread.
    """
    logs = log_softmax(logits.astype(np.float64), axis=1)
    rest = -np.log1p(-0.999 * np.exp(logs))
    return np.stack(np.broadcast_arrays(logs, rest, logs.max(1, keepdims=True), 1.0), axis=-1)


def _minimise(
    loss: Callable[[Vector], tuple[float, Vector]], start: Sequence[float], bounds: Sequence[tuple]
) -> list[float]:
    from scipy.optimize import minimize  # Slow to import, and not needed to predict.

    def pulled(weights: Vector) -> tuple[float, Vector]:
        value, gradient = loss(weights)
        return value + _PULL / 2 * np.square(weights - start).sum(), gradient + _PULL * (
            weights - start
        )

    return minimize(pulled, start, jac=True, method="L-BFGS-B", bounds=bounds).x.tolist()
