"""What an estimator is."""

import abc
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Shaped
from sklearn.svm import SVC

from cspc_jax.errors import CspcError
from cspc_jax.landscape.estimators.features import Resources
from cspc_jax.landscape.estimators.metrics import Assignments
from cspc_jax.landscape.labels.labelled import Labelled
from cspc_jax.patents.record import Patent

State = dict[str, Shaped[np.ndarray, "..."]]
Scores = Float[np.ndarray, "N C"]

_NEARLY_ALL = 0.99


class Fitted(NamedTuple):
    """Plain arrays and the training rows are all that an estimator learns: it needs no pickle."""

    train: Labelled
    state: State


class Estimator(abc.ABC):
    needs_tuning_rows = False
    reads_code_titles = False

    def __init__(self, resources: Resources):
        self.resources = resources

    def check_code_titles(self) -> None:
        if self.reads_code_titles and not (path := self.resources.titles_path).exists():
            raise CspcError(f"There is no title list {path}. Check the path.")

    @abc.abstractmethod
    def fit(self, train: Labelled, tuning: Labelled) -> State: ...

    @abc.abstractmethod
    def scores(self, fitted: Fitted, patents: Sequence[Patent]) -> Scores:
        """Between 0 and 1."""

    def assign(self, fitted: Fitted, scores: Scores) -> Assignments:
        return scores > 0.5

    def unlike(self, fitted: Fitted, patents: Sequence[Patent]) -> Bool[np.ndarray, " N"]:
        """Those about which the labels say nothing, and which therefore get no category."""
        return np.zeros(len(patents), bool)


def has_no_irrelevant(truth: Assignments) -> bool:
    return truth.shape[1] > 1 and truth.any(1).mean() > _NEARLY_ALL


def fit_svms(
    kernels: Iterable[Float[np.ndarray, "M M"]],
    truth: Assignments,
    weights: Float[np.ndarray, "M C"] | None = None,
    **options: Any,
) -> State:
    """One SVM per category, each on its kernel: margins are `kernel @ dual + bias`."""
    dual, bias = np.zeros(truth.shape), np.where(truth.all(0), 2.0, -2.0)
    for column, (y, kernel) in enumerate(zip(truth.T, kernels, strict=False)):
        if y.any() and not y.all():
            each = None if weights is None else weights[:, column].copy()
            svm = SVC(kernel="precomputed", **options).fit(kernel, y, each)
            dual[svm.support_, column], bias[column] = svm.dual_coef_[0], svm.intercept_[0]
    return {"dual": dual, "bias": bias}


def like_the_labels(scores: Scores, truth: Assignments) -> Assignments:
    """At least one category, or at most one, where nearly all labelled rows are so."""
    predicted, sizes = scores > 0.5, truth.sum(1)
    best = np.arange(scores.shape[1]) == scores.argmax(1)[:, None]
    if has_no_irrelevant(truth):
        predicted |= best
    return predicted & best if np.mean(sizes <= 1) > _NEARLY_ALL else predicted
