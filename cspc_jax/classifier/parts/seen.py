"""Hashes of the patents that a model was trained on. Their numbers and texts can't be read back."""

import dataclasses
from collections.abc import Iterable

import numpy as np
from jaxtyping import UInt64

from cspc_jax.patents.record import Patent
from cspc_jax.patents.twins import twin_hashes


@dataclasses.dataclass(frozen=True)
class Seen:
    hashes: UInt64[np.ndarray, " keys"]  # Sorted.

    @classmethod
    def of(cls, patents: Iterable[Patent], earlier: "Seen | None" = None) -> "Seen":
        hashes = np.fromiter((x for patent in patents for x in twin_hashes(patent)), np.uint64)
        return cls(np.union1d(hashes, earlier.hashes if earlier else hashes))

    def __contains__(self, patent: Patent) -> bool:
        """By its number, or by its abstract."""
        return self.has_twin_of(patent, family="")

    def has_twin_of(self, patent: Patent, family: str) -> bool:
        own = np.array(twin_hashes(patent, family), np.uint64)
        return bool((self.hashes.searchsorted(own) != self.hashes.searchsorted(own, "right")).any())
