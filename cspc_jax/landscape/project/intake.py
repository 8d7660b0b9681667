"""An analyst's files against a project: their patents, and what their label columns say."""

import contextlib
import dataclasses
import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from cspc_jax.errors import CspcError
from cspc_jax.files.columns import column_key
from cspc_jax.files.entries import Entry
from cspc_jax.landscape.categories import Label, text_of, united_labels
from cspc_jax.landscape.identity import file_of
from cspc_jax.landscape.label_columns import USUAL_COLUMNS, LabelColumns, column_names
from cspc_jax.landscape.project.conflicts import Reconciliation, Said
from cspc_jax.landscape.project.folder import STORE, Project
from cspc_jax.landscape.project.history import Event
from cspc_jax.landscape.project.store import Store
from cspc_jax.landscape.result_columns import without_results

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
    dropped = history.labels().keys() - outcome.latest.keys()  # By `replace`.
    history.record([*(Event(key, None, "--replace-labels") for key in dropped), *outcome.changes])
    for file, said in sheets.items():
        _remember(project, Path(file), said)
    bare = [without_results(entry, history.known, project.columns.names) for entry in entries]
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
        Store.put_now(folder / STORE, "sheets", _sheet_key(folder, sheet), _as_json(said))


def _read_labels(
    project: Project, entries: Sequence[Entry], keys: Sequence[str], options: LabelOptions
) -> tuple[dict[str, Label | None], dict[str, Said], Reconciliation]:
    """What each place says, what each file says, and what that changes."""
    history, rows = project.history, dict(zip(keys, entries, strict=True))
    columns = _columns_in(entries, options.columns, project.columns)
    known = [c for c in history.known if c.is_declared] if options.replace else history.categories()
    reading = columns.read(entries, known)
    sheets: dict[str, Said] = {}
    for entry, key, label, is_empty in zip(entries, keys, *reading[:2], strict=True):
        if key and (label is not None or is_empty):
            _add_row(sheets.setdefault(file_of(entry), {}), key, label, entry)
    names = {each.name for each in reading.categories}
    project.columns = columns
    history.keep([*reading.categories, *(c for c in history.known if c.name not in names)])
    project.house_categories()
    outcome = Reconciliation.of(history, lambda key: _name_of(rows[key]))
    if options.replace:
        outcome = Reconciliation({}, {}, outcome.name_of)
    for file, said in sheets.items():
        before = {} if options.replace else _last_said(project, Path(file))
        outcome.hear(file, said, before, options.empty_means_none)
    for conflict in outcome.conflicts:
        _log.warning("Conflict: %s", conflict)
    places = (entry.place for entry in entries)
    return dict(zip(places, reading.labels, strict=True)), sheets, outcome


def _columns_in(entries: Sequence[Entry], chosen: Sequence[str], own: LabelColumns) -> LabelColumns:
    present = column_names(entries).keys()
    has_own = not present.isdisjoint(map(column_key, own.names))
    if chosen or (not has_own and not present.isdisjoint(USUAL_COLUMNS)):
        return LabelColumns.find(entries, chosen)
    return own


def _add_row(said: Said, key: str, label: Label | None, entry: Entry) -> None:
    first = said.get(key)
    said[key] = first if label is None else united_labels(first, label)
    if first is not None and label is not None and first != label and not (first and label):
        _log.warning(
            "Conflict: %s is labelled %s, and %s further up. It counts as %s.",
            *(entry.place, text_of(label), text_of(first), text_of(said[key])),
        )


def _name_of(entry: Entry) -> str:
    return f"{entry.id or entry.place} “{entry.patent.title[:40]}”" if entry.patent else entry.id


def _sheet_key(folder: Path, sheet: Path) -> str:
    return ascii(os.path.relpath(sheet.resolve(), folder.resolve()))[1:-1]


def _last_said(project: Project, sheet: Path) -> Said:
    said = project.store["sheets"].get(_sheet_key(project.folder, sheet), {})
    return {key: project.history.resolved(names) for key, names in said.items()}


def _remember(project: Project, sheet: Path, said: Said) -> None:
    project.store.put("sheets", _sheet_key(project.folder, sheet), _as_json(said))


def _as_json(said: Said) -> dict[str, list[str] | None]:
    return {key: None if label is None else sorted(label) for key, label in said.items()}
