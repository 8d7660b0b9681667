"""From the network's logits to scores."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from cspc_jax.inference.neighbours import Neighbours
from cspc_jax.labels.scheme import Scheme


class Evidence(NamedTuple):
    logits: Float[np.ndarray, "B C"]
    vectors: Float[np.ndarray, "B D"]
    texts: Sequence[Sequence[str]]  # Each patent's title, abstract and selected claims.


@dataclasses.dataclass(frozen=True)
class Blend:
    scheme: Scheme
    neighbours: Neighbours

    def __call__(self, evidence: Evidence) -> Float[np.ndarray, "B C"]:
        return 0.5 + 0.5 * np.tanh(evidence.logits.astype(np.float64) / 2)

    def save(self, folder: Path) -> None:
        self.neighbours.save(folder)

    @classmethod
    def load(cls, folder: Path, scheme: Scheme) -> "Blend":
        return cls(scheme, Neighbours.load(folder))
