"""An analyst's files against a project: their patents, and what their label columns say."""

import collections
import contextlib
import dataclasses
import hashlib
import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from cspc_jax.errors import CspcError
from cspc_jax.files.cells import cell_text
from cspc_jax.files.columns import column_key
from cspc_jax.files.entries import Entry
from cspc_jax.landscape import result_columns as ours
from cspc_jax.landscape.categories import (
    Category,
    Label,
    by_spelling,
    spelling,
    text_of,
    united_labels,
)
from cspc_jax.landscape.identity import file_of
from cspc_jax.landscape.label_columns import USUAL_COLUMNS, LabelColumns, column_names
from cspc_jax.landscape.project.conflicts import Reconciliation, Said, Sheet
from cspc_jax.landscape.project.folder import STORE, Project
from cspc_jax.landscape.project.history import Event
from cspc_jax.landscape.project.store import Store

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class LabelOptions:
    columns: Sequence[str] = ()
    empty_means_none: bool = False
    replace: bool = False  # The files' labels are all that stands afterwards.


class Intake(NamedTuple):
    keys: list[str]
    news: dict[str, list[str] | None]  # As `Catalogue.add` returns them.


class View(NamedTuple):
    """Rows to sort, with the labels that count for them."""

    entries: Sequence[Entry]
    keys: Sequence[str]  # Empty for unreadable rows.
    labels: dict[str, Label]
    said: Mapping[str, Label | None] = {}  # By place: what the row's own cells hold.

    def take(self, keys: Sequence[str]) -> "View":
        entries = dict(zip(self.keys, self.entries, strict=True))
        return View([entries[key] for key in keys], keys, self.labels)


def take_in(project: Project, entries: Sequence[Entry], options: LabelOptions) -> Intake:
    keys, history = project.catalogue.keys_of(entries), project.history
    _, sheets, outcome = _read_labels(project, entries, keys, options)
    if options.replace and not outcome.changes:
        raise CspcError("--replace-labels would leave no label. Give the files that hold them.")
    if not project.is_new:
        for file in sorted({file_of(entry) for entry in entries} - sheets.keys()):
            _log.info("%s has no labels under %s.", file, ", ".join(project.columns.names))
    dropped = history.labels().keys() - outcome.latest.keys()  # By `replace`.
    history.record([*(Event(key, None, "--replace-labels") for key in dropped), *outcome.changes])
    for file, sheet in sheets.items():
        _remember(project, Path(file), sheet.said)
    bare = [ours.without_results(entry, history.known, project.columns.names) for entry in entries]
    news = project.catalogue.add(bare, keys)
    if not project.is_new:
        added = sum(columns is None for columns in news.values())
        _log.info("Took in %d new patent(s) and %d label(s).", added, len(outcome.changes))
    if dropped:
        _log.info("Set aside %d label(s). The master sheet's history has them.", len(dropped))
    return Intake(keys, news)


def view_of(project: Project, entries: Sequence[Entry] | None) -> View:
    """Without entries, the whole project. Files' labels count here, but are not kept or learned."""
    catalogue, labels = project.catalogue, project.history.labels()
    if entries is None:
        return View(list(map(catalogue.entry, catalogue.patents)), list(catalogue.patents), labels)
    keys = catalogue.keys_of(entries)
    try:
        said, _, outcome = _read_labels(project, entries, keys, LabelOptions())
    except CspcError as error:
        _log.warning("Warning: the files' own labels are passed over. %s", error)
        return View(
            entries,
            keys,
            labels,
            {e.place: labels.get(k) for e, k in zip(entries, keys, strict=True)},
        )
    if changes := outcome.changes:
        _log.info("%d label(s) are not in the project yet. `train` takes them in.", len(changes))
    labels |= {event.key: event.label for event in changes if event.label is not None}
    return View(entries, keys, labels, said)


def remember_written(folder: Path, sheet: Path, said: Said) -> None:
    """So that the cells which the analyst changes in a sheet of ours can be told from the rest."""
    with contextlib.suppress(CspcError, OSError):  # A project may be read-only.
        Store.put_now(folder / STORE, "sheets", _sheet_key(folder, sheet, said), _as_json(said))


def _read_labels(
    project: Project, entries: Sequence[Entry], keys: Sequence[str], options: LabelOptions
) -> tuple[dict[str, Label | None], dict[str, Sheet], Reconciliation]:
    """What each place says, what each file says, and what that changes."""
    history, rows = project.history, dict(zip(keys, entries, strict=True))
    known = [c for c in history.known if c.is_declared] if options.replace else history.categories()
    columns = _columns_in(entries, options.columns, project.columns, history.categories())
    reading = columns.read(entries, known)
    sheets, headers = collections.defaultdict[str, Sheet](Sheet), dict[str, Iterable[str]]()
    for entry, key, label, is_empty in zip(entries, keys, *reading[:2], strict=True):
        if key and (label is not None or is_empty):
            _add_row(sheets[file_of(entry)], key, label, entry)
            headers[file_of(entry)] = columns.cells(entry)
    is_afresh = options.replace or not history.labels()
    project.columns = columns if is_afresh else project.columns.joined(columns, reading)
    names = {each.name for each in reading.categories}
    history.keep([*reading.categories, *(c for c in history.known if c.name not in names)])
    project.house_categories()
    outcome = Reconciliation.of(history, lambda key: _name_of(rows[key]))
    if options.replace:
        outcome = Reconciliation({}, {}, outcome.name_of)
    for file, sheet in sheets.items():
        sheet.before = {} if options.replace else _last_said(project, Path(file), sheet.said)
        sheet.outside = _outside(sheet, headers[file], history.known)
        outcome.hear(file, sheet, options.empty_means_none)
    for conflict in outcome.conflicts:
        _log.warning("Conflict: %s", conflict)
    places = (entry.place for entry in entries)
    return dict(zip(places, reading.labels, strict=True)), sheets, outcome


def _columns_in(
    entries: Sequence[Entry], chosen: Sequence[str], own: LabelColumns, known: Sequence[Category]
) -> LabelColumns:
    """An export may have a "Category" of its own, so that has to name one of the project's."""
    present = column_names(entries).keys()
    if chosen:
        return LabelColumns.find(entries, chosen)
    if not present.isdisjoint(map(column_key, own.names)) or present.isdisjoint(USUAL_COLUMNS):
        return own
    usual, names = LabelColumns.find(entries), by_spelling(known)
    cells = (cell_text(cell) for entry in entries for cell in usual.cells(entry).values())
    is_ours = not known or any(spelling(cell.strip()) in names for cell in cells)
    return usual if is_ours or column_key(usual.names[0]).startswith("label") else own


def _outside(sheet: Sheet, columns: Iterable[str], categories: Sequence[Category]) -> Label:
    """A sheet speaks of its own columns, and of those whose categories it names."""
    named = frozenset().union(*filter(None, sheet.said.values()))
    spoken = {column_key(x) for x in (*columns, *(c.column for c in categories if c.name in named))}
    outside = [each.name for each in categories if column_key(each.column) not in spoken]
    is_one_list = len({each.column for each in categories}) == 1 and not categories[0].is_marked
    return frozenset(() if is_one_list else outside)


def _add_row(sheet: Sheet, key: str, label: Label | None, entry: Entry) -> None:
    first = sheet.said.get(key)
    sheet.said[key] = first if label is None else united_labels(first, label)
    if first is not None and label is not None and first != label and not (first and label):
        _log.warning(
            "Conflict: %s is labelled %s, and %s further up. It counts as %s.",
            *(entry.place, text_of(label), text_of(first), text_of(sheet.said[key])),
        )
    if ours.is_as_exported(entry, text_of(label)):
        sheet.as_exported.add(key)
    if ours.has_edited_result(entry, text_of(label)):
        _log.warning("Warning: %s: %r is not read. Correct the label.", entry.place, ours.FINAL)


def _name_of(entry: Entry) -> str:
    return f"{entry.id or entry.place} “{entry.patent.title[:40]}”" if entry.patent else entry.id


def _sheet_key(folder: Path, sheet: Path, said: Said) -> str:
    """A DataFrame, or standard input, is known by its patents."""
    if not sheet.exists():
        return hashlib.sha256(" ".join(sorted(said)).encode()).hexdigest()
    return ascii(os.path.relpath(sheet.resolve(), folder.resolve()))[1:-1]


def _last_said(project: Project, sheet: Path, now: Said) -> Said:
    said = project.store["sheets"].get(_sheet_key(project.folder, sheet, now), {})
    return {key: project.history.resolved(names) for key, names in said.items()}


def _remember(project: Project, sheet: Path, said: Said) -> None:
    project.store.put("sheets", _sheet_key(project.folder, sheet, said), _as_json(said))


def _as_json(said: Said) -> dict[str, list[str] | None]:
    return {key: None if label is None else sorted(label) for key, label in said.items()}
