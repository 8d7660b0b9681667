"""Patents' vectors as JSON Lines, and as an .npz file."""

import io
import json
from collections.abc import Iterable
from typing import TextIO

import numpy as np
from jaxtyping import Float

Vectors = Iterable[tuple[str, Float[np.ndarray, " D"]]]  # Each with its patent's id.


def write_json_lines(vectors: Vectors, file: TextIO) -> None:
    for id, vector in vectors:
        record = {"id": id, "vector": vector.astype(float).round(6).tolist()}
        print(json.dumps(record, ensure_ascii=False), file=file)


def npz_of(vectors: Vectors) -> bytes:
    rows, content = list(vectors), io.BytesIO()
    np.savez(content, ids=[id for id, _ in rows], vectors=[vector for _, vector in rows])
    return content.getvalue()
