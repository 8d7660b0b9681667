"""One thread does all the model's work, and answers waiting requests together."""

import collections
import concurrent.futures
import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from cspc_jax.errors import CspcError

# Takes the items of several requests, and gives one result for each.
Task = Callable[[Sequence[Any]], Sequence[Any]]


class Busy(CspcError):
    pass


class _Job(NamedTuple):
    task: Task
    items: Sequence[Any]
    future: concurrent.futures.Future


class Worker:
    def __init__(self, most_waiting: int, batch_size: int):
        self._most_waiting, self._batch_size = most_waiting, batch_size
        self._jobs: collections.deque[_Job] = collections.deque()
        self._lock = threading.Lock()
        self._thread = concurrent.futures.ThreadPoolExecutor(1)

    def submit(self, task: Task, items: Sequence[Any]) -> concurrent.futures.Future:
        """Jobs whose tasks are equal may be done in one call."""
        job = _Job(task, items, concurrent.futures.Future())
        with self._lock:
            if len(self._jobs) >= self._most_waiting:
                raise Busy(f"{self._most_waiting} requests are waiting already. Try again shortly.")
            self._jobs.append(job)
        self._thread.submit(self._work)
        return job.future

    def _take(self) -> list[_Job]:
        taken: list[_Job] = []
        with self._lock:
            while self._jobs and sum(len(job.items) for job in taken) < self._batch_size:
                if taken and self._jobs[0].task != taken[0].task:
                    break
                if (job := self._jobs.popleft()).future.set_running_or_notify_cancel():
                    taken.append(job)
        return taken

    def _work(self) -> None:
        if not (jobs := self._take()):
            return
        try:
            results = iter(jobs[0].task([item for job in jobs for item in job.items]))
        except Exception as error:  # It belongs to the requests that wait for it.
            for job in jobs:
                job.future.set_exception(error)
        else:
            for job in jobs:
                job.future.set_result([next(results) for _ in job.items])
