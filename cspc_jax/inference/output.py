"""Predictions as a terminal and a spreadsheet show them."""

import csv
import textwrap
from collections.abc import Iterable
from typing import TextIO

from cspc_jax.inference.predictions import Prediction
from cspc_jax.patents.cells import inert, printable


def as_text(prediction: Prediction) -> str:
    lines = [prediction.id + ("  (review)" if prediction.review else "")]
    if prediction.error:
        lines.append(f"  not classified: {prediction.error}")
    for label in prediction.labels:
        title = textwrap.shorten(label.title, 76, placeholder=" …")
        lines.append(
            f"  {'*' if label.assigned else ' '} {label.symbol}  {label.score:.2f}  {title}"
        )
    return "\n".join(map(printable, lines))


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
