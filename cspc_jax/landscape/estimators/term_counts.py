"""TF-IDF for a learner that is fitted after every label: a patent's terms are counted once."""

import collections
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches

from cspc_jax.patents.record import Patent

ROWS_AT_ONCE = 1000
_COMMON = 0.05  # Of the rows.


class TermCounts:
    def __init__(self, terms_of: Callable[[Patent], Iterable[str]]):
        self._terms_of = terms_of
        self._columns: dict[str, int] = {}
        self._counted: dict[Patent, Int[np.ndarray, "2 terms"]] = {}

    def idf(self, train: Sequence[Patent]) -> Float[np.ndarray, " terms"]:
        """As scikit-learn's, and zero for the terms that `train` lacks."""
        columns = np.concatenate([self._count(patent)[0] for patent in train])
        patents_with = np.bincount(columns, minlength=1)
        return (np.log((1 + len(train)) / (1 + patents_with)) + 1) * (patents_with > 0)

    def tfidf(self, patents: Sequence[Patent], idf: Float[np.ndarray, " terms"]) -> csr_array:
        """Unit rows, with sublinear counts."""
        rows = [self._count(patent) for patent in patents]
        columns, counts = np.concatenate(rows, axis=1)
        starts = np.cumsum([0, *(row.shape[1] for row in rows)], dtype=np.int32)
        shape = len(rows), max(len(self._columns), len(idf))
        matrix = csr_array((1 + np.log(counts), columns, starts), shape)[:, : len(idf)]
        matrix.data *= idf[matrix.indices]
        return normalize(matrix, copy=False)

    def _count(self, patent: Patent) -> Int[np.ndarray, "2 terms"]:
        if (found := self._counted.get(patent)) is None:
            counts = collections.Counter(self._terms_of(patent))
            columns = [self._columns.setdefault(term, len(self._columns)) for term in counts]
            found = self._counted[patent] = np.array([columns, list(counts.values())], np.int32)
        return found


def inner_products(terms: csr_array) -> Float[np.ndarray, "M M"]:
    """Most of the work is in a few common terms, for which a dense product is far quicker."""
    is_common = np.bincount(terms.indices, minlength=terms.shape[1]) > _COMMON * terms.shape[0]
    common, rare = terms[:, is_common].toarray(), terms[:, ~is_common]
    products, by_term = common @ common.T, rare.T.tocsr()
    for some in gen_batches(len(products), ROWS_AT_ONCE):
        products[some] += (rare[some] @ by_term).toarray()
    return products
