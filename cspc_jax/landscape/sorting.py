"""A project applied to a file: the sorted sheet, and the sheet of rows to label next."""

import logging
from collections.abc import Sequence
from pathlib import Path

from cspc_jax.errors import CspcError
from cspc_jax.files.entries import Entry, ReadOptions
from cspc_jax.files.reading import read_entries
from cspc_jax.landscape.active import most_useful
from cspc_jax.landscape.corpus import row_key
from cspc_jax.landscape.label_columns import LabelColumns
from cspc_jax.landscape.project import Project
from cspc_jax.landscape.sheets import check_sheet_name, result_cells, write_sheet
from cspc_jax.storage import replacing_file

_log = logging.getLogger(__name__)


def write_sorted(project: Project, entries: Sequence[Entry], path: Path) -> None:
    check_sheet_name(path)
    _keep_labels(project.columns, entries, path)
    results = zip(
        *project.predict([entry.patent for entry in entries if entry.patent]), strict=True
    )
    added = [
        result_cells(project.rows.categories, *next(results))
        if entry.patent
        else {"predicted": "", "not sorted because": entry.reason}
        for entry in entries
    ]
    with replacing_file(path) as scratch:
        write_sheet(scratch, entries, added)
    _log.info("Wrote %d rows to %s.", len(entries), path)


def _keep_labels(columns: LabelColumns, entries: Sequence[Entry], path: Path) -> None:
    """People correct a sorted sheet, and then sort again."""

    def labels(some: Sequence[Entry]) -> set[object]:
        pairs = zip(some, columns.read(some), strict=True)
        return {(row_key(e.patent), x) for e, x in pairs if e.patent and x is not None}

    earlier = list(read_entries([path], ReadOptions(), lambda _: None)) if path.is_file() else []
    if earlier and (lost := labels(earlier) - labels(entries)):
        raise CspcError(
            f"{path} holds {len(lost)} label(s) that the input lacks. Choose another --out."
        )


def write_next(project: Project, entries: Sequence[Entry], count: int, path: Path) -> None:
    check_sheet_name(path)
    if path.exists():
        raise CspcError(f"{path} exists, and may hold your labels. Choose another --out.")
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
        result_cells(project.rows.categories, scores[row], assigned[row])
        | dict.fromkeys(
            name for name in columns.names if name not in dict(columns.cells(candidates[row]))
        )
        for row in chosen
    ]
    with replacing_file(path) as scratch:
        write_sheet(scratch, [candidates[row] for row in chosen], added)
    _log.info(
        "Wrote %d rows to %s. Label them, and give it to train with the rest.", len(chosen), path
    )
