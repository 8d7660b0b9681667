"""A sparse linear model over words and word pairs. It knows rare terms that an encoder blurs."""

import concurrent.futures
import dataclasses
import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import scipy.sparse
from jaxtyping import Float, Int
from scipy.sparse import csr_array

from cspc_jax.chunks import chunks

_BUCKETS = 2**22  # Terms are hashed, so that no vocabulary grows with the corpus.
_MOST_TERMS = 300_000
_WEIGHTS_PER_LABEL = 8000
_LABELS_AT_ONCE = 32
_TEXTS_AT_ONCE = 1000
_ITERATIONS = 10
_PAIR_WEIGHT = 0.6
_WORD = re.compile(r"[a-z]{2,}")
_PLURAL = re.compile(r"(?<=[a-z]{2}[^su\W])s\b")


def document_of(texts: Sequence[str]) -> str:
    """Title, abstract and claims as one text, in which the title's words count more."""
    return " ".join([texts[0], texts[0], *texts])


@dataclasses.dataclass(frozen=True)
class WordModel:
    buckets: Int[np.ndarray, " terms"]
    importance: Float[np.ndarray, " terms"]
    weights: csr_array  # Terms by labels.

    @classmethod
    def fit(
        cls,
        documents: Callable[[], Iterable[str]],
        targets: csr_array,
        emphasis: Float[np.ndarray, " N"],
    ) -> "WordModel":
        """Ridge regression on TF-IDF. The documents are streamed twice and never held."""
        frequency = np.zeros(2 * _BUCKETS, np.int32)
        for counts in _count(documents()):
            frequency += np.bincount(counts.indices, minlength=len(frequency)).astype(np.int32)
        usable = np.flatnonzero((frequency >= 2) & (frequency <= max(0.3 * len(emphasis), 2)))
        usable = np.union1d(usable, [0])  # Never empty, however few the documents.
        buckets = np.sort(usable[np.argsort(-frequency[usable], kind="stable")[:_MOST_TERMS]])
        importance = 1 + np.log((1 + len(emphasis)) / (1 + frequency[buckets]))
        importance *= np.where(buckets < _BUCKETS, 1, _PAIR_WEIGHT)
        model = cls(buckets, importance.astype(np.float32), csr_array((1, 1)))
        features = model._features(documents())
        targets = csr_array(targets / np.sqrt(np.maximum(targets.sum(1), 1))[:, None])

        def solve(first: int) -> csr_array:
            block = targets[:, first : first + _LABELS_AT_ONCE].toarray().astype(np.float32)
            return _largest(_ridge(features, block, emphasis))

        with concurrent.futures.ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            blocks = list(pool.map(solve, range(0, targets.shape[1], _LABELS_AT_ONCE)))
        return dataclasses.replace(model, weights=scipy.sparse.hstack(blocks, "csr"))

    def __call__(self, documents: Iterable[str]) -> Float[np.ndarray, "B C"]:
        return (self._features(documents) @ self.weights).toarray()

    def _features(self, documents: Iterable[str]) -> csr_array:
        from sklearn.preprocessing import normalize

        parts = []
        for counts in _count(documents):
            places = np.searchsorted(self.buckets, counts.indices).clip(max=len(self.buckets) - 1)
            known = self.buckets[places] == counts.indices
            values = (1 + np.log(counts.data)) * self.importance[places] * known
            part = csr_array(
                (values, places.astype(np.int32), counts.indptr),
                (counts.shape[0], len(self.buckets)),
            )
            part.eliminate_zeros()
            parts.append(normalize(part))
        return scipy.sparse.vstack(parts, "csr")

    def save(self, folder: Path) -> None:
        np.savez(folder / "terms.npz", buckets=self.buckets, importance=self.importance)
        scipy.sparse.save_npz(folder / "words.npz", self.weights, compressed=False)

    @classmethod
    def load(cls, folder: Path) -> "WordModel":
        with np.load(folder / "terms.npz") as terms:
            return cls(**terms, weights=scipy.sparse.load_npz(folder / "words.npz"))


def _count(documents: Iterable[str]) -> Iterator[csr_array]:
    """Counts of hashed words, and beside them of hashed pairs."""
    from sklearn.feature_extraction import FeatureHasher  # Slow to import.
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    hasher = FeatureHasher(_BUCKETS, input_type="string", dtype=np.float32, alternate_sign=False)
    for chunk in chunks(documents, _TEXTS_AT_ONCE):
        found = (_WORD.findall(_PLURAL.sub("", document.lower())) for document in chunk)
        words = [[word for word in each if word not in ENGLISH_STOP_WORDS] for each in found]
        pairs = [list(map(" ".join, itertools.pairwise(each))) for each in words]
        yield scipy.sparse.hstack([hasher.transform(words), hasher.transform(pairs)], "csr")


def _ridge(
    x: csr_array, y: Float[np.ndarray, "N C"], emphasis: Float[np.ndarray, " N"]
) -> Float[np.ndarray, "terms C"]:
    """Conjugate gradients on the dual, for a block of labels at once.

    scikit-learn's sparse solvers take one label at a time, which is several times slower.
    """
    dual, residual, direction = np.zeros_like(y), y.copy(), y.copy()
    size = np.square(residual).sum(0)
    for _ in range(_ITERATIONS):
        image = x @ (x.T @ direction) + direction / emphasis[:, None]
        step = size / np.maximum((direction * image).sum(0), 1e-20)
        dual += step * direction
        residual -= step * image
        previous, size = size, np.square(residual).sum(0)
        direction = residual + size / np.maximum(previous, 1e-20) * direction
    return x.T @ dual


def _largest(weights: Float[np.ndarray, "terms C"]) -> csr_array:
    """Bounds the model's size whatever the size of the corpus."""
    if len(weights) > _WEIGHTS_PER_LABEL:
        least = np.partition(np.abs(weights.T), -_WEIGHTS_PER_LABEL)[:, -_WEIGHTS_PER_LABEL]
        weights = weights * (np.abs(weights) >= least)
    return csr_array(weights)
