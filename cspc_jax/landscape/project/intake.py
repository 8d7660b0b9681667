"""An analyst's files taken into a project, one sheet after the other. Nothing is written here."""

import itertools
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cspc_jax.errors import CspcError
from cspc_jax.files.entries import Entry
from cspc_jax.landscape.labels.categories import text_of
from cspc_jax.landscape.labels.columns import LabelColumns
from cspc_jax.landscape.project.history import REPLACED, Event
from cspc_jax.landscape.project.lines import Line, label_columns_in, read_lines
from cspc_jax.landscape.project.options import IntakeOptions
from cspc_jax.landscape.project.project import Project
from cspc_jax.landscape.project.sheet_merge import FileKind, SheetMerge

_log = logging.getLogger(__name__)


class Intake(NamedTuple):
    project: Project
    lines: list[Line]
    keys: list[str]  # Of each line's row. Empty for a blank one.
    conflicts: list[str]

    def changed_columns(self, before: Project) -> dict[str, list[str]]:
        """Of each row that the project had already."""
        rows, old = self.project.table.rows, before.table.rows
        edits = {key: rows[key].edits[len(old[key].edits) :] for key in self.keys if key in old}
        return {key: [name for x in own for name, _ in x.cells] for key, own in edits.items()}

    def warn(self) -> None:
        for conflict in self.conflicts:
            _log.warning("Conflict: %s", conflict)
        files = {line.entry.location.file for line in self.lines} - {""}
        labelled = (line for line in self.lines if line.label is not None or line.is_empty)
        for file in sorted(files - {line.entry.location.file for line in labelled}):
            names = ", ".join(f"“{name}”" for name in self.project.label_columns.names)
            _log.info("%s has no labels under %s.", file, names)


def take_in(
    project: Project,
    entries: Sequence[Entry],
    options: IntakeOptions,
    folder: Path,
    columns: LabelColumns | None = None,
    kind: FileKind = FileKind.SHEET,
) -> Intake:
    """Sheets are remembered by their path from `folder`."""
    columns = columns or label_columns_in(entries, options.label_columns, project)
    project, lines = read_lines(project, entries, columns, options.replace_labels)
    commands = [each.command for each in project.arrivals.values() if each.command is not None]
    command = None if kind is FileKind.EXAMPLES else max(commands, default=-1) + 1
    round, keys, conflicts = project.history.next_round, list[str](), list[str]()
    cleared = set(project.history.row_labels if options.replace_labels else ())
    for file, group in itertools.groupby(lines, lambda line: line.entry.location.file):
        own = list(group)
        filled = [line for line in own if not line.is_blank]
        sheet = SheetMerge(project, filled, file, folder, columns, options, kind, cleared)
        project, found = sheet.merged(command, round), iter(sheet.keys)
        keys += ["" if line.is_blank else next(found) for line in own]
        conflicts += sheet.conflicts
    if options.replace_labels and project.history.next_round == round:
        raise CspcError("--replace-labels would leave no label. Give the files that hold them.")
    dropped = (Event(key, None, REPLACED) for key in sorted(cleared))
    project = project.with_history(project.history.recording(dropped, round))
    return Intake(project, lines, keys, conflicts + _disagreements(project, set(keys)))


def _disagreements(project: Project, rows: set[str]) -> list[str]:
    """A patent may stand once for each of its categories, but not as irrelevant too."""
    patents = {key: project.table.patent_key.get(key, "") for key in project.history.row_labels}
    return [
        f"{project.table.rows[key]} is none in one row, "
        f"and {text_of(label)} in another, which counts."
        for key, patent in patents.items()
        if key in rows
        and not project.history.row_labels[key]
        and (label := project.labels.get(patent))
    ]
