"""The lines of an analyst's files, read for a project: their own cells, labels and stamps."""

import dataclasses
import datetime
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from cspc_jax.files.cells import cell_text, unquoted
from cspc_jax.files.columns.names import column_key
from cspc_jax.files.entries import NO_TEXT, Entry
from cspc_jax.files.sheets import by_column, flat_cells
from cspc_jax.landscape.labels.categories import Category, Label, by_spelling, spelling
from cspc_jax.landscape.labels.columns import USUAL_COLUMNS, LabelColumns, column_names
from cspc_jax.landscape.project.headings import Headings
from cspc_jax.landscape.project.history import History
from cspc_jax.landscape.project.project import Project
from cspc_jax.landscape.project.result_columns import Stamp, our_columns
from cspc_jax.landscape.project.rows import FACTS, Column, ProjectRow

# The part of a patent to which a field's column adds.
_PARTS = {"main_ipc": "ipc", "main_cpc": "cpc", "claim_number": "claims", "publication": "date"}


class Line(NamedTuple):
    """One row of a file."""

    entry: Entry
    row: ProjectRow  # As the project would hold it.
    columns: Sequence[Column | None]  # In the file's order. None for one of ours.
    part_of: Mapping[Column, str]
    rivals: Mapping[Column, Column]  # The project's own column for the same part.
    reread: Mapping[Column, set[str]]  # The parts to read anew, since the user chose that column.
    label_cells: Mapping[Column, Any]
    label: Label | None
    is_empty: bool  # Whether it has the label columns, and nothing in them.
    ours: Mapping[str, str]
    stamp: Stamp | None

    @property
    def is_blank(self) -> bool:
        is_unread = not (self.entry.patent or self.entry.rows)
        return is_unread or not (self.entry.patent or any(map(cell_text, self.row.cells.values())))


def read_lines(
    project: Project, entries: Sequence[Entry], columns: LabelColumns, replaces: bool
) -> tuple[Project, list[Line]]:
    """The project that is returned has the files' new categories and columns too."""
    history, entries = project.history, [line for entry in entries for line in _apart(entry)]
    known = [each for each in history.known if each.is_declared] if replaces else history.categories
    # The cells of a row that could not be split stand under the wrong names.
    sound = [e if e.patent or e.reason == NO_TEXT else Entry(e.location) for e in entries]
    reading = columns.read(sound, known)
    names = {each.name for each in reading.categories}
    categories = (*reading.categories, *(x for x in history.known if x.name not in names))
    is_afresh = columns.names and (replaces or not history.row_labels)
    own = columns if is_afresh else project.label_columns.joined(columns, reading)
    labelling = {column_key(name): name for name in own.names}
    if len(columns.names) == len(own.names) == 1:  # It may be the project's under another name.
        labelling[column_key(columns.names[0])] = own.names[0]
    headings = Headings(project, own.names)
    lines = [
        _line(entry, headings, categories, labelling, label, is_empty)
        for entry, label, is_empty in zip(entries, reading.labels, reading.empty, strict=True)
    ]
    project = dataclasses.replace(project, label_columns=own, field_columns=headings.field_columns)
    return project.with_history(History(history.events, categories)), lines


def label_columns_in(
    entries: Sequence[Entry], chosen: Sequence[str], project: Project
) -> LabelColumns:
    """An export may have a "Category" of its own, so that has to name one of the project's."""
    present, own = column_names(entries).keys(), project.label_columns
    if chosen:
        return LabelColumns.find(entries, chosen)
    if not present.isdisjoint(map(column_key, own.names)) or present.isdisjoint(USUAL_COLUMNS):
        return own
    usual, names = LabelColumns.find(entries), by_spelling(project.history.categories)
    cells = (cell_text(cell) for entry in entries for cell in usual.cells(entry).values())
    is_ours = not names or any(spelling(cell.strip()) in names for cell in cells)
    return usual if is_ours or column_key(usual.names[0]).startswith("label") else own


def _apart(entry: Entry) -> list[Entry]:
    """A table may spread one patent over several rows."""
    return [dataclasses.replace(entry, rows=(row,)) for row in entry.rows] or [entry]


def _line(
    entry: Entry,
    headings: Headings,
    categories: Sequence[Category],
    labelling: Mapping[str, str],
    label: Label | None,
    is_empty: bool,
) -> Line:
    cells, fields = flat_cells(entry)
    names = [unquoted(name) for name, _ in cells]
    ours = our_columns(names, categories)
    label_names = set(labelling.values())
    names = [
        x if labelling.get(column_key(x)) in names else labelling.get(column_key(x), x)
        for x in names
    ]
    names, rivals, reread = headings.place(
        names, fields, entry.layout.chosen if entry.layout else ()
    )
    theirs = [at for at in range(len(cells)) if at not in ours.values()]
    columns = dict(zip(theirs, by_column((names[at], None) for at in theirs), strict=True))
    own = {column: _plain(cells[at][1]) for at, column in columns.items()}
    label_cells = {(name, 1): own[name, 1] for name in label_names if (name, 1) in own}
    parts = entry.patent.to_dict() if entry.patent else {"id": entry.id}
    parts |= {name: text for name in FACTS if (text := cell_text(entry.fields.get(name)))}
    wording = label if len(label_cells) == len(label_names) else None
    return Line(
        entry=entry,
        row=ProjectRow(own, parts, reason=str(entry.reason or ""), wording=wording),
        columns=[columns.get(at) for at in range(len(cells))],
        part_of={
            columns[at]: _PARTS.get(f, f) for f in fields for at in fields[f] if at in columns
        },
        rivals={columns[at]: (name, 1) for at, name in rivals.items() if at in columns},
        reread={
            columns[at]: {_PARTS.get(f, f) for f in reread[at]} for at in reread if at in columns
        },
        label_cells=label_cells,
        label=label,
        is_empty=is_empty,
        ours={name: unquoted(cell_text(cells[at][1])) for name, at in ours.items()},
        stamp=Stamp.among(cells),
    )


def _plain(cell: Any) -> Any:
    """Text, a number or a date."""
    if isinstance(cell, datetime.date) or (isinstance(cell, int | float) and cell_text(cell)):
        return cell
    return unquoted(cell_text(cell))
