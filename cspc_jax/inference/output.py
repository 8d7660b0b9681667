"""Predictions as a terminal and a spreadsheet show them."""

import csv
from collections.abc import Iterable, Iterator
from typing import TextIO

from cspc_jax.files.cells import inert, printable
from cspc_jax.inference.predictions import Explanation, Label, Prediction
from cspc_jax.labels.captions import MODEL_WRITTEN

_CAPTIONS_NOTE = "† A model-written caption. `cspc download titles` fetches the official titles."


def write_table(predictions: Iterable[Prediction], file: TextIO) -> None:
    has_captions = False
    for prediction in predictions:
        print(_as_text(prediction), file=file)
        has_captions |= any(label.title_source == MODEL_WRITTEN for label in prediction.labels)
    if has_captions:
        print(_CAPTIONS_NOTE, file=file)


def _as_text(prediction: Prediction) -> str:
    place = f"  {prediction.place}" if prediction.place else ""
    lines = [prediction.id + place + ("  (review)" if prediction.review else "")]
    if prediction.error:
        lines.append(f"  not classified: {prediction.error}")
    if prediction.unsure:
        lines.append(f"  too unsure: {prediction.unsure}")
    for label in prediction.labels:
        mark = "*" if label.assigned and not prediction.unsure else " "
        lines.append(
            f"  {mark} {label.symbol}  {label.score:.2f}  {_short(label.title)}{dagger(label)}"
        )
    if prediction.labels and prediction.labels[0].link and not prediction.unsure:
        lines.append(f"    {prediction.labels[0].link}")
    if prediction.explanation:
        lines += _reasons(prediction.explanation)
    return "\n".join(map(printable, lines))


def dagger(label: Label) -> str:
    return " †" if label.title_source == MODEL_WRITTEN else ""


def _reasons(explanation: Explanation) -> Iterator[str]:
    best = explanation.subclasses[0].symbol
    for subclass in explanation.subclasses:
        if subclass.groups or subclass.symbol == best:
            path = (f"{step.symbol} {_short(step.title, 28)}" for step in subclass.path)
            yield from ("", f"  {' > '.join(path)}")
        for group in subclass.groups:
            mark = " (CPC)" if group.scheme == "CPC" else ""
            yield f"      {group.symbol}{mark}  {_short(group.title)}"
    for subclass in explanation.subclasses:
        if subclass.words:
            words = ", ".join(word.text for word in subclass.words[:8])
            yield from ("", f"  Words for {subclass.symbol}: {words}")
        if subclass.phrases:
            yield f"         phrases: {', '.join(subclass.phrases[:3])}"
    yield from ("", f"  How many times each part alone doubles the odds of {best}:")
    for part in explanation.parts:
        evidence = part.evidence.get(best)
        figure = "not selected" if evidence is None else f"{evidence:+.1f}" if evidence else "·"
        yield f"  {figure:>12}  {part.kind:8}  {_short(part.text)}"
    if explanation.similar:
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
    writer.writerow(
        "id symbol title score assigned ranking review error unsure title_source link place".split()
    )
    for prediction in predictions:
        labels = prediction.labels
        best = labels[0] if labels else Label("", "", 0, assigned=False)
        row = [
            prediction.id,
            best.symbol,
            best.title,
            f"{best.score:.4f}" if labels else "",
            "; ".join(label.symbol for label in labels if label.assigned),
            "; ".join(f"{label.symbol} {label.score:.4f}" for label in labels),
            {None: "", True: "yes", False: "no"}[prediction.review],
            prediction.error or "",
            prediction.unsure or "",
            best.title_source or "",
            best.link or "",
            prediction.place or "",
        ]
        writer.writerow(map(inert, row))
