"""The default: frozen vectors, words and codes together, in one SVM per category."""

import functools
import re
from collections.abc import Sequence

import numpy as np
from jaxtyping import Float
from scipy.special import expit
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from cspc_jax.landscape.corpus import Labelled
from cspc_jax.landscape.features import Resources, Tfidf, claim_trees, code_levels, whole_text
from cspc_jax.landscape.methods.base import Fitted, Method, Scores, State, fit_svms, like_the_labels
from cspc_jax.landscape.metrics import Assignments
from cspc_jax.patents.record import Patent

_C = 0.2
_VECTOR_WEIGHT = 2
_STEM_LENGTH = 6
_SHARPNESS = 3  # A patent on the SVM's margin scores 0.95.

_pieces = CountVectorizer(analyzer="char_wb", ngram_range=(3, 5)).build_analyzer()


def _stems(patent: Patent) -> list[str]:
    """A word's start is a stem that works for any language in a search result."""
    return [word[:_STEM_LENGTH] for word in re.findall(r"\w\w+", whole_text(patent).lower())]


class Default(Method):
    def __init__(self, resources: Resources):
        super().__init__(resources)
        views = ((_stems, 1), (code_levels, 1), (lambda patent: _pieces(patent.title), 0.5))
        self._views = [(functools.cache(terms), weight) for terms, weight in views]
        self._fitted_to: Sequence[Patent] = ()
        self._features: list[tuple[Tfidf, float]] = []

    def fit(self, train: Labelled, tuning: Labelled) -> State:
        kernel = self._kernel(train.patents, train.patents)
        return fit_svms(kernel, train.truth, C=_C, class_weight="balanced")

    def scores(self, fitted: Fitted, patents: Sequence[Patent]) -> Scores:
        kernel = self._kernel(fitted.train.patents, patents)
        return expit(_SHARPNESS * (kernel @ fitted.state["dual"] + fitted.state["bias"]))

    def assign(self, fitted: Fitted, scores: Scores) -> Assignments:
        return like_the_labels(scores, fitted.train.truth)

    def _kernel(
        self, train: Sequence[Patent], patents: Sequence[Patent]
    ) -> Float[np.ndarray, "N M"]:
        with_claims = any(patent.claims for patent in train)
        cosines = self._vectors(patents, with_claims) @ self._vectors(train, with_claims).T
        kernel = _VECTOR_WEIGHT * np.exp(cosines - 1)
        if train is not self._fitted_to:  # Scoring usually follows fitting on the same rows.
            self._features = [(Tfidf(train, analyzer=terms), w) for terms, w in self._views]
            self._fitted_to = train
        for features, weight in self._features:
            kernel += weight * (features(patents) @ features.known.T).toarray()
        return kernel

    def _vectors(self, patents: Sequence[Patent], with_claims: bool) -> Float[np.ndarray, "N D"]:
        summary_vectors = self.resources.summary_vectors(patents)
        if not with_claims:
            return summary_vectors
        return normalize(
            summary_vectors + self.resources.mean_embedding(list(map(claim_trees, patents)))
        )
