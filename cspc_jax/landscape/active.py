"""Active learning: which rows teach the most."""

import numpy as np
from jaxtyping import Float

from cspc_jax.landscape.methods.base import Scores

_REDUNDANCY = 0.25


def most_useful(scores: Scores, vectors: Float[np.ndarray, "N D"], count: int) -> list[int]:
    """The rows nearest a decision, passing over those too like one already chosen."""
    doubt = (0.5 - np.abs(scores - 0.5)).max(1)
    likeness = np.zeros(len(scores))
    chosen: list[int] = []
    for _ in range(min(count, len(scores))):
        merit = doubt * (1 - likeness) ** _REDUNDANCY
        merit[chosen] = -1
        chosen.append(int(merit.argmax()))
        likeness = np.maximum(likeness, vectors @ vectors[chosen[-1]]).clip(max=1)
    return chosen
