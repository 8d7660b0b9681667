"""The training loop: restore, step, log, validate, save."""

import collections
import contextlib
import logging
import math
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, Protocol

import jax
from jaxtyping import PyTree
from tqdm import tqdm

from cspc_jax.config_schema import TrainSettings
from cspc_jax.devices.hosts import is_first_host
from cspc_jax.devices.sharding import first_replica
from cspc_jax.errors import CspcError
from cspc_jax.training.checkpoints import Checkpoints
from cspc_jax.training.metric_log import MetricLog
from cspc_jax.training.sigterm import catching_sigterm
from cspc_jax.training.step import StepReport
from cspc_jax.training.trainer import Trainer

_PROFILED_STEPS = range(3, 8)  # After compilation and warm-up.

_log = logging.getLogger(__name__)


class Stopped(CspcError):
    """A SIGTERM ended training early, after a checkpoint."""


class Steps(Protocol):
    """The batches of all epochs, which are of equal length."""

    def __len__(self) -> int: ...

    def batches(self, start: int) -> Iterator[PyTree]: ...


class Validation(NamedTuple):
    figures: Mapping[str, float]
    stop_early: bool = False


def run_steps(
    trainer: Trainer,
    feed: Steps,
    settings: TrainSettings,
    workdir: Path | None,
    validate: Callable[[int], Validation],
) -> None:
    """Without a workdir nothing is kept, which suits a fit that takes seconds.

    `validate` is told how many validations there have been, with this one.
    """
    epoch = len(feed) // settings.epochs
    every = settings.validate_every or epoch
    with contextlib.ExitStack() as stack:
        # Outermost, so that a second SIGTERM can't cut the last checkpoint short.
        terminated = stack.enter_context(catching_sigterm())
        checkpoints = stack.enter_context(contextlib.closing(Checkpoints(workdir)))
        start = checkpoints.restore(trainer)
        if start:
            _log.info("Resuming at step %d of %d.", start, len(feed))
        if (
            start
            and settings.patience
            and not start % every
            and validate(start // every).stop_early
        ):
            return
        log = stack.enter_context(contextlib.closing(MetricLog(workdir, start)))
        profiler = stack.enter_context(contextlib.ExitStack())
        quiet = not (workdir and is_first_host())
        bar = tqdm(None, "Training", len(feed), initial=start, mininterval=1, disable=quiet)
        reports = _Reports(log, stack.enter_context(bar), settings.log_every)
        for step, batch in enumerate(feed.batches(start), start + 1):
            if workdir and settings.profile and step - start == _PROFILED_STEPS.start:
                profiler.enter_context(jax.profiler.trace(workdir / "tensorboard"))
            reports.add(step, trainer.update(batch, terminated.is_set()))
            is_stale = False
            if step % every == 0 or step == len(feed):
                reports.read_all()
                figures, is_stale = validate(-(-step // every))
                log.write(step, {f"validation/{name}": x for name, x in figures.items()})
            if is_stale or reports.stop or not step % epoch or not step % settings.checkpoint_every:
                reports.read_all()
                checkpoints.save(trainer, step)
            if is_stale:
                return
            if step - start == _PROFILED_STEPS.stop:
                profiler.close()
            if reports.stop:
                outlook = "The same command resumes." if workdir else "Nothing was kept."
                raise Stopped(f"Stopped at step {step}. {outlook}")


class _Reports:
    """Reads each step's report one step late, so that the devices never wait for the host."""

    def __init__(self, log: MetricLog, bar: tqdm, log_every: int):
        self._log, self._bar, self._log_every = log, bar, log_every
        self._unread: collections.deque[tuple[int, StepReport]] = collections.deque()
        self.stop = False

    def add(self, step: int, report: StepReport) -> None:
        self.read_all()
        self._unread.append((step, report))

    def read_all(self) -> None:
        while self._unread:
            step, on_devices = self._unread.popleft()
            report = first_replica(on_devices)
            loss, norm = report.loss.item(), report.gradient_norm.item()
            if not math.isfinite(loss + norm):
                raise CspcError(
                    f"Training diverged at step {step}: the loss is {loss:.3g} and the gradient's "
                    f"norm {norm:.3g}. Lower the learning rates, in a new --workdir."
                )
            if step in (1, self._bar.total) or step % self._log_every == 0:
                self._log.write(step, {"loss": loss, "gradient_norm": norm})
                self._bar.set_postfix(loss=f"{loss:.3f}", refresh=False)
            self._bar.update()
            self.stop |= report.stop.item()
