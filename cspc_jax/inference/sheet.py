"""The columns that `cspc predict --out` and the page add to the user's sheet."""

from collections.abc import Iterable, Sequence
from typing import Any

from cspc_jax.files.entries import Entry
from cspc_jax.files.sheets import sheet_with
from cspc_jax.inference.output import dagger
from cspc_jax.inference.predictions import Prediction
from cspc_jax.patents.symbols import subclasses_of


def result_sheet(entries: Sequence[Entry], predictions: Iterable[Prediction], kind: str) -> bytes:
    added = [_cells(*pair) for pair in zip(entries, predictions, strict=True)]
    return sheet_with(entries, added, kind)


def _cells(entry: Entry, prediction: Prediction) -> dict[str, Any]:
    labels, doubt = prediction.labels, prediction.error or prediction.unsure
    best = labels[0] if labels else None
    suggested = [label.symbol for label in labels if label.assigned and not doubt]
    own = _own_subclasses(entry) if suggested else ()
    return {
        "Suggested IPC": "; ".join(suggested),
        "Best subclass": best and best.symbol,
        "Best subclass covers": best and best.title + dagger(best),
        "Score": best and round(best.score, 4),
        "Ranking": "; ".join(f"{label.symbol} {label.score:.2f}" for label in labels),
        "Review": "yes" if doubt or prediction.review else "no",
        "Suggested, not in file": "; ".join(s for s in suggested if own and s not in own),
        "In file, not suggested": "; ".join(s for s in own if s not in suggested),
        "Notes": "; ".join(filter(None, (doubt, *entry.notes))),
    }


def _own_subclasses(entry: Entry) -> tuple[str, ...]:
    """The CPC's subclasses follow the IPC's, but for its section Y."""
    if not entry.patent:
        return ()
    return entry.patent.subclasses or subclasses_of(c for c in entry.patent.cpc if c[0] != "Y")
