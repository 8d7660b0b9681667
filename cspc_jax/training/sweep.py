"""A grid of runs, each in its own process on its own device, summed up in one table."""

import concurrent.futures
import itertools
import logging
import os
import queue
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cspc_jax.errors import CspcError
from cspc_jax.evaluation.tables import NAMES, markdown_table, mean_and_spread
from cspc_jax.training.results import finished_figures
from cspc_jax.training.settings import call_in_file, find_config, load_config

_SHOWN = ("p_at_1", "primary_in_top_3", "micro_f1", "macro_f1", "top1_macro_f1", "top5_macro_f1")

_log = logging.getLogger(__name__)


class Trial(NamedTuple):
    name: str
    config: str
    overrides: dict[str, Any]
    workdir: Path

    def figures(self) -> dict[str, Any] | None:
        return finished_figures(self.workdir, load_config(self.config, self.overrides))

    def flags(self) -> list[str]:
        keys = [f"--config.{key}={value}" for key, value in self.overrides.items()]
        return [f"--config={self.config}", f"--workdir={self.workdir}", *keys]


class Slot(NamedTuple):
    gpu: str | None
    cores: Sequence[int]


def load_trials(name: str, workdir: Path, overrides: Mapping[str, str]) -> list[Trial]:
    """Every variant at every point of the grid with every seed. See docs/training.md."""
    sweep = call_in_file(find_config(name, "sweeps"), "get_sweep") or {}
    if "config" not in sweep or sweep.keys() - {"config", "variants", "grid", "seeds"}:
        raise CspcError(
            f"{name}: get_sweep() must give config, and may give variants, grid, seeds."
        )
    grid, trials = sweep.get("grid", {}), []
    for variant, changes in sweep.get("variants", {"": {}}).items():
        for values in itertools.product(*grid.values()):
            point = dict(zip(grid, values, strict=True))
            label = ", ".join(filter(None, [variant, *(f"{k}={v}" for k, v in point.items())]))
            for seed in sweep.get("seeds", [0]):
                keys = {**overrides, **changes, **point, "train.seed": seed}
                folder = re.sub(r"[^\w.=+]+", "-", f"{label} seed={seed}").strip("-.")
                trial = Trial(label, keys.pop("config", sweep["config"]), keys, workdir / folder)
                load_config(trial.config, trial.overrides)  # A mistyped key stops all, at once.
                trials.append(trial)
    if len({trial.workdir for trial in trials}) < len(trials):
        raise CspcError(f"{name}: two trials would share a folder. Give them distinct names.")
    return trials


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


def results_table(trials: Sequence[Trial], split: str) -> str:
    rows = []
    for name, alike in itertools.groupby(trials, lambda trial: trial.name):
        results = [(trial.figures() or {}).get(split) for trial in alike]
        done = [figures for figures in results if figures]
        cells = [mean_and_spread([figures[key] for figures in done]) for key in _SHOWN]
        rows.append([name, f"{len(done)} of {len(results)}", *cells])
    return markdown_table([split.capitalize(), "Seeds", *(NAMES[key] for key in _SHOWN)], rows)
