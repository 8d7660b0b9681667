"""A sparse linear model over words and word pairs. It knows rare terms that an encoder blurs."""

import concurrent.futures
import dataclasses
import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import mmh3
import numpy as np
import scipy.sparse
from jaxtyping import Float, Int
from scipy.sparse import csr_array

from cspc_jax.chunks import chunks
from cspc_jax.data.examples import Example

_BUCKETS = 2**22  # Terms are hashed, so that no vocabulary grows with the corpus.
_MOST_TERMS = 300_000
_LABELS_AT_ONCE = 32
_TEXTS_AT_ONCE = 1000
_TOLERANCE, _MOST_ITERATIONS = 0.01, 200  # A larger corpus needs more to get there.
_PAIR_WEIGHT = 0.6
WORD = re.compile(r"[a-z]{2,}")
_PLURAL = re.compile(r"(?<=[a-z]{2}[^su\W])s\b")


def stem_of(words: str) -> str:
    return _PLURAL.sub("", words)


def document_of(example: Example, all_claims: bool = False) -> str:
    """Title, abstract and claims as one text, in which the title's words count more."""
    title, abstract, *selected = example.texts
    return " ".join(
        [title, title, title, abstract, *(example.all_claims if all_claims else selected)]
    )


@dataclasses.dataclass(frozen=True)
class WordModel:
    stop_words: frozenset[str]
    buckets: Int[np.ndarray, " terms"]
    importance: Float[np.ndarray, " terms"]
    weights: csr_array  # Terms by labels.

    @classmethod
    def fit(
        cls,
        documents: Callable[[], Iterable[str]],
        targets: csr_array,
        emphasis: Float[np.ndarray, " N"],
        weights_per_label: int,
        earlier: "WordModel | None" = None,
    ) -> "WordModel":
        """Ridge regression on TF-IDF. The documents are streamed twice and never held.

        With an `earlier` model of the same labels, it learns what that one gets wrong.
        """
        stop_words, frequency = english_stop_words(), np.zeros(2 * _BUCKETS, np.int32)
        for counts in _count(documents(), stop_words):
            frequency += np.bincount(counts.indices, minlength=len(frequency)).astype(np.int32)
        usable = np.flatnonzero((frequency >= 2) & (frequency <= max(0.3 * len(emphasis), 2)))
        usable = np.union1d(usable, [0])  # Never empty, however few the documents.
        buckets = np.sort(usable[np.argsort(-frequency[usable], kind="stable")[:_MOST_TERMS]])
        importance = 1 + np.log((1 + len(emphasis)) / (1 + frequency[buckets]))
        importance *= np.where(buckets < _BUCKETS, 1, _PAIR_WEIGHT)
        model = cls(stop_words, buckets, importance.astype(np.float32), csr_array((1, 1)))
        model = model._extending(earlier, targets.shape[1])
        features = model._features(documents())
        targets = csr_array(targets / np.sqrt(np.maximum(targets.sum(1), 1))[:, None])

        def solve(first: int) -> csr_array:
            block = targets[:, first : first + _LABELS_AT_ONCE].toarray().astype(np.float32)
            before = model.weights[:, first : first + _LABELS_AT_ONCE].toarray()
            change = _ridge(features, block - features @ before if earlier else block, emphasis)
            return _largest(before + change, weights_per_label)

        with concurrent.futures.ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            blocks = list(pool.map(solve, range(0, targets.shape[1], _LABELS_AT_ONCE)))
        return dataclasses.replace(model, weights=scipy.sparse.hstack(blocks, "csr"))

    def _extending(self, earlier: "WordModel | None", labels: int) -> "WordModel":
        """With the earlier one's terms and weights too, or else with weights of zero."""
        if not earlier:
            return dataclasses.replace(
                self, weights=csr_array((len(self.buckets), labels), dtype=np.float32)
            )
        buckets = np.union1d(self.buckets, earlier.buckets)
        importance = np.zeros(len(buckets), np.float32)
        for model in (self, earlier):
            importance[np.searchsorted(buckets, model.buckets)] = model.importance
        old = earlier.weights.tocoo()
        places = np.searchsorted(buckets, earlier.buckets)[old.row], old.col
        weights = csr_array((old.data, places), (len(buckets), labels))
        return WordModel(self.stop_words, buckets, importance, weights)

    def __call__(self, documents: Iterable[str]) -> Float[np.ndarray, "B C"]:
        return (self._features(documents) @ self.weights).toarray()

    def without_each(self, document: str, stems: Sequence[str]) -> Float[np.ndarray, "stems C"]:
        """The document's scores without each word, and without the pairs that it is in."""
        words, features = _stems(document, self.stop_words), self._features([document])
        pairs: dict[str, set[str]] = {}
        for pair in itertools.pairwise(words):
            for word in pair:
                pairs.setdefault(word, set()).add(" ".join(pair))
        own = _hashed([[stem] for stem in stems]), _hashed([list(pairs.get(s, ())) for s in stems])
        terms = scipy.sparse.hstack(own, "coo")
        buckets, values = self.buckets[features.indices], features.data
        kept = np.tile(values, (len(stems), 1))
        known = np.isin(terms.col, buckets)
        order = np.argsort(buckets)
        kept[terms.row[known], order[np.searchsorted(buckets, terms.col[known], sorter=order)]] = 0
        kept /= np.maximum(np.linalg.norm(kept, axis=1, keepdims=True), 1e-9)
        return kept @ self.weights[features.indices]

    def _features(self, documents: Iterable[str]) -> csr_array:
        parts = []
        for counts in _count(documents, self.stop_words):
            places = np.searchsorted(self.buckets, counts.indices).clip(max=len(self.buckets) - 1)
            known = self.buckets[places] == counts.indices
            values = (1 + np.log(counts.data)) * self.importance[places] * known
            part = csr_array(
                (values, places.astype(np.int32), counts.indptr),
                (counts.shape[0], len(self.buckets)),
            )
            part.eliminate_zeros()
            lengths = np.sqrt(part.power(2).sum(1))
            part.data /= np.repeat(lengths, np.diff(part.indptr))
            parts.append(part)
        return scipy.sparse.vstack(parts, "csr")

    def rounded(self) -> "WordModel":
        """To the precision of float16, which compresses to a smaller file."""
        weights = self.weights.copy()
        weights.data[:] = weights.data.astype(np.float16)
        return dataclasses.replace(self, weights=weights)

    def save(self, folder: Path) -> None:
        np.savez_compressed(
            folder / "terms.npz",
            buckets=self.buckets,
            importance=self.importance,
            stop_words=sorted(self.stop_words),
        )
        scipy.sparse.save_npz(folder / "words.npz", self.weights)

    @classmethod
    def load(cls, folder: Path) -> "WordModel":
        with np.load(folder / "terms.npz") as terms:
            stored = frozenset(terms["stop_words"].tolist()) if "stop_words" in terms else None
            return cls(
                stop_words=stored or english_stop_words(),  # Format 1 lacks them.
                buckets=terms["buckets"],
                importance=terms["importance"],
                weights=scipy.sparse.load_npz(folder / "words.npz"),
            )


def english_stop_words() -> frozenset[str]:
    """scikit-learn is slow to import, so a model keeps its own copy."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return ENGLISH_STOP_WORDS


def _stems(document: str, stop_words: frozenset[str]) -> list[str]:
    return [word for word in WORD.findall(stem_of(document.lower())) if word not in stop_words]


def _count(documents: Iterable[str], stop_words: frozenset[str]) -> Iterator[csr_array]:
    """Counts of hashed words, and beside them of hashed pairs."""
    for chunk in chunks(documents, _TEXTS_AT_ONCE):
        words = [_stems(document, stop_words) for document in chunk]
        pairs = [list(map(" ".join, itertools.pairwise(each))) for each in words]
        yield scipy.sparse.hstack([_hashed(words), _hashed(pairs)], "csr")


def _hashed(documents: Sequence[Sequence[str]]) -> csr_array:
    hashes = np.fromiter(map(mmh3.hash, itertools.chain(*documents)), np.int64)
    buckets = (np.abs(hashes) % _BUCKETS).astype(np.int32)
    ends = np.cumsum([0, *map(len, documents)], dtype=np.int32)
    counts = csr_array(
        (np.ones(len(buckets), np.float32), buckets, ends), (len(documents), _BUCKETS)
    )
    counts.sum_duplicates()
    return counts


def _ridge(
    x: csr_array, y: Float[np.ndarray, "N C"], emphasis: Float[np.ndarray, " N"]
) -> Float[np.ndarray, "terms C"]:
    """Conjugate gradients on the dual, for a block of labels at once.

    scikit-learn's sparse solvers take one label at a time, which is several times slower.
    """
    dual, residual, direction = np.zeros_like(y), y.copy(), y.copy()
    size = np.square(residual).sum(0)
    enough = _TOLERANCE**2 * size
    for _ in range(_MOST_ITERATIONS):
        if (size <= enough).all():
            break
        image = x @ (x.T @ direction) + direction / emphasis[:, None]
        step = size / np.maximum((direction * image).sum(0), 1e-20)
        dual += step * direction
        residual -= step * image
        previous, size = size, np.square(residual).sum(0)
        direction = residual + size / np.maximum(previous, 1e-20) * direction
    return x.T @ dual


def _largest(weights: Float[np.ndarray, "terms C"], count: int) -> csr_array:
    """Bounds the model's size whatever the size of the corpus."""
    if len(weights) > count:
        least = np.partition(np.abs(weights.T), -count)[:, -count]
        weights = weights * (np.abs(weights) >= least)
    return csr_array(weights)
