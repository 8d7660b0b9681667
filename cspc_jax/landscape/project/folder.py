"""A project's folder. Many commands may read it, and one at a time may change it."""

import contextlib
import copy
import dataclasses
import heapq
import logging
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from cspc_jax.errors import CspcError
from cspc_jax.files.entries import Entry
from cspc_jax.landscape.categories import Category, Label
from cspc_jax.landscape.corpus import Labelled
from cspc_jax.landscape.label_columns import USUAL_COLUMNS, LabelColumns
from cspc_jax.landscape.methods.base import Scores
from cspc_jax.landscape.metrics import Assignments
from cspc_jax.landscape.project.catalogue import Catalogue
from cspc_jax.landscape.project.history import Event, History
from cspc_jax.landscape.project.learner import CODE_TITLES, ENCODER, Choices, Learner, Settings
from cspc_jax.landscape.project.store import Store
from cspc_jax.landscape.sorter import LABELLED, STATE, Sorter, is_untouched, read_labelled
from cspc_jax.outputs import Output
from cspc_jax.patents.record import Patent
from cspc_jax.storage import (
    check_writable,
    exclusive,
    last_good,
    read_manifest,
    refusing_damage,
    write_json,
)

FORMAT_VERSION = 2
MANIFEST, STORE = "landscape.json", "project.sqlite"
_KIND = "landscape project"
_AS_IT_IS = Choices()
_MOST_UNLABELLED = 500  # That a method is shown.

_log = logging.getLogger(__name__)


class Project:
    def __init__(self, folder: Path, manifest: dict, choices: Choices):
        self.folder, self.is_new = folder, not manifest
        self.store = Store(folder / STORE)
        self.catalogue, self.history = Catalogue(self.store), History(self.store)
        self.columns = LabelColumns(manifest.get("label_columns", USUAL_COLUMNS[:1]))
        patents = self.catalogue.patents
        self.learner = Learner(folder, Settings.of(manifest), choices, lambda: [*patents.values()])
        self._sorter: Sorter | None = None
        if manifest and not self.store.path.exists() and (folder / LABELLED).exists():
            self._adopt_labelled_rows(manifest)

    @classmethod
    def load(cls, folder: Path, choices: Choices = _AS_IT_IS) -> "Project":
        folder = last_good(folder)
        manifest = read_manifest(folder / MANIFEST, _KIND, FORMAT_VERSION)
        with refusing_damage(folder, _KIND):
            return cls(folder, manifest, choices)

    @classmethod
    @contextlib.contextmanager
    def editing(
        cls, output: Output, choices: Choices = _AS_IT_IS, must_exist: bool = False
    ) -> Iterator["Project"]:
        """The project there, or a new one. Nothing of it is written before `save`."""
        folder = output.path
        if last_good(folder) != folder:
            last_good(folder).rename(folder)
        if must_exist:
            read_manifest(folder / MANIFEST, _KIND, FORMAT_VERSION)
        check_target(output)
        existed = folder.exists()
        try:
            with exclusive(folder):
                is_project = (folder / MANIFEST).exists()
                yield cls.load(folder, choices) if is_project else cls(folder, {}, choices)
        finally:
            if not existed and {path.name for path in folder.glob("*")} <= {".lock"}:
                shutil.rmtree(folder, ignore_errors=True)

    def _adopt_labelled_rows(self, manifest: dict) -> None:
        """They are all that version 1 kept."""
        rows, _ = read_labelled((self.folder / LABELLED).read_bytes())
        if len(rows) < manifest["rows"]:
            raise ValueError(f"{LABELLED} lacks rows")
        entries = [Entry(LABELLED, patent, fields={"family": family}) for patent, _, family in rows]
        keys, labels = self.catalogue.keys_of(entries), dict[str, Label]()
        self.catalogue.add(entries, keys, is_export=False)
        for key, (_, label, _) in zip(keys, rows, strict=True):
            labels[key] = labels.get(key, label) | label
        columns = self.columns.names
        self.history.keep(
            [
                Category(name, column=name, is_marked=True) if name in columns else Category(name)
                for name in manifest["categories"]
            ]
        )
        self.house_categories()
        self.history.record(Event(key, label, LABELLED) for key, label in labels.items())

    def house_categories(self) -> None:
        """Give every category a column in sheets."""
        self.columns, categories = self.columns.housing(self.history.known)
        self.history.keep(categories)

    def frozen(self) -> "Project":
        """A copy to learn from in another thread, while this one takes more labels."""
        other = copy.copy(self)
        other.history = copy.copy(self.history)
        other.history.events, other.history.latest = self.history.events[:], {**self.history.latest}
        return other

    @property
    def rows(self) -> Labelled:
        return self.rows_of(self.history.labels())

    def rows_of(self, labels: Mapping[str, Label]) -> Labelled:
        patents, family = self.catalogue.patents, self.catalogue.family
        rows = [(patents[key], labels[key], family(key)) for key in patents if key in labels]
        # Keys are hashes, so the smallest are a random sample that stays the same between rounds.
        others = heapq.nsmallest(_MOST_UNLABELLED, patents.keys() - labels.keys())
        return Labelled.from_labels(rows, [patents[key] for key in others])

    def sorter(self) -> Sorter | None:
        """A model of the labels as they stand, if there is anything to learn from them."""
        if not (rows := self.rows).can_be_learned:
            return None
        if not self._sorter and not self.learner.is_changed:
            with refusing_damage(self.folder, _KIND):
                self._sorter = Sorter.load(self.folder, self.learner.method)
        if self._sorter and self._sorter.has_learned(rows):
            return self._sorter
        if self._sorter and self.learner.settings.fine_tune:
            _log.warning("Warning: labels have changed. Only `train` fine-tunes on them again.")
        else:
            self._sorter = Sorter.train(self.learner.method, rows)
        return self._sorter

    def needed_sorter(self) -> Sorter:
        if not (sorter := self.sorter()):
            raise CspcError(
                f"The project in {self.folder} has nothing to learn from yet. Label relevant and "
                "other patents with `cspc landscape label` or `next`."
            )
        return sorter

    def predict(self, patents: Sequence[Patent]) -> tuple[Scores, Assignments]:
        return self.needed_sorter().predict(patents)

    def train(self) -> Sorter:
        self._sorter = Sorter.train(self.learner.method, self.rows)
        self._sorter.save(self.folder)
        self.learner.save_vectors()
        return self._sorter

    def save(self) -> None:
        """In an order that leaves a project, with all its labels, wherever it is cut off."""
        with refusing_damage(self.folder, _KIND):
            self.learner.prepare()
        if self.is_new:
            self._write_manifest()
        self.store.commit()
        if self.learner.is_changed:
            (self.folder / STATE).unlink(missing_ok=True)
        self.learner.save()
        self._write_manifest()
        self.is_new = False

    def _write_manifest(self) -> None:
        rows = self.rows
        manifest = {"format_version": FORMAT_VERSION, **dataclasses.asdict(self.learner.settings)}
        manifest |= {"categories": rows.categories, "rows": len(rows)}
        write_json(self.folder / MANIFEST, manifest | {"label_columns": list(self.columns.names)})


def check_target(output: Output) -> None:
    folder = output.path
    if not (folder / MANIFEST).exists():
        output.check_folder()
        if taken := [name for name in (STORE, ENCODER, CODE_TITLES) if (folder / name).exists()]:
            raise CspcError(f"{folder} holds {taken[0]}, and no {MANIFEST}. Choose another --out.")
        return
    check_writable(folder)
    labelled = dataclasses.replace(output / LABELLED, inputs=())
    is_read = any(path.resolve() == labelled.path.resolve() for path in output.inputs)
    with refusing_damage(folder, _KIND):
        if not (is_read or is_untouched(folder)):
            labelled.check_file()
