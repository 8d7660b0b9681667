"""The training patents, searchable by similarity."""

import dataclasses
import functools

import numpy as np
from jaxtyping import Float, Int

from cspc_jax.inference.vector_table import VectorTable
from cspc_jax.patents.symbols import subclasses_of

_QUERIES_AT_ONCE = 128  # Memory stays linear in the number of training patents.


def unit_rows(vectors: Float[np.ndarray, "B D"]) -> Float[np.ndarray, "B D"]:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def nearest_rows(
    known: Float[np.ndarray, "N D"], queries: Float[np.ndarray, "B D"], count: int
) -> tuple[Int[np.ndarray, "B count"], Float[np.ndarray, "B count"]]:
    """Indices and cosines, nearest first. `known` has rows of length 1."""
    count = min(count, len(known))
    indices = np.zeros((len(queries), count), int)
    cosines = np.zeros((len(queries), count), np.float32)
    for start in range(0, len(queries), _QUERIES_AT_ONCE):
        rows = slice(start, start + _QUERIES_AT_ONCE)
        every = unit_rows(queries[rows]) @ known.T
        best = np.argpartition(-every, count - 1)[:, :count]
        order = np.argsort(-np.take_along_axis(every, best, 1), kind="stable")
        indices[rows] = np.take_along_axis(best, order, 1)
        cosines[rows] = np.take_along_axis(every, indices[rows], 1)
    return indices, cosines


@dataclasses.dataclass(frozen=True)
class Neighbours(VectorTable):
    file_stem = "neighbours"
    ids: list[str]
    titles: list[str]
    codes: list[list[str]]

    @functools.cached_property
    def _rows(self) -> Float[np.ndarray, "N D"]:
        return self.vectors.astype(np.float32)

    @functools.cached_property
    def members(self) -> dict[str, list[int]]:
        """The training patents of each subclass."""
        members: dict[str, list[int]] = {}
        for index, codes in enumerate(self.codes):
            for subclass in subclasses_of(codes):
                members.setdefault(subclass, []).append(index)
        return members

    def nearest(
        self, queries: Float[np.ndarray, "B D"], count: int
    ) -> tuple[Int[np.ndarray, "B count"], Float[np.ndarray, "B count"]]:
        return nearest_rows(self._rows, queries, count)
