"""A project applied to a file: the sorted sheet, and the sheet of rows to label next."""

import dataclasses
import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from jaxtyping import Bool, Float

from cspc_jax.errors import CspcError
from cspc_jax.files.entries import Entry, Row
from cspc_jax.files.sheets import check_fit, sheet_kind, sheet_with
from cspc_jax.landscape.active import most_useful
from cspc_jax.landscape.corpus import row_key
from cspc_jax.landscape.label_columns import NONE
from cspc_jax.landscape.project import Project
from cspc_jax.outputs import Output

_PREDICTED, _SCORE, _REASON = "predicted", "score: ", "not sorted because"

_log = logging.getLogger(__name__)


def write_sorted(project: Project, entries: Sequence[Entry], output: Output) -> None:
    check_fit(entries, sheet_kind(output.path))
    results = zip(
        *project.predict([entry.patent for entry in entries if entry.patent]), strict=True
    )
    added = [
        _result_cells(project.rows.categories, *next(results))
        if entry.patent
        else {_PREDICTED: "", _REASON: entry.reason}
        for entry in entries
    ]
    _write(project, entries, added, output)
    _log.info("Wrote %d rows to %s.", len(entries), output.path)


def write_next(project: Project, entries: Sequence[Entry], count: int, output: Output) -> None:
    columns, done = project.columns, set(map(row_key, project.rows.patents))
    waiting = {
        row_key(entry.patent): (entry, entry.patent)
        for entry, labels in zip(entries, columns.read(entries), strict=True)
        if entry.patent and labels is None and row_key(entry.patent) not in done
    }
    if not waiting or count < 1:
        raise CspcError("There is no row to choose: all are labelled, or --count is under 1.")
    candidates, patents = zip(*waiting.values(), strict=True)
    scores, assigned = project.predict(patents)
    chosen = most_useful(scores, project.method.resources.summary_vectors(patents), count)
    added = [
        _result_cells(project.rows.categories, scores[row], assigned[row])
        | dict.fromkeys(
            name for name in columns.names if name not in dict(columns.cells(candidates[row]))
        )
        for row in chosen
    ]
    _write(project, [candidates[row] for row in chosen], added, output)
    _log.info(
        "Wrote %d rows to %s. Label them, and give it to train with the rest.",
        *(len(chosen), output.path),
    )


def _result_cells(
    categories: Sequence[str], scores: Float[np.ndarray, " C"], assigned: Bool[np.ndarray, " C"]
) -> dict[str, Any]:
    names = [categories[column] for column in np.argsort(-scores) if assigned[column]]
    each = {_SCORE + name: round(float(x), 3) for name, x in zip(categories, scores, strict=True)}
    return {_PREDICTED: "; ".join(names) or NONE} | each


def _write(
    project: Project, entries: Sequence[Entry], added: Sequence[Mapping[str, Any]], output: Output
) -> None:
    fresh = [_without_earlier_results(entry, project.rows.categories) for entry in entries]
    output.write(sheet_with(fresh, added, sheet_kind(output.path)))


def _without_earlier_results(entry: Entry, categories: Sequence[str]) -> Entry:
    """For a new sheet. Results are known by the score of one of the project's categories."""
    is_ours = any(name == _SCORE + each for name, _ in entry.cells for each in categories)

    def is_kept(name: str) -> bool:
        return not (is_ours and (name in (_PREDICTED, _REASON) or name.startswith(_SCORE)))

    rows = [Row(tuple(cell for cell in row.cells if is_kept(cell[0]))) for row in entry.rows]
    return dataclasses.replace(entry, rows=tuple(rows))
