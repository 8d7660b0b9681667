"""Active learning: which rows to read next, from the very first."""

import warnings
from collections.abc import Sequence

import numpy as np
from jaxtyping import Float, Int
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from cspc_jax.landscape.categories import Category
from cspc_jax.landscape.corpus import Labelled
from cspc_jax.landscape.features import Resources, Vectors
from cspc_jax.landscape.methods.base import Scores
from cspc_jax.patents.record import Patent

USEFUL, LIKELY = "useful", "likely"
_CANDIDATES = 5  # For each row that is chosen.
_MOST_CLUSTERED = 5000
_MOST_TRIES = 15  # Of the rows nearest a category's words. The file may hold none of it.


def choose(
    vectors: Vectors, scores: Scores | None, sought: Vectors, count: int, strategy: str = USEFUL
) -> list[int]:
    """First rows near what is `sought`. Then those most doubted or most likely relevant, by their
    `scores`; or, while there is no model, rows from all over.
    """
    count, chosen = min(count, len(vectors)), list[int]()
    if len(sought):
        only_seeks = strategy == LIKELY and scores is None
        share = count if only_seeks else max(-(-count // 3), min(len(sought), 2 * count // 3))
        nearest = np.argsort(-sought @ vectors.T)[:, :share].T.ravel()  # One for each in turn.
        chosen = list(dict.fromkeys(nearest.tolist()))[:share]
    rest, wanted = np.delete(np.arange(len(vectors)), chosen), count - len(chosen)
    if scores is None:
        rest = np.random.default_rng(0).permutation(rest)[:_MOST_CLUSTERED]
    elif strategy == LIKELY:
        return chosen + rest[np.argsort(-scores[rest].max(1))[:wanted]].tolist()
    else:
        rest = rest[np.argsort(np.abs(scores[rest] - 0.5).min(1))[: _CANDIDATES * wanted]]
    return chosen + rest[_varied(vectors[rest], wanted)].tolist()


def sought_vectors(
    resources: Resources, categories: Sequence[Category], rows: Labelled, waiting: Vectors
) -> Vectors:
    """Of the categories that no model can know yet: their words, and what examples they have."""
    members = dict(zip(rows.categories, rows.truth.T, strict=True))
    found = []
    for category in categories:
        if category.name in members and rows.can_be_learned:
            continue
        words = Patent(title=category.name.replace("_", " "), abstract=category.description)
        examples = [rows.patents[row] for row in np.flatnonzero(members.get(category.name, []))]
        vector = resources.summary_vectors([words, *examples]).mean(0)
        read = resources.summary_vectors(rows.patents) if rows.can_be_learned else waiting[:0]
        if np.sum(read @ vector > np.max(waiting @ vector)) < _MOST_TRIES:
            found.append(vector)
    return np.array(found)


def cluster_distances(vectors: Vectors, count: int) -> Float[np.ndarray, "N count"]:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Of twins.
        return KMeans(count, n_init=1, random_state=0).fit_transform(vectors)


def _varied(vectors: Vectors, count: int) -> Int[np.ndarray, " count"]:
    """The most typical row of each cluster, in the rows' order."""
    chosen: list[int] = []
    for distances in cluster_distances(vectors, count).T if count else ():
        distances[chosen] = np.inf
        chosen.append(int(distances.argmin()))
    return np.sort(np.array(chosen, int))
