"""The default: frozen vectors, words and codes together, in one SVM per category."""

import re
import zlib
from collections.abc import Callable, Sequence
from itertools import repeat

import numpy as np
from jaxtyping import Bool, Float
from scipy.optimize import brentq
from scipy.sparse import csr_array, hstack
from scipy.special import expit
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches

from cspc_jax.landscape.estimators.base import (
    Estimator,
    Fitted,
    Scores,
    State,
    fit_svms,
    has_no_irrelevant,
    like_the_labels,
)
from cspc_jax.landscape.estimators.features import (
    Resources,
    Vectors,
    claim_trees,
    code_levels,
    whole_text,
)
from cspc_jax.landscape.estimators.metrics import Assignments
from cspc_jax.landscape.estimators.novelty import unlike_all
from cspc_jax.landscape.estimators.telling_terms import TellingTerms
from cspc_jax.landscape.estimators.term_counts import ROWS_AT_ONCE, TermCounts, inner_products
from cspc_jax.landscape.labels.labelled import FEW_EXAMPLES, Labelled
from cspc_jax.patents.language import spaced
from cspc_jax.patents.record import Patent, summary_of

Weights = Float[np.ndarray, "M C"]

Views = Sequence[tuple[Callable[[Patent], list[str]], float]]  # With their weights.
Featurizer = Callable[[Sequence[Patent]], tuple[Vectors, csr_array]]

_C = 0.2
_STEM_LENGTH = 6
_SHARPNESS = 3  # A patent on the SVM's margin scores 0.95.
_MOST_ROWS = 8000  # Their kernel takes 0.5 GB.
_MOST_LABELS_FOR_TELLING_TERMS = 2000  # They take a kernel for each category.
# With few labels it helps to fit again with the model's own guesses for unlabelled rows.
_MOST_LABELS_FOR_GUESSES, _ROUNDS_OF_GUESSES, _TRUST_IN_GUESSES = 500, 2, 0.4

_pieces = CountVectorizer(analyzer="char_wb", ngram_range=(3, 5)).build_analyzer()
_words_and_pairs = CountVectorizer(ngram_range=(1, 2)).build_analyzer()


def _stems(patent: Patent) -> list[str]:
    """A word's start is a stem that works for any language in a search result."""
    return [
        word[:_STEM_LENGTH] for word in re.findall(r"\w\w+", spaced(whole_text(patent)).lower())
    ]


def _pairs(patent: Patent) -> list[str]:
    """Words and pairs of words. Hashed, since a large search has millions."""
    terms = _words_and_pairs(spaced(summary_of(patent)))
    return [str(zlib.crc32(term.encode()) % 2**19) for term in terms]


class Default(Estimator):
    vector_weight = 2.0
    views: Views = ((_stems, 1), (code_levels, 1), (lambda patent: _pieces(patent.title), 0.5))

    def __init__(self, resources: Resources):
        super().__init__(resources)
        self._views = [(TermCounts(terms), weight) for terms, weight in self.views]

    def fit(self, train: Labelled, tuning: Labelled) -> State:
        patents, truth = train.patents, train.truth
        labels = truth if len(train) <= _MOST_LABELS_FOR_TELLING_TERMS else None
        state = self._fit(patents, truth, _balancing(truth), labels=labels)
        if len(train) > _MOST_ROWS:  # That fit saw a sample. It says which rows matter most.
            margins = self._margins(patents, state, patents) * np.where(truth, 1, -1)
            return self._fit(patents, truth, _balancing(truth), expit(4 * (1 - margins)) + 0.05)
        if len(train) > _MOST_LABELS_FOR_GUESSES or not train.unlabelled:
            return state
        patents = [*patents, *train.unlabelled]
        trust = np.r_[np.ones(len(train)), np.full(len(train.unlabelled), _TRUST_IN_GUESSES)]
        for _ in range(_ROUNDS_OF_GUESSES):
            fitted = Fitted(train, state)
            guessed = np.r_[truth, self.assign(fitted, self.scores(fitted, train.unlabelled))]
            state = self._fit(patents, guessed, _balancing(guessed) * trust[:, None], labels=labels)
        return state

    def scores(self, fitted: Fitted, patents: Sequence[Patent]) -> Scores:
        known = [*fitted.train.patents, *fitted.train.unlabelled][: len(fitted.state["dual"])]
        return expit(_SHARPNESS * self._margins(known, fitted.state, patents))

    def assign(self, fitted: Fitted, scores: Scores) -> Assignments:
        return like_the_labels(scores, fitted.train.truth)

    def unlike(self, fitted: Fitted, patents: Sequence[Patent]) -> Bool[np.ndarray, " N"]:
        """With irrelevant examples, the SVMs can tell."""
        if len(fitted.train) < FEW_EXAMPLES or not has_no_irrelevant(fitted.train.truth):
            return super().unlike(fitted, patents)
        return unlike_all(fitted.train.patents, patents, self.resources)

    def _fit(
        self,
        known: Sequence[Patent],
        truth: Assignments,
        weights: Weights,
        doubt: Weights | int = 1,
        labels: Assignments | None = None,
    ) -> State:
        """Where the kernel would be too large, on a sample that leans to weight and doubt.

        `labels`, of the first rows, say which terms are telling.
        """
        chances = _chances((weights * doubt).max(1))
        rows = np.flatnonzero(np.random.default_rng(0).random(len(known)) < chances)
        features = self._features(known)
        vectors, terms = features([known[row] for row in rows.tolist()])
        kernel = inner_products(terms)
        for some in gen_batches(len(rows), ROWS_AT_ONCE):
            kernel[some] += self._likeness(vectors[some], vectors)
        state: State = {} if labels is None else {"labels": labels}
        telling = _telling_terms(features, known, state)
        kernels = (kernel + own for own in telling.kernels(terms)) if telling else repeat(kernel)
        state |= fit_svms(kernels, truth[rows], weights[rows] / chances[rows, None], C=_C)
        dual = np.zeros(truth.shape)
        dual[rows] = state["dual"]
        return state | {"dual": dual}

    def _margins(
        self, known: Sequence[Patent], state: State, patents: Sequence[Patent]
    ) -> Float[np.ndarray, "N C"]:
        support = np.flatnonzero(state["dual"].any(1))
        margins = np.tile(state["bias"], (len(patents), 1))
        if len(support):
            features, dual = self._features(known), state["dual"][support]
            known_vectors, known_terms = features([known[row] for row in support.tolist()])
            term_weights, telling = known_terms.T @ dual, _telling_terms(features, known, state)
            for some in gen_batches(len(patents), ROWS_AT_ONCE):
                vectors, terms = features(patents[some])
                margins[some] += (
                    self._likeness(vectors, known_vectors) @ dual + terms @ term_weights
                )
                if telling:
                    margins[some] += telling.margins(terms, known_terms, dual)
        return margins

    def _features(self, train: Sequence[Patent]) -> Featurizer:
        with_claims = any(patent.claims for patent in train)
        views = [(counts, counts.idf(train), weight**0.5) for counts, weight in self._views]

        def features(patents: Sequence[Patent]) -> tuple[Vectors, csr_array]:
            terms = [counts.tfidf(patents, idf) * scale for counts, idf, scale in views]
            return self._vectors(patents, with_claims), hstack(terms, "csr")

        return features

    def _vectors(self, patents: Sequence[Patent], with_claims: bool) -> Vectors:
        summary_vectors = self.resources.summary_vectors(patents)
        if not with_claims:
            return summary_vectors
        return normalize(
            summary_vectors + self.resources.mean_embedding(list(map(claim_trees, patents)))
        )

    def _likeness(self, vectors: Vectors, known: Vectors) -> Float[np.ndarray, "N M"]:
        return self.vector_weight * np.exp(vectors @ known.T - 1)


class Finder(Default):
    """For finding the last few of a rare category. Their exact words count for more, and
    unlabelled rows serve as irrelevant ones.
    """

    vector_weight = 0.5
    views = (*Default.views, (_pairs, 1))

    def fit(self, train: Labelled, tuning: Labelled) -> State:
        truth = np.pad(train.truth, [(0, len(train.unlabelled)), (0, 0)])
        return self._fit([*train.patents, *train.unlabelled], truth, _balancing(truth))


def _telling_terms(
    features: Featurizer, known: Sequence[Patent], state: State
) -> TellingTerms | None:
    if "labels" not in state:
        return None
    return TellingTerms(features(known[: len(state["labels"])])[1], state["labels"])


def _balancing(truth: Assignments) -> Weights:
    """A category's members weigh as much together as all other rows."""
    alike = np.where(truth, truth.sum(0), (~truth).sum(0))
    return len(truth) / (2 * alike)


def _chances(importance: Float[np.ndarray, " M"]) -> Float[np.ndarray, " M"]:
    """Of being drawn: in proportion to importance, but at most 1, and `_MOST_ROWS` in all."""
    if len(importance) <= _MOST_ROWS:
        return np.ones(len(importance))
    scale = brentq(
        lambda x: np.minimum(x * importance, 1).sum() - _MOST_ROWS, 0, 1 / importance.min()
    )
    return np.minimum(scale * importance, 1)
