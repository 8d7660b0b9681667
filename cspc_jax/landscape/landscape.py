"""`Landscape`: a method for each command. docs/python.md describes them."""

import contextlib
import dataclasses
import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cspc_jax.errors import CspcError
from cspc_jax.files.entries import Entry, ReadOptions
from cspc_jax.files.objects import Patents, entries_from, frame_of
from cspc_jax.files.sheets import check_fit, sheet_kind
from cspc_jax.landscape.active_learning.audit import AUDIT_SIZE, audit_metrics, draw_audit
from cspc_jax.landscape.active_learning.cold_start import Topic, topics_of
from cspc_jax.landscape.active_learning.stopping import progress_of
from cspc_jax.landscape.active_learning.strategies import LIKELY, USEFUL, next_keys
from cspc_jax.landscape.evaluation.quality import training_summary
from cspc_jax.landscape.labels.columns import LabelColumns
from cspc_jax.landscape.project.examples import with_categories, with_examples
from cspc_jax.landscape.project.folder import MANIFEST, Folder, possible_label_columns
from cspc_jax.landscape.project.intake import Intake, take_in
from cspc_jax.landscape.project.options import IntakeOptions
from cspc_jax.landscape.project.project import Project
from cspc_jax.landscape.project.result_columns import REASON
from cspc_jax.landscape.project.sheet_merge import FileKind
from cspc_jax.landscape.project.view import View, view_of_files, view_of_project
from cspc_jax.landscape.report.content import write_report
from cspc_jax.landscape.session import Session
from cspc_jax.landscape.spreadsheets.news import news_of
from cspc_jax.landscape.spreadsheets.results import (
    Results,
    answers,
    master_results,
    results,
    stamp_of,
)
from cspc_jax.landscape.spreadsheets.writing import form, form_cells, master_sheet, sorted_sheet
from cspc_jax.rendering.report.writing import ReportFiles
from cspc_jax.storage.atomic import last_good
from cspc_jax.storage.outputs import Output
from cspc_jax.storage.paths import user_path

PathLike = str | os.PathLike[str]

_log = logging.getLogger(__name__)


class Landscape:
    """A project's folder. `options` are the fields of `IntakeOptions`."""

    def __init__(self, folder: PathLike):
        self.folder = user_path(folder)

    def start(self, patents: Patents, **options: Any) -> list[Topic]:
        """Begin a project without labels, and return the topics of its patents."""
        if (last_good(self.folder) / MANIFEST).exists():
            raise CspcError(
                f"{self.folder} is a project already. Choose another --out, or `add` to that one."
            )
        with self._taking_in(patents, IntakeOptions(**options)) as (folder, intake):
            folder.save(intake.project)
            folder.learner.embed_all(intake.project)
            return topics_of(intake.project, folder.learner.resources)

    @contextlib.contextmanager
    def label(self, patents: Patents = None, **options: Any) -> Iterator[Session]:
        """Hold the project for the labelling page."""
        with self._taking_in(patents, IntakeOptions(**options)) as (folder, intake):
            folder.save(intake.project)
            folder.learner.embed_all(intake.project)
            with contextlib.closing(Session(folder)) as session:
                yield session

    def train(
        self, patents: Patents = None, *, needs_labels: bool = False, **options: Any
    ) -> "Landscape":
        """Take in patents and their labels, and learn from all labels once they differ.

        With `needs_labels`, a new project that has nothing to learn from is refused.
        """
        wanted = IntakeOptions(**options)
        with self._taking_in(patents, wanted, needs_labels=needs_labels) as (folder, intake):
            labelled = intake.project.labelled
            if labelled.can_be_learned or (folder.is_new and needs_labels):
                labelled.check()
            folder.save(intake.project)
            if labelled.can_be_learned:
                folder.learner.train(intake.project)
        return self

    def quality(self) -> str:
        """Each category's, by cross-validation."""
        folder = Folder.open(self.folder)
        if model := folder.learner.model(folder.project):
            return training_summary(model)
        count = len(folder.project.labelled)
        return f"Kept {count} label(s). They don't differ yet, so go on with `next`."

    def add(self, patents: Patents, out: PathLike | None = None, **options: Any) -> str:
        """Add a later export, and say what is new. Those rows are written to `out`."""
        wanted = IntakeOptions(**options)
        with self._taking_in(patents, wanted, FileKind.LATER_EXPORT) as (folder, intake):
            output = out and _sheet_at(out, wanted.overwrite, [x.entry for x in intake.lines])
            project, model = intake.project, folder.learner.model(intake.project)
            notes, summary = news_of(folder.project, intake, model)
            if output and notes:  # First, since the same export is no news a second time.
                ours = master_results(project, model, [*notes], notes)
                _write(output, form(project, [*notes], ours, sheet_kind(output.path)), len(ours))
            folder.save(project)
            folder.learner.save_vectors()
        return summary

    def remove(self, arrival: int | str, *, overwrite: bool = False) -> str:
        """Take out a file's rows and its changes, by its name or its number in `status`."""
        with Folder.editing(Output(self.folder), must_exist=True) as folder:
            before = folder.project
            project = before.without(id := before.arrival_named(str(arrival)))
            rows = [row for key, row in before.table.rows.items() if key not in project.table.rows]
            since = _worked_on_since(before, id) - project.table.rows.keys()
            if not project.patents:
                raise CspcError("That would leave no patent. Delete the project's folder instead.")
            if since and not overwrite:
                raise CspcError(
                    f"{len(since)} of its rows have been labelled or edited since. Give "
                    "--overwrite to take them out all the same."
                )
            folder.save(project)
            folder.learner.forget(row.outline for row in rows)
        if before.workbook and not project.workbook:
            _log.warning(
                "The project's workbook held those rows. Delete them in yours, and `train` on it."
            )
        return f"Took out {before.arrivals[id]}, with {len(rows)} row(s)."

    def next(
        self,
        count: int = 20,
        *,
        strategy: str = USEFUL,
        patents: Patents = None,
        columns: Mapping[str, str] | None = None,
        out: PathLike | None = None,
        overwrite: bool = False,
        as_frame: bool = False,
    ) -> Any:
        """Rows with empty label columns. Fill them in, and give them to `train`."""
        if strategy not in (USEFUL, LIKELY) or count < 1:
            raise CspcError(f"--count must be at least 1, and --strategy {USEFUL} or {LIKELY}.")
        entries = self._entries(patents, columns)
        output = _sheet_at(out, overwrite, entries) if out else None
        folder, view = self._viewing(entries, columns)
        project = view.project
        own = (key for key in project.table.patents_of(view.keys) if key not in project.labels)
        waiting = {key: project.patents[key] for key in own}
        if output and not waiting:
            raise CspcError("There is no row to choose: all are labelled.")
        keys = next_keys(folder.project, folder.learner, waiting, count, strategy)
        ours = answers(project, folder.learner.model(folder.project) if output else None, keys)
        return _form(project, keys, ours, output, as_frame)

    def audit(
        self,
        count: int = AUDIT_SIZE,
        *,
        replace_audit: bool = False,
        out: PathLike | None = None,
        overwrite: bool = False,
        as_frame: bool = False,
    ) -> Any:
        """A random sample to label, without the model's answers. `status` then measures those."""
        output = _sheet_at(out, overwrite) if out else None
        with Folder.editing(Output(self.folder), must_exist=True) as folder:
            project = folder.project
            if (last := audit_metrics(project)) and last["read"] and not replace_audit:
                raise CspcError(
                    "A new audit replaces the last one's metrics. Give --replace-audit for that."
                )
            audit = draw_audit(project, folder.learner.needed_model(project), count)
            # First, so that the last audit stays if the sheet can't be written.
            rows = _form(project, audit["sample"], [{} for _ in audit["sample"]], output, as_frame)
            folder.save(dataclasses.replace(project, audit=audit))
        return rows

    def export(self, out: PathLike, *, overwrite: bool = False) -> None:
        """The master sheet: every row, with its label and the model's answer."""
        output, folder = _sheet_at(out, overwrite), Folder.open(self.folder)
        project = folder.project
        ours = master_results(project, folder.learner.model(project), [*project.table.rows])
        _write(output, master_sheet(project, ours, sheet_kind(output.path)), len(ours))

    def predict(
        self,
        patents: Patents = None,
        *,
        columns: Mapping[str, str] | None = None,
        out: PathLike | None = None,
        overwrite: bool = False,
        as_frame: bool = False,
    ) -> Any:
        """For each row, or for all the project's: its id, and our columns of a sorted sheet."""
        entries = self._entries(patents, columns)
        output = _sheet_at(out, overwrite, entries) if out else None
        folder, view = self._viewing(entries, columns)
        if output:
            check_fit(view.entries, sheet_kind(output.path))
        model = folder.learner.needed_model(folder.project)
        ours = results(view.project, model, view.keys)
        for entry, cells in zip(view.entries, ours, strict=True):
            if entry.reason and REASON in cells:
                cells[REASON] = str(entry.reason)
        if output:
            sheet = sorted_sheet(view.project, view.entries, ours, sheet_kind(output.path))
            _write(output, sheet, len(ours))
        ids = (entry.patent.id if entry.patent else entry.id for entry in view.entries)
        rows = [{"id": id} | cells for id, cells in zip(ids, ours, strict=True)]
        if not as_frame:
            return rows
        [blank] = results(view.project, model, [""])  # A frame of no patents has headings too.
        return frame_of(rows, patents, None if rows else ["id", *blank])

    def status(self) -> dict[str, Any]:
        """As `cspc landscape status --json` prints it."""
        folder = Folder.open(self.folder)
        return progress_of(folder.project, folder.learner)

    def report(
        self,
        path: PathLike,
        *,
        patents: Patents = None,
        columns: Mapping[str, str] | None = None,
        title: str = "Patent landscape",
        quality: bool = True,
        tables: PathLike | None = None,
        applicants: PathLike | None = None,
        doubts: PathLike | None = None,
        overwrite: bool = False,
    ) -> None:
        """`tables` and `doubts` are written too. `applicants` is a sheet of corrected joins."""
        entries = self._entries(patents, columns)
        inputs = _output(path, overwrite, entries).inputs
        files = ReportFiles(path, inputs, overwrite, tables, applicants, doubts)
        folder, view = self._viewing(entries, columns)
        model = folder.learner.needed_model(folder.project)
        method = folder.learner.settings.method if quality else None
        write_report(files, folder.project, view, model, columns or {}, title, method)

    @contextlib.contextmanager
    def _taking_in(
        self,
        patents: Patents,
        options: IntakeOptions,
        kind: FileKind = FileKind.SHEET,
        needs_labels: bool = False,
    ) -> Iterator[tuple[Folder, Intake]]:
        """Nothing is saved yet."""
        entries = self._entries(patents, options.columns, options.label_columns) or []
        output = _output(self.folder, options.overwrite, entries)
        with Folder.editing(output, options, must_exist=kind is FileKind.LATER_EXPORT) as folder:
            before = folder.project
            if not (before.patents or any(entry.patent for entry in entries)):
                reason = f" ({entries[0].reason})" if entries else ""
                raise CspcError(f"{self.folder} is no project yet. Give a file of patents{reason}.")
            if folder.is_new and needs_labels:
                LabelColumns.find(entries, options.label_columns)
            project = with_categories(before, options.categories)
            if options.columns and not entries:
                project = project.reading(ReadOptions(options.columns).columns)
            intake = take_in(project, entries, options, self.folder, kind=kind)
            project = with_examples(intake.project, options.examples, self.folder)
            if before.patents:
                _say_what_changed(before, intake)
            intake.warn()
            yield folder, intake._replace(project=project)

    def _viewing(
        self, entries: Sequence[Entry] | None, columns: Mapping[str, str] | None
    ) -> tuple[Folder, View]:
        folder = Folder.open(self.folder)
        if entries is None:
            return folder, view_of_project(folder.project, ReadOptions(columns or {}).columns)
        return folder, view_of_files(folder.project, entries, self.folder)

    def _entries(
        self, patents: Patents, columns: Mapping[str, str] | None, chosen: Sequence[str] = ()
    ) -> list[Entry] | None:
        if patents is None:
            return None
        return list(entries_from(patents, columns, possible_label_columns(self.folder, chosen)))


def _output(path: PathLike, overwrite: bool, entries: Sequence[Entry] | None = None) -> Output:
    files = {entry.location.file for entry in entries or ()} - {""}
    return Output(user_path(path), list(map(Path, files)), overwrite)


def _sheet_at(path: PathLike, overwrite: bool, entries: Sequence[Entry] | None = None) -> Output:
    sheet_kind(Path(path))
    (output := _output(path, overwrite, entries)).check_file()
    return output


def _write(output: Output, sheet: bytes, rows: int) -> None:
    output.write(sheet)
    _log.info("Wrote %d rows to %s.", rows, output.path)


def _form(
    project: Project, keys: Sequence[str], ours: Results, output: Output | None, as_frame: bool
) -> Any:
    if as_frame and not keys and project.table.rows:  # A frame of no rows has headings too.
        return _form(project, [next(iter(project.table.rows))], [{}], None, as_frame)[:0]
    ours = [cells | stamp_of(project, key) for key, cells in zip(keys, ours, strict=True)]
    if output:
        _write(output, form(project, keys, ours, sheet_kind(output.path)), len(keys))
    pairs = zip(form_cells(project, keys), ours, strict=True)
    rows = [
        {name: x for (name, count), x in own.items() if count == 1} | added for own, added in pairs
    ]
    return frame_of(rows) if as_frame else rows


def _worked_on_since(project: Project, arrival: str) -> set[str]:
    edited = {
        k for k, row in project.table.rows.items() if any(x.arrival != arrival for x in row.edits)
    }
    return edited | {event.key for event in project.history.events if event.arrival != arrival}


def _say_what_changed(before: Project, intake: Intake) -> None:
    project = intake.project
    events = project.history.events[len(before.history.events) :]
    dropped = sum(event.label is None for event in events)
    _log.info(
        "Took in %d new patent(s) and %d label(s). %d other cell(s) have changed.",
        len(project.patents.keys() - before.patents),
        len(events) - dropped,
        sum(map(len, intake.changed_columns(before).values())),
    )
    if dropped:
        _log.info("Set aside %d label(s). The master sheet's history has them.", dropped)
    is_small = 2 * len(intake.lines) < len(project.patents)
    is_form = is_small and all(line.stamp for line in intake.lines)
    workbooks = {x.entry.location.file: row.workbook for x in intake.lines for row in x.entry.rows}
    for file, data in workbooks.items():
        if data and not is_form and not (project.workbook and project.workbook.data == data):
            _log.info(
                "Of %s the project keeps the values, but no formats, links or comments.", file
            )
