"""The training loop: restore, step, log, evaluate, save."""

import contextlib
import logging
import math
import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import jax
from ml_collections import ConfigDict
from tqdm import tqdm

from cspc_jax.data.feed import Feed
from cspc_jax.devices.sharding import first_replica
from cspc_jax.errors import CspcError
from cspc_jax.training.checkpoints import Checkpoints
from cspc_jax.training.metric_log import MetricLog
from cspc_jax.training.step import StepReport
from cspc_jax.training.trainer import Trainer

_PROFILED_STEPS = range(3, 8)  # After compilation and warm-up.

_log = logging.getLogger(__name__)


def run_steps(
    trainer: Trainer,
    feed: Feed,
    settings: ConfigDict,
    workdir: Path,
    validate: Callable[[], Mapping[str, float]],
) -> bool:
    """Train to the last step and return True, or checkpoint at a SIGTERM and return False."""
    with contextlib.ExitStack() as stack:
        checkpoints = stack.enter_context(contextlib.closing(Checkpoints(workdir)))
        start = checkpoints.restore(trainer)
        if start:
            _log.info("Resuming at step %d of %d.", start, len(feed))
        log = stack.enter_context(contextlib.closing(MetricLog(workdir, start)))
        terminated = stack.enter_context(_catching_sigterm())
        profiler = stack.enter_context(contextlib.ExitStack())
        bar = stack.enter_context(_progress(start, len(feed)))
        unread: list[tuple[int, StepReport]] = []

        def read_reports(leave: int) -> bool:
            stop = False
            while len(unread) > leave:
                step, report = unread.pop(0)
                loss, norm, asked = (value.item() for value in first_replica(report))
                _check_finite(step, loss, norm)
                if step == 1 or step % settings.log_every == 0 or step == len(feed):
                    log.write(step, {"loss": loss, "gradient_norm": norm})
                    bar.set_postfix(loss=f"{loss:.3f}", refresh=False)
                bar.update()
                stop |= asked
            return stop

        for step, batch in enumerate(feed.batches(start), start + 1):
            if settings.profile and step - start == _PROFILED_STEPS.start:
                profiler.enter_context(jax.profiler.trace(workdir / "tensorboard"))
            unread.append((step, trainer.update(batch, terminated.is_set())))
            stop = read_reports(leave=1)  # One step behind, so that the devices never wait for us.
            ends_epoch = step % (len(feed) // settings.epochs) == 0
            if stop or ends_epoch or step % settings.checkpoint_every == 0:
                stop |= read_reports(leave=0)
                if ends_epoch and (figures := validate()):
                    log.write(step, {f"validation/{name}": x for name, x in figures.items()})
                checkpoints.save(trainer, step)
            if step - start == _PROFILED_STEPS.stop:
                profiler.close()
            if stop:
                _log.info("Stopped at step %d. The same command resumes.", step)
                return False
    return True


def _progress(start: int, steps: int) -> tqdm:
    quiet = jax.process_index() > 0
    return tqdm(
        desc="Training", initial=start, total=steps, unit="step", mininterval=1, disable=quiet
    )


def _check_finite(step: int, loss: float, gradient_norm: float) -> None:
    if not math.isfinite(loss + gradient_norm):
        raise CspcError(
            f"Training diverged at step {step}: the loss is {loss:.3g} and the gradient's norm "
            f"{gradient_norm:.3g}. Lower the learning rates, in a new --workdir."
        )


@contextlib.contextmanager
def _catching_sigterm() -> Iterator[threading.Event]:
    received = threading.Event()
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            before = signal.signal(signal.SIGTERM, lambda *_: received.set())
            stack.callback(signal.signal, signal.SIGTERM, before or signal.SIG_DFL)
        yield received
