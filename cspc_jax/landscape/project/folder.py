"""A project's folder. Many commands may read it, and one at a time may change it."""

import contextlib
import dataclasses
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from cspc_jax.errors import CspcError
from cspc_jax.landscape.labels.columns import USUAL_COLUMNS
from cspc_jax.landscape.project.learner import CODE_TITLES, ENCODER, KIND, Learner, Settings
from cspc_jax.landscape.project.options import IntakeOptions
from cspc_jax.landscape.project.project import Project
from cspc_jax.landscape.project.store import project_of, read_records, write_changes
from cspc_jax.landscape.project.stored_model import STATE, StoredModel
from cspc_jax.landscape.project.upgrade import LABELLED, upgrade, upgrade_model
from cspc_jax.storage.atomic import check_writable, exclusive, last_good
from cspc_jax.storage.manifests import read_manifest, refusing_damage, write_json
from cspc_jax.storage.outputs import Output

FORMAT_VERSION = 3
MANIFEST, STORE = "landscape.json", "project.sqlite"
_AS_IT_IS = IntakeOptions()


class Folder:
    def __init__(self, path: Path, manifest: dict[str, Any], options: IntakeOptions):
        self.path, self.is_new = path, not manifest
        records = read_records(path / STORE)
        self._is_current = "label_columns" in records["project"]
        self.project = project_of(records) if self._is_current else upgrade(path, manifest, records)
        self.learner = Learner(path, Settings.of(manifest), options)

    @classmethod
    def open(cls, path: Path, options: IntakeOptions = _AS_IT_IS) -> "Folder":
        path = last_good(path)
        manifest = read_manifest(path / MANIFEST, KIND, FORMAT_VERSION)
        with refusing_damage(path, KIND):
            return cls(path, manifest, options)

    @classmethod
    @contextlib.contextmanager
    def editing(
        cls, output: Output, options: IntakeOptions = _AS_IT_IS, must_exist: bool = False
    ) -> Iterator["Folder"]:
        """The project there, or a new one. Nothing of it is written before `save`."""
        path = output.path
        if last_good(path) != path:
            last_good(path).rename(path)
        if must_exist:
            read_manifest(path / MANIFEST, KIND, FORMAT_VERSION)
        _check_target(output)
        existed = path.exists()
        try:
            with exclusive(path):
                is_project = (path / MANIFEST).exists()
                yield cls.open(path, options) if is_project else cls(path, {}, options)
        finally:
            if not existed and {file.name for file in path.glob("*")} <= {".lock"}:
                shutil.rmtree(path, ignore_errors=True)

    def save(self, project: Project) -> None:
        """In an order that leaves a project, with all its labels, wherever it is cut off."""
        with refusing_damage(self.path, KIND):
            self.learner.prepare(project)
        if self.is_new:
            self._write_manifest()
        self.save_records(project)
        self._upgrade_model()
        self.learner.save()
        self._write_manifest()
        self.is_new = False

    def save_records(self, project: Project) -> None:
        """Its rows and labels alone. If that fails, the project stays as it was."""
        write_changes(self.path / STORE, self.project if self._is_current else None, project)
        self.project, self._is_current = project, True

    def _upgrade_model(self) -> None:
        """An edited file of labelled rows is the user's, and stays."""
        if not (self.path / LABELLED).exists():
            return
        if stored := upgrade_model(self.path, self.project, self.learner.settings.method):
            stored.save(self.path)
            (self.path / LABELLED).unlink()
        elif not StoredModel.load(self.path):
            (self.path / STATE).unlink(missing_ok=True)

    def _write_manifest(self) -> None:
        settings = dataclasses.asdict(self.learner.settings)
        write_json(self.path / MANIFEST, {"format_version": FORMAT_VERSION, **settings})


def possible_label_columns(path: Path | None, chosen: Sequence[str]) -> list[str]:
    """For the reader, which would take categories that are named by codes for a patent's codes."""
    stored = {}
    if path and ((path := last_good(path)) / MANIFEST).exists():
        stored = read_manifest(path / MANIFEST, KIND, FORMAT_VERSION)  # Formats 1 and 2 have them.
        with refusing_damage(path, KIND):
            stored |= read_records(path / STORE, "project")["project"]
    return [*(chosen or USUAL_COLUMNS), *stored.get("label_columns", ())]


def _check_target(output: Output) -> None:
    path = output.path
    if (path / MANIFEST).exists():
        return check_writable(path)
    output.check_folder()
    if taken := [x for x in (STORE, ENCODER, CODE_TITLES, LABELLED) if (path / x).exists()]:
        raise CspcError(f"{path} holds {taken[0]}, and no {MANIFEST}. Choose another --out.")
