"""A project's sheets: rows with their results, and forms in which to label."""

import collections
import dataclasses
import logging
from collections.abc import Mapping
from typing import Any

import numpy as np

from cspc_jax.errors import CspcError
from cspc_jax.files.columns import column_key
from cspc_jax.files.entries import Entry, Row
from cspc_jax.files.sheets import Form, check_fit, flat_cells, sheet_kind, sheet_with
from cspc_jax.landscape import result_columns as ours
from cspc_jax.landscape.categories import IS_UNSURE, NONE, text_of
from cspc_jax.landscape.choosing import next_keys
from cspc_jax.landscape.project import Project
from cspc_jax.landscape.project.intake import View, remember_written
from cspc_jax.outputs import Output

Added = list[dict[str, Any]]  # For each row.

_WIDTHS = {"title": 40, "abstract": 90}

_log = logging.getLogger(__name__)


def write_sorted(project: Project, view: View, output: Output) -> None:
    """The files' rows as they stand, but with the labels that count."""
    check_fit(view.entries, sheet_kind(output.path))
    project.needed_sorter()
    added, entries, categories = results_of(project, view), [], project.history.categories()
    has_labels = not view.labels.keys().isdisjoint(view.keys)
    for entry, key, cells in zip(view.entries, view.keys, added, strict=True):
        entry, own = (
            ours.without_results(entry, project.history.known),
            project.columns.cells(entry),
        )
        label_cells = project.columns.written(view.labels.get(key), categories)
        if key in view.labels and view.said.get(entry.place) != view.labels[key]:
            entry = _replacing(entry, label_cells)
        cells |= {
            name: cell for name, cell in label_cells.items() if has_labels and name not in own
        }
        entries.append(entry)
    _write(project, view, sheet_with(entries, added, sheet_kind(output.path)), output)


def write_master(
    project: Project, view: View, output: Output, news: Mapping[str, str] | None = None
) -> None:
    check_fit(view.entries, sheet_kind(output.path))
    histories = collections.defaultdict(list)
    for event in project.history.events:
        label = text_of(event.label) or "no label"
        histories[event.key].append(f"{label} ({event.source}, {event.time[:10]})")
    added = [
        cells
        | ({ours.NEWS: news[key]} if news else {})
        | {ours.ADDED: project.catalogue.arrival(key), ours.HISTORY: ours.THEN.join(histories[key])}
        for key, cells in zip(view.keys, results_of(project, view), strict=True)
    ]
    _write_form(project, view, added, output)


def write_next(project: Project, view: View, count: int, strategy: str, output: Output) -> None:
    pairs = zip(view.keys, view.entries, strict=True)
    waiting = {key: entry.patent for key, entry in pairs if entry.patent and key not in view.labels}
    if not waiting or count < 1:
        raise CspcError("There is no row to choose: all are labelled, or --count is under 1.")
    chosen = view.take(next_keys(project, waiting, count, strategy))
    _write_form(project, chosen, _predictions(project, chosen), output)


def write_blind(project: Project, view: View, output: Output) -> None:
    """Without the model's answers, which would sway an audit."""
    _write_form(project, view, [{} for _ in view.keys], output)


def _predictions(project: Project, view: View) -> Added:
    added: Added = [{} for _ in view.keys]
    if not (sorter := project.sorter()):
        return added
    categories = sorter.rows.categories
    results = zip(*sorter.predict([e.patent for e in view.entries if e.patent]), strict=True)
    for entry, cells in zip(view.entries, added, strict=True):
        if not entry.patent:
            cells |= dict.fromkeys([ours.PREDICTED, *(ours.SCORE + name for name in categories)])
            cells[ours.REASON] = entry.reason
            continue
        scores, assigned = next(results)
        names = [categories[column] for column in np.argsort(-scores) if assigned[column]]
        cells[ours.PREDICTED] = "; ".join(names) or NONE
        cells |= {
            ours.SCORE + n: round(float(x), 3) for n, x in zip(categories, scores, strict=True)
        }
    return added


def results_of(project: Project, view: View) -> Added:
    added = _predictions(project, view)
    for key, cells in zip(view.keys, added, strict=True):
        if (label := view.labels.get(key, IS_UNSURE)) != IS_UNSURE:
            cells |= {ours.FINAL: text_of(label), ours.DECIDED_BY: "you"}
        else:
            answer = cells.get(ours.PREDICTED)
            cells |= {ours.FINAL: answer, ours.DECIDED_BY: answer and "model"}
    return added


def _replacing(entry: Entry, cells: Mapping[str, Any]) -> Entry:
    new = {column_key(name): cell for name, cell in cells.items()}
    rows = (Row(tuple((n, new.get(column_key(n), x)) for n, x in row.cells)) for row in entry.rows)
    return dataclasses.replace(entry, rows=tuple(rows))


def _write_form(project: Project, view: View, added: Added, output: Output) -> None:
    """The label columns come first."""
    columns, categories = project.columns, project.history.categories()
    entries, widths = [], dict[str, int]()
    for entry, key in zip(view.entries, view.keys, strict=True):
        cells, fields = flat_cells(
            ours.without_results(entry, project.history.known, columns.names)
        )
        label_cells = columns.written(view.labels.get(key), categories)
        entries.append(dataclasses.replace(entry, rows=(Row((*label_cells.items(), *cells)),)))
        names = project.catalogue.field_columns | {f: cells[at][0] for f, at in fields.items()}
        widths |= {names[field]: width for field, width in _WIDTHS.items() if field in names}
    form = Form(columns.choices(categories), widths)
    _write(project, view, sheet_with(entries, added, sheet_kind(output.path), form), output)


def _write(project: Project, view: View, sheet: bytes, output: Output) -> None:
    output.write(sheet)
    said = {key: view.labels.get(key) for key in view.keys if key}
    remember_written(project.folder, output.path, said)
    _log.info("Wrote %d rows to %s.", len(view.entries), output.path)
