"""A run's checkpoints, and the record of what they belong to."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import jax
import numpy as np
import orbax.checkpoint as ocp

from cspc_jax.devices.hosts import from_first_host, is_first_host
from cspc_jax.errors import CspcError, first_line
from cspc_jax.storage import read_manifest, refusing_damage, write_json
from cspc_jax.training.results import FORMAT_VERSION, MANIFEST, RESULTS
from cspc_jax.training.trainer import Trainer


def claim_workdir(workdir: Path, identity: Mapping[str, Any], config: Mapping[str, Any]) -> None:
    """Refuse to resume what another model or dataset began. Record this run's otherwise."""
    if last_step(workdir) or (workdir / "model").exists() or (workdir / RESULTS).exists():
        before = read_manifest(workdir / MANIFEST, "run", FORMAT_VERSION)["identity"]
        changes = [
            f"{key} was {before[key]!r:.80} and is now {value!r:.80}"
            for key, value in identity.items()
            if before.get(key, value) != value
        ]
        if changes:
            raise CspcError(
                f"{workdir} holds a different run: {'; '.join(changes)}. "
                "Undo the change to resume it, or choose another --workdir."
            )
    if is_first_host():
        manifest = {"format_version": FORMAT_VERSION, "config": config, "identity": identity}
        write_json(workdir / MANIFEST, manifest)


def last_step(workdir: Path) -> int:
    """Of the newest whole checkpoint, or 0."""
    names = [path.name for path in workdir.glob("checkpoints/*")]
    return max((int(name) for name in names if name.isdigit()), default=0)


class Checkpoints:
    """Whole arrays by name, so that a run resumes on any number of devices.

    Every host makes the same calls, and only the first touches the disk.
    """

    def __init__(self, workdir: Path):
        self._folder, self._manager = (workdir / "checkpoints").absolute(), None
        if is_first_host():
            self._folder.mkdir(parents=True, exist_ok=True)
            options = ocp.CheckpointManagerOptions(
                max_to_keep=2,
                cleanup_tmp_directories=True,
                create=False,
                multiprocessing_options=ocp.options.MultiprocessingOptions(active_processes={0}),
            )
            self._manager = ocp.CheckpointManager(self._folder, options=options)

    def restore(self, trainer: Trainer) -> int:
        """Load the newest checkpoint, if there is one, and return its step."""
        step = int(from_first_host(last_step(self._folder.parent)))
        if not step:
            return 0
        arrays = {name: np.zeros(x.shape, x.dtype) for name, x in _by_name(trainer.shapes).items()}
        if self._manager:
            with refusing_damage(self._folder / str(step), "checkpoint"):
                stored = self._manager.restore(step, args=ocp.args.StandardRestore(arrays))
            arrays = {name: stored[name] for name in arrays}
        trainer.restore(jax.tree.unflatten(jax.tree.structure(trainer.shapes), arrays.values()))
        return step

    def save(self, trainer: Trainer, step: int) -> None:
        """Copy the state now; write it while training goes on."""
        arrays = _by_name(trainer.state())
        if self._manager:
            with self._reporting_faults():
                self._manager.save(step, args=ocp.args.StandardSave(arrays), force=True)

    def close(self) -> None:
        if self._manager:
            with self._reporting_faults():
                self._manager.close()

    @contextlib.contextmanager
    def _reporting_faults(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:  # TensorStore reports a full disk as a ValueError.
            raise CspcError(
                f"Could not write a checkpoint in {self._folder} ({first_line(error)}). "
                "Free some disk space, and run the same command again."
            ) from error


def _by_name(state: Any) -> dict[str, Any]:
    return {
        jax.tree_util.keystr(path, simple=True, separator="-"): leaf
        for path, leaf in jax.tree.leaves_with_path(state)
    }
