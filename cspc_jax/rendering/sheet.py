"""A prediction's row as CSV, and as columns beside the user's own."""

import csv
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

from cspc_jax.classifier.predictions import Prediction
from cspc_jax.files.cells import inert
from cspc_jax.files.entries import Entry
from cspc_jax.files.sheets import sheet_with
from cspc_jax.labels.scheme import Scheme
from cspc_jax.labels.target import Target
from cspc_jax.patents.record import Patent
from cspc_jax.patents.symbols import GROUP_LEVELS, at_level, is_indexing_code
from cspc_jax.rendering.portfolio.content import (
    WORDING,
    Placement,
    first_rows,
    placement_of,
    portfolio_of,
)
from cspc_jax.rendering.report.workbook import category_table, subclass_table, totals_table
from cspc_jax.rendering.table import caption_of


def write_csv(predictions: Iterable[Prediction], file: TextIO) -> None:
    columns = [name for name in Prediction("", ()).to_row() if name != "explanation"]
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(columns)
    for row in map(Prediction.to_row, predictions):
        writer.writerow(inert(_as_text(row[name])) for name in columns)


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(_as_text, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.4f}" if isinstance(value, float) else value or ""


def result_sheet(
    entries: Sequence[Entry],
    predictions: Iterable[Prediction],
    scheme: Scheme,
    target: Target,
    kind: str,
) -> bytes:
    """The predictions are to have their `technology`."""
    answers = list(predictions)
    placements = {at: placement_of(x, answers[at]) for at, x in first_rows(entries).items()}
    added = [
        _cells(entry, answer, scheme, target) | _counted(entry, placements.get(at))
        for at, (entry, answer) in enumerate(zip(entries, answers, strict=True))
    ]
    report = portfolio_of(entries, placements, {}, {})
    summary = [totals_table(report), category_table(report), subclass_table(report)]
    return sheet_with(entries, added, kind, summary=summary)


def _counted(entry: Entry, placement: Placement | None) -> dict[str, str]:
    """A repeated patent has them once, so that a filter finds as many as the summary counts."""
    fields, subclasses, is_predicted = placement or Placement()
    source = "prediction" if is_predicted else WORDING.given
    if entry.patent and not placement:
        source = "an earlier row"
    return {
        WORDING.category: "; ".join(fields),
        "Subclasses counted": "; ".join(subclasses),
        "Counted from": source if entry.patent else "",
    }


def _cells(entry: Entry, prediction: Prediction, scheme: Scheme, target: Target) -> dict[str, Any]:
    row = prediction.to_row()
    trusts_another = row["trusted"] and row["trusted"][:4] != row["best"][:4]
    doubt = prediction.advice if trusts_another else row["error"] or row["unsure"]
    suggested = row["assigned"]
    own = _own_codes(entry.patent, scheme, target) if entry.patent and suggested else ()
    deeper = {"Trusted down to": row["trusted"], "Link": row["link"]}
    return {
        f"Suggested {target.scheme.upper()}": "; ".join(suggested),
        f"Best {target.noun}": row["best"],
        f"Best {target.noun} covers": row["best"] and caption_of(prediction.labels[0]),
        "Score": row["score"] and round(row["score"], 4),
        **(deeper if target.level in GROUP_LEVELS else {}),
        "Ranking": "; ".join(map("{} {:.2f}".format, row["symbols"], row["scores"])),
        "Review": "no" if row["review"] is False else "yes",
        "Suggested, not in file": "; ".join(s for s in suggested if own and s not in own),
        "In file, not suggested": "; ".join(
            s for s in own if s not in suggested and not _is_optional(s)
        ),
        "Notes": "; ".join(str(note) for note in (doubt, *entry.notes) if note),
        "Language read": row["language"],
        "Edition": row["edition"],
    }


def _is_optional(code: str) -> bool:
    """The CPC's section Y and 2000 series never stand alone, so their absence is no objection."""
    return code[0] == "Y" or ("/" in code and is_indexing_code(code))


def _own_codes(patent: Patent, scheme: Scheme, target: Target) -> tuple[str, ...]:
    """The two schemes have the same subclasses, but for the CPC's section Y."""
    codes = patent.codes(target.scheme)
    if not codes and target.level not in GROUP_LEVELS:
        codes = tuple(code for code in patent.ipc + patent.cpc if code[0] != "Y")
    return at_level(scheme.in_my_edition(codes, target.scheme), target.level)
