"""A run's checkpoints, and the record of what they belong to."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import jax
import orbax.checkpoint as ocp

from cspc_jax.errors import CspcError, first_line
from cspc_jax.storage import read_manifest, refusing_damage, write_json
from cspc_jax.training.results import MANIFEST, RESULTS
from cspc_jax.training.trainer import Trainer, replicate, to_host

FORMAT_VERSION = 1


def claim_workdir(workdir: Path, identity: Mapping[str, Any], config: Mapping[str, Any]) -> None:
    """Refuse to resume what another model or dataset began. Record this run's otherwise."""
    has_checkpoint = any(path.name.isdigit() for path in workdir.glob("checkpoints/*"))
    if has_checkpoint or (workdir / "model").exists() or (workdir / RESULTS).exists():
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
    if jax.process_index() == 0:
        manifest = {"format_version": FORMAT_VERSION, "config": config, "identity": identity}
        write_json(workdir / MANIFEST, manifest)


class Checkpoints:
    """Plain host arrays by name, so that a run resumes on any number of devices."""

    def __init__(self, workdir: Path):
        self._folder = (workdir / "checkpoints").absolute()
        options = ocp.CheckpointManagerOptions(max_to_keep=2, cleanup_tmp_directories=True)
        self._manager = ocp.CheckpointManager(self._folder, options=options)

    def restore(self, trainer: Trainer) -> int:
        """Load the newest checkpoint, if there is one, and return its step."""
        step = self._manager.latest_step()
        if step is None:
            return 0
        with refusing_damage(self._folder / str(step), "checkpoint"):
            like = _by_name(to_host(trainer.state))
            stored = self._manager.restore(step, args=ocp.args.StandardRestore(like))
        leaves = [stored[name] for name in like]
        trainer.state = replicate(jax.tree.unflatten(jax.tree.structure(trainer.state), leaves))
        return step

    def save(self, trainer: Trainer, step: int) -> None:
        """Copy the state now; write it while training goes on."""
        arrays = _by_name(to_host(trainer.state))
        with self._reporting_faults():
            self._manager.save(step, args=ocp.args.StandardSave(arrays), force=True)

    def close(self) -> None:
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
