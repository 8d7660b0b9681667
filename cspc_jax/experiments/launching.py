"""A sweep's trials, each in its own process on its own device, here or under Slurm."""

import concurrent.futures
import logging
import os
import queue
import shlex
import shutil
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

from cspc_jax.devices.gpus import UNUSED_GPU, jax_can_use_gpus, share_of_memory, visible_gpus
from cspc_jax.errors import CspcError
from cspc_jax.experiments.sweep import Trial
from cspc_jax.training.sigterm import catching_sigterm

_CSPC = (sys.executable, "-m", "cspc_jax")
# Slurm's own defaults may be one core and a gigabyte. It refuses two ways of asking for either.
_UNLESS_ASKED = {("-c", "--cpus-per"): "--cpus-per-task=4", ("--mem",): "--mem=24G"}

_log = logging.getLogger(__name__)


class Slot(NamedTuple):
    gpu: str | None = None
    cores: Sequence[int] = ()
    trials_on_gpu: int = 1

    def environment(self) -> dict[str, str]:
        if self.gpu is None:
            return {}
        return {"CUDA_VISIBLE_DEVICES": self.gpu} | share_of_memory(self.trials_on_gpu)

    def __str__(self) -> str:
        return f"cores {self.cores or 'all'}" if self.gpu is None else f"GPU {self.gpu}"


def find_slots(count: int | None) -> list[Slot]:
    """`count` shares of the GPUs, by default one each; without GPUs, of the cores."""
    gpus = visible_gpus()
    if gpus and jax_can_use_gpus():
        taken = [gpus[slot % len(gpus)] for slot in range(max(count or len(gpus), 1))]
        return [Slot(gpu, trials_on_gpu=taken.count(gpu)) for gpu in taken]
    if gpus:
        _log.warning(UNUSED_GPU)
    cores = sorted(os.sched_getaffinity(0)) if shutil.which("taskset") else []
    count = max(count or 1, 1)
    return [Slot(cores=cores[slot::count]) for slot in range(count)]


def run_trials(trials: Sequence[Trial], slots: Sequence[Slot]) -> None:
    """A SIGTERM is passed on to the running trials, and no other starts."""
    free: queue.Queue[Slot] = queue.Queue()
    for slot in slots:
        free.put(slot)

    def run(trial: Trial) -> None:
        slot = free.get()
        try:
            if not terminated.is_set():
                _run(trial, slot, terminated)
        finally:
            free.put(slot)

    pool = concurrent.futures.ThreadPoolExecutor(len(slots))
    with catching_sigterm() as terminated:
        try:
            list(pool.map(run, [trial for trial in trials if trial.figures() is None]))
        finally:
            pool.shutdown(cancel_futures=True)


def _run(trial: Trial, slot: Slot, terminated: threading.Event) -> None:
    pinned = ["taskset", "-c", ",".join(map(str, slot.cores))] if slot.cores else []
    trial.workdir.mkdir(parents=True, exist_ok=True)
    _log.info("Starting %s on %s.", trial.workdir.name, slot)
    with (trial.workdir / "log.txt").open("a") as log:
        command = [*pinned, *_CSPC, "train", *trial.flags()]
        process = subprocess.Popen(
            command, stdout=log, stderr=log, env=os.environ | slot.environment()
        )
    while process.poll() is None:
        if terminated.wait(0.1):
            process.terminate()
            process.wait()
            _log.info("Stopped %s. The same command resumes.", trial.workdir.name)
            return
    if process.returncode:
        _log.warning("%s failed; see %s.", trial.workdir.name, log.name)


def submit_array(
    trials: Sequence[Trial], workdir: Path, flags: Sequence[str], sbatch_options: str
) -> None:
    """One Slurm task for each unfinished trial. `flags` make the same sweep on a node."""
    waiting = [str(index) for index, trial in enumerate(trials) if trial.figures() is None]
    if not waiting:
        return
    if not shutil.which("sbatch"):
        raise CspcError("There is no sbatch here. Run this on a Slurm login node, or drop --slurm.")
    workdir.mkdir(parents=True, exist_ok=True)
    sweep = shlex.join([*_CSPC, "sweep", *flags])
    options = shlex.split(sbatch_options)
    defaults = [
        default
        for flags, default in _UNLESS_ASKED.items()
        if not any(option.startswith(flags) for option in options)
    ]
    command = [
        "sbatch",
        f"--array={','.join(waiting)}",
        f"--output={workdir / 'slurm-%a.txt'}",
        *defaults,
        *options,
        f'--wrap=exec {sweep} --trial="$SLURM_ARRAY_TASK_ID"',
    ]
    if subprocess.call(command, stdout=sys.stderr):
        raise CspcError("sbatch did not succeed; see its message above.")


def become_trial(trial: Trial) -> NoReturn:
    """One task of that array. It replaces this process, so that Slurm's SIGTERM reaches it."""
    os.execv(sys.executable, [*_CSPC, "train", *trial.flags()])
