"""One thread does all the model's work. Requests take turns, so a long one holds up no other."""

import collections
import concurrent.futures
import contextlib
import dataclasses
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from cspc_jax.errors import CspcError

# Takes the items of several requests, and gives one result for each.
Task = Callable[[Sequence[Any]], Sequence[Any]]

_TURN_SECONDS = 0.05


class Busy(CspcError):
    pass


@dataclasses.dataclass(eq=False)
class Job:
    """Cancelling its future drops the work that is left."""

    task: Task
    items: Sequence[Any]
    results: list[Any] = dataclasses.field(default_factory=list)
    future: concurrent.futures.Future = dataclasses.field(default_factory=concurrent.futures.Future)
    per_turn: int = 1  # Grows where items are quick, as on a GPU.

    @property
    def next_items(self) -> Sequence[Any]:
        return self.items[len(self.results) : len(self.results) + self.per_turn]

    @property
    def is_on_last_turn(self) -> bool:
        return len(self.results) + self.per_turn >= len(self.items)


class Worker:
    def __init__(self, most_waiting: int, batch_size: int):
        self._most_waiting, self._batch_size = most_waiting, batch_size
        self._jobs: collections.deque[Job] = collections.deque()
        self._lock = threading.Lock()
        self._thread = concurrent.futures.ThreadPoolExecutor(1)

    def submit(self, task: Task, items: Sequence[Any]) -> Job:
        with self._lock:
            if sum(not job.future.cancelled() for job in self._jobs) >= self._most_waiting:
                raise Busy(f"{self._most_waiting} requests are waiting already. Try again shortly.")
        job = Job(task, items)
        self._queue(job)
        return job

    def _queue(self, job: Job) -> None:
        with self._lock:
            self._jobs.append(job)
        self._thread.submit(self._work)

    def _take(self) -> list[Job]:
        """The next job. Short ones with equal tasks are done in one call."""
        taken: list[Job] = []
        with self._lock:
            while self._jobs and sum(len(job.next_items) for job in taken) < self._batch_size:
                pair = (*taken[:1], self._jobs[0])
                if taken and not all(j.is_on_last_turn and j.task == taken[0].task for j in pair):
                    break
                if not (job := self._jobs.popleft()).future.cancelled():
                    taken.append(job)
        return taken

    def _work(self) -> None:
        if not (jobs := self._take()):
            return
        began = time.monotonic()
        try:
            results = iter(jobs[0].task([item for job in jobs for item in job.next_items]))
        except Exception as error:  # It belongs to the requests that wait for it.
            for job in jobs:
                with contextlib.suppress(concurrent.futures.InvalidStateError):  # Cancelled.
                    job.future.set_exception(error)
            return
        speed_up = min(2, _TURN_SECONDS / max(time.monotonic() - began, 1e-6))
        for job in jobs:
            job.results += [next(results) for _ in job.next_items]
            if len(job.results) < len(job.items):
                job.per_turn = max(1, min(int(job.per_turn * speed_up), self._batch_size))
                self._queue(job)
            else:
                with contextlib.suppress(concurrent.futures.InvalidStateError):
                    job.future.set_result(job.results)
