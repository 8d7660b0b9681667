"""Arrays that grow with a corpus, kept in temporary files so that they need not fit in memory."""

import tempfile

import numpy as np
from jaxtyping import Float32, Int

from cspc_jax.storage.atomic import Unwritable


class SpilledRows:
    """A matrix that is written in any order, and then read as an array."""

    def __init__(self, rows: int):
        # Not a writable map, since through one a full disk kills the process without a word.
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._rows, self._width = rows, 0

    def write(self, places: Int[np.ndarray, " B"], rows: Float32[np.ndarray, "B W"]) -> None:
        self._width = rows.shape[1]
        try:
            for place, row in zip(places.tolist(), rows.astype(np.float32), strict=True):
                self._file.seek(place * row.nbytes)
                self._file.write(row.tobytes())
            self._file.flush()
        except OSError as error:
            raise Unwritable(error.errno, error.strerror, tempfile.gettempdir()) from None

    def finished(self) -> Float32[np.ndarray, "rows W"]:
        """Once every row is written. The file lasts as long as the array."""
        shape = self._rows, self._width
        with self._file:
            if 0 in shape:  # An empty file can't be mapped.
                return np.zeros(shape, np.float32)
            return np.asarray(np.memmap(self._file, np.float32, "r", shape=shape))
