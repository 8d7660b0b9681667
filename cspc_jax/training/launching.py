"""A sweep's trials, each in its own process on its own device, here or under Slurm."""

import concurrent.futures
import logging
import os
import queue
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cspc_jax.errors import CspcError
from cspc_jax.training.sweep import Trial

_log = logging.getLogger(__name__)


class Slot(NamedTuple):
    gpu: str | None
    cores: Sequence[int]


def find_slots(count: int | None) -> list[Slot]:
    """One per GPU; without GPUs, `count` shares of the cores."""
    gpus = [
        gpu
        for gpu in os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")
        if gpu not in ("", "-1")
    ]
    if "CUDA_VISIBLE_DEVICES" not in os.environ and shutil.which("nvidia-smi"):
        listed = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True).stdout
        gpus = re.findall(r"^GPU (\d+):", listed, re.MULTILINE)
    if gpus:
        return [Slot(gpu, []) for gpu in gpus[:count]]
    cores = sorted(os.sched_getaffinity(0)) if shutil.which("taskset") else []
    count = max(count or 1, 1)
    return [Slot(None, cores[slot::count]) for slot in range(count)]


def run_trials(trials: Sequence[Trial], slots: Sequence[Slot]) -> None:
    free: queue.Queue[Slot] = queue.Queue()
    for slot in slots:
        free.put(slot)

    def run(trial: Trial) -> None:
        slot = free.get()
        try:
            _run(trial, slot)
        finally:
            free.put(slot)

    pool = concurrent.futures.ThreadPoolExecutor(len(slots))
    try:
        list(pool.map(run, [trial for trial in trials if trial.figures() is None]))
    finally:
        pool.shutdown(cancel_futures=True)


def _run(trial: Trial, slot: Slot) -> None:
    pinned = ["taskset", "-c", ",".join(map(str, slot.cores))] if slot.cores else []
    visible = {} if slot.gpu is None else {"CUDA_VISIBLE_DEVICES": slot.gpu}
    trial.workdir.mkdir(parents=True, exist_ok=True)
    _log.info(
        "Starting %s on %s.",
        trial.workdir.name,
        f"GPU {slot.gpu}" if visible else f"cores {slot.cores or 'all'}",
    )
    with (trial.workdir / "log.txt").open("a") as log:
        command = [*pinned, sys.executable, "-m", "cspc_jax", "train", *trial.flags()]
        failed = subprocess.call(command, stdout=log, stderr=log, env=os.environ | visible)
    if failed:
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
    sweep = shlex.join([sys.executable, "-m", "cspc_jax", "sweep", *flags])
    command = [
        "sbatch",
        f"--array={','.join(waiting)}",
        f"--output={workdir / 'slurm-%a.txt'}",
        *shlex.split(sbatch_options),
        f'--wrap=exec {sweep} --trial="$SLURM_ARRAY_TASK_ID"',
    ]
    if subprocess.call(command, stdout=sys.stderr):
        raise CspcError("sbatch did not succeed; see its message above.")
