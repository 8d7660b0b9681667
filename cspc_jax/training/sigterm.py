"""Putting off a SIGTERM until the work can stop well."""

import contextlib
import signal
import threading
from collections.abc import Iterator


@contextlib.contextmanager
def catching_sigterm() -> Iterator[threading.Event]:
    received = threading.Event()
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            before = signal.signal(signal.SIGTERM, lambda *_: received.set())
            stack.callback(signal.signal, signal.SIGTERM, before or signal.SIG_DFL)
        yield received
