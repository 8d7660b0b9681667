"""The structure of a batch of patents."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int


class Graphs(NamedTuple):
    """Its texts are B titles, then B abstracts, then N claims."""

    present: Bool[np.ndarray, "B 2"]  # Title, abstract.
    claim_owners: Int[np.ndarray, " N"]  # Each claim's patent; -1 for padding.
    citations: Int[np.ndarray, "E 2"]  # Sender, receiver. Padding loops on the last, spare claim.
    siblings: Int[np.ndarray, "E2 2"]
    independent: Bool[np.ndarray, " N"]

    @property
    def text_count(self) -> int:
        return self.present.size + len(self.claim_owners)
