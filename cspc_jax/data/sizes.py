"""The sizes of examples, from which batches are planned."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from cspc_jax.data.examples import Example


class Sizes(NamedTuple):
    """Enough of each example to plan batches without reading it."""

    tokens: Int[np.ndarray, "examples S"]
    graphs: Int[np.ndarray, "examples 3"]  # Claims, citation edges, sibling edges.

    @classmethod
    def of(cls, examples: Sequence[Example], max_claims: int) -> "Sizes":
        sizes = cls(
            np.zeros((len(examples), 2 + max_claims), np.int16),
            np.zeros((len(examples), 3), np.int32),
        )
        for index, example in enumerate(examples):
            sizes.tokens[index, : len(example.tokens)] = [len(t) for t in example.tokens]
            sizes.graphs[index] = len(example.claim_numbers), *map(len, example.edges)
        return sizes

    def followed_by(self, other: "Sizes") -> "Sizes":
        return Sizes(
            tokens=np.concatenate([self.tokens, other.tokens]),
            graphs=np.concatenate([self.graphs, other.graphs]),
        )

    @property
    def costs(self) -> Int[np.ndarray, " examples"]:
        return self.tokens.sum(1, dtype=np.int64)
