"""Patents' vectors as JSON Lines, and as an .npz file."""

import io
from collections.abc import Iterable
from typing import Any

import numpy as np
from jaxtyping import Float

Vectors = Iterable[tuple[str, Float[np.ndarray, " D"]]]  # Each with its patent's id.


def record_of(id: str, vector: Float[np.ndarray, " D"]) -> dict[str, Any]:
    return {"id": id, "vector": vector.astype(float).round(6).tolist()}


def npz_of(vectors: Vectors) -> bytes:
    rows, content = list(vectors), io.BytesIO()
    np.savez(content, ids=[id for id, _ in rows], vectors=[vector for _, vector in rows])
    return content.getvalue()
