import errno
import resource
import tempfile

import numpy as np
import pytest

from cspc_jax.storage.spilling import SpilledRows


@pytest.mark.parametrize("width", [0, 1, 700])
def test_rows_written_in_any_order_are_read_in_their_own(width):
    matrix = np.random.default_rng(0).random((50, width), np.float32)
    rows = SpilledRows(50)
    for places in np.array_split(np.random.default_rng(1).permutation(50), 7):
        rows.write(places, matrix[places])
    np.testing.assert_array_equal(rows.finished(), matrix)


def test_a_full_disk_names_the_temporary_folder():
    rows, limits = SpilledRows(1), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError) as raised:
            rows.write(np.arange(1), np.ones((1, 10_000), np.float32))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (raised.value.errno, raised.value.filename) == (errno.EFBIG, tempfile.gettempdir())
