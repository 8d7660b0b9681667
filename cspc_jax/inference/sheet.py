"""The columns that `cspc predict --out` and the page add to the user's sheet."""

from collections.abc import Iterable, Sequence
from typing import Any

from cspc_jax.files.entries import Entry
from cspc_jax.files.sheets import sheet_with
from cspc_jax.inference.output import caption_of
from cspc_jax.inference.predictions import Prediction
from cspc_jax.labels.target import Target
from cspc_jax.patents.record import Patent
from cspc_jax.patents.symbols import SUBCLASS, at_level, is_indexing_code


def result_sheet(
    entries: Sequence[Entry], predictions: Iterable[Prediction], target: Target, kind: str
) -> bytes:
    added = [_cells(*pair, target) for pair in zip(entries, predictions, strict=True)]
    return sheet_with(entries, added, kind)


def _cells(entry: Entry, prediction: Prediction, target: Target) -> dict[str, Any]:
    labels, doubt = prediction.labels, prediction.error or prediction.unsure
    best = labels[0] if labels else None
    suggested = [label.symbol for label in labels if label.assigned and not doubt]
    own = _own_codes(entry.patent, target) if entry.patent and suggested else ()
    deeper = {"Trusted down to": prediction.trusted, "Link": best and best.link}
    return {
        f"Suggested {target.scheme.upper()}": "; ".join(suggested),
        f"Best {target.noun}": best and best.symbol,
        f"Best {target.noun} covers": best and caption_of(best),
        "Score": best and round(best.score, 4),
        **({} if target.level == SUBCLASS else deeper),
        "Ranking": "; ".join(f"{label.symbol} {label.score:.2f}" for label in labels),
        "Review": "yes" if doubt or prediction.review else "no",
        "Suggested, not in file": "; ".join(s for s in suggested if own and s not in own),
        "In file, not suggested": "; ".join(
            s for s in own if s not in suggested and not _is_additional(s)
        ),
        "Notes": "; ".join(filter(None, (doubt, *entry.notes))),
        "Language read": prediction.language,
    }


def _is_additional(code: str) -> bool:
    """The CPC's section Y and 2000 series never stand alone, so their absence is no objection."""
    return code[0] == "Y" or ("/" in code and is_indexing_code(code))


def _own_codes(patent: Patent, target: Target) -> tuple[str, ...]:
    """The two schemes have the same subclasses, but for the CPC's section Y."""
    codes = patent.codes(target.scheme)
    if not codes and target.level == SUBCLASS:
        codes = tuple(code for code in patent.ipc + patent.cpc if code[0] != "Y")
    return at_level(codes, target.level)
