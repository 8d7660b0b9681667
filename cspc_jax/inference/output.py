"""Predictions as a terminal and a spreadsheet show them."""

import csv
from collections.abc import Iterable, Iterator
from typing import TextIO

from cspc_jax.files.cells import inert, printable
from cspc_jax.inference.predictions import Explanation, Prediction


def as_text(prediction: Prediction) -> str:
    lines = [prediction.id + ("  (review)" if prediction.review else "")]
    if prediction.error:
        lines.append(f"  not classified: {prediction.error}")
    for label in prediction.labels:
        title = _short(label.title)
        lines.append(
            f"  {'*' if label.assigned else ' '} {label.symbol}  {label.score:.2f}  {title}"
        )
    if prediction.explanation:
        lines += _reasons(prediction.explanation)
    return "\n".join(map(printable, lines))


def _reasons(explanation: Explanation) -> Iterator[str]:
    best = explanation.subclasses[0].symbol
    for subclass in explanation.subclasses:
        if subclass.groups or subclass.symbol == best:
            path = (f"{step.symbol} {_short(step.title, 28)}" for step in subclass.path)
            yield from ("", f"  {' > '.join(path)}")
        for group in subclass.groups:
            mark = " (CPC)" if group.scheme == "CPC" else ""
            yield f"      {group.symbol}{mark}  {_short(group.title)}"
    yield from ("", f"  Points that {best} loses without each part:")
    for part in explanation.parts:
        points = f"{100 * part.influence[best]:+.1f}" if part.selected else "not selected"
        yield f"  {points:>12}  {part.kind:8}  {_short(part.text)}"
    yield from ("", "  Similar training patents:")
    for other in explanation.similar:
        codes = ", ".join(other.ipc[:3])
        yield f"      {other.similarity:.2f}  {other.id}  {_short(other.title, 48)}  {codes}"
    yield ""


def _short(text: str, width: int = 76) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def write_csv(predictions: Iterable[Prediction], file: TextIO) -> None:
    """One row per patent: its best label, the assigned ones, and all that were ranked."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["id", "symbol", "title", "score", "assigned", "ranking", "review", "error"])
    for prediction in predictions:
        labels = prediction.labels
        row = [
            prediction.id,
            *(
                (labels[0].symbol, labels[0].title, f"{labels[0].score:.4f}")
                if labels
                else [""] * 3
            ),
            "; ".join(label.symbol for label in labels if label.assigned),
            "; ".join(f"{label.symbol} {label.score:.4f}" for label in labels),
            {None: "", True: "yes", False: "no"}[prediction.review],
            prediction.error or "",
        ]
        writer.writerow(map(inert, row))
