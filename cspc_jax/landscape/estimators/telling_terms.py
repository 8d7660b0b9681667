"""A kernel for each category, in which a term counts by how well it tells that category apart.

The weights are naive Bayes log-count ratios, as in Wang and Manning's NBSVM.
"""

from collections.abc import Iterator

import numpy as np
from jaxtyping import Float
from scipy.sparse import csr_array

from cspc_jax.landscape.estimators.metrics import Assignments
from cspc_jax.landscape.estimators.term_counts import inner_products

_SMOOTHING = 2  # Each term is taken to be in so many more rows, of the usual mix of categories.
_TINY = 1e-9


class TellingTerms:
    def __init__(self, terms: csr_array, truth: Assignments):
        """From the labelled rows' TF-IDF."""
        has, share = (terms > 0).T.astype(float), truth.mean(0).clip(_TINY, 1 - _TINY)
        among_members, among_others = has @ truth / share, has @ ~truth / (1 - share)
        self._squares = np.log((among_members + _SMOOTHING) / (among_others + _SMOOTHING)) ** 2

    def kernels(self, terms: csr_array) -> Iterator[Float[np.ndarray, "M M"]]:
        for squares, lengths in zip(self._squares.T, self._lengths(terms).T, strict=True):
            yield inner_products((terms * np.sqrt(squares)).tocsr()) / np.outer(lengths, lengths)

    def margins(
        self, terms: csr_array, known: csr_array, dual: Float[np.ndarray, "M C"]
    ) -> Float[np.ndarray, "N C"]:
        weights = self._squares * (known.T @ (dual / self._lengths(known)))
        return terms @ weights / self._lengths(terms)

    def _lengths(self, terms: csr_array) -> Float[np.ndarray, "N C"]:
        return np.sqrt(terms.power(2) @ self._squares + _TINY)
