"""Independent calls, spread over this host's devices."""

import concurrent.futures
import threading
from collections.abc import Callable, Iterable
from typing import TypeVar

import jax
from jaxtyping import PyTree

Call = TypeVar("Call")
Result = TypeVar("Result")

# Two calls at once: one's matrix products fill the gaps that the other's softmax leaves.
_CALLS_PER_DEVICE = 2


class Replicas:
    """Constant arrays, copied to a device when it is first given a call."""

    def __init__(self, arrays: PyTree):
        self._arrays = arrays
        self._copies: dict[int, PyTree] = {}
        self._lock = threading.Lock()

    def map(
        self, function: Callable[[PyTree, Call], Result], calls: Iterable[Call]
    ) -> list[Result]:
        """`function(arrays, call)` for each call. A jitted function runs where its arrays are."""
        devices = jax.local_device_count()

        def run(numbered: tuple[int, Call]) -> Result:
            number, call = numbered
            return function(self._copy_on(number % devices), call)

        with concurrent.futures.ThreadPoolExecutor(_CALLS_PER_DEVICE * devices) as pool:
            return list(pool.map(run, enumerate(calls)))

    def release(self) -> None:
        """Free the copies. They are made again when needed."""
        self._copies.clear()

    def _copy_on(self, device: int) -> PyTree:
        with self._lock:
            if device not in self._copies:
                self._copies[device] = jax.device_put(self._arrays, jax.local_devices()[device])
            return self._copies[device]
