"""Predictions as a terminal shows them."""

from collections.abc import Collection, Iterable, Iterator
from typing import TextIO

from cspc_jax.classifier.predictions import Explanation, Group, Label, Prediction
from cspc_jax.files.cells import printable
from cspc_jax.labels.captions import MODEL_WRITTEN, PATH_SEPARATOR
from cspc_jax.labels.queries import Queries
from cspc_jax.patents.language import ENGLISH, name_of

_CAPTIONS_NOTE = "† A model-written caption. `cspc download titles` fetches the official titles."
_GROUPS_SHOWN = 3
_PARENT_WIDTH = 28


def write_table(predictions: Iterable[Prediction], file: TextIO) -> None:
    has_captions = False
    for prediction in predictions:
        print(_as_text(prediction), file=file)
        has_captions |= any(code.title_source == MODEL_WRITTEN for code in _codes(prediction))
    if has_captions:
        print(_CAPTIONS_NOTE, file=file)


def _codes(prediction: Prediction) -> Iterator[Label | Group]:
    yield from prediction.labels
    for subclass in prediction.explanation.subclasses if prediction.explanation else ():
        yield from subclass.groups


def _as_text(prediction: Prediction) -> str:
    labels, language = prediction.labels, prediction.language or ENGLISH
    foreign = f"({name_of(language)})" if language != ENGLISH else None
    remarks = [prediction.place, foreign, prediction.edition and f"[{prediction.edition}]"]
    lines = [
        "  ".join([prediction.id, *filter(None, remarks), *["(review)"] * bool(prediction.review)])
    ]
    if prediction.error:
        lines.append(f"  not classified: {prediction.error}")
    if prediction.advice:
        lines.append(f"  {prediction.advice}")
    width = max((len(label.symbol) for label in labels), default=0)
    for label in labels:
        mark = "*" if label.assigned else " "
        lines.append(f"  {mark} {label.symbol:{width}}  {label.score:.2f}  {caption_of(label, 92)}")
    if labels and labels[0].link and not prediction.unsure:
        lines.append(f"    {labels[0].link}")
    if prediction.explanation:
        assigned = {label.symbol[:4] for label in labels if label.assigned}
        lines += _reasons(prediction.explanation, assigned)
        lines += _searches(prediction.queries) if prediction.queries else []
    return "\n".join(map(printable, lines))


def caption_of(label: Label | Group, width: int | None = None) -> str:
    text = _short_path(label.title, width) if width else label.title
    return text + " †" * (label.title_source == MODEL_WRITTEN)


def _short_path(title: str, width: int = 76) -> str:
    """A subgroup's own title comes last, and must not be the one to go."""
    *parents, own = title.split(PATH_SEPARATOR)
    return PATH_SEPARATOR.join([*(_short(x, _PARENT_WIDTH) for x in parents), _short(own, width)])


def _reasons(explanation: Explanation, assigned: Collection[str]) -> Iterator[str]:
    best = explanation.subclasses[0].symbol
    for subclass in explanation.subclasses:
        if (subclass.groups and subclass.symbol in assigned) or subclass.symbol == best:
            path = (f"{step.symbol} {_short(step.title, _PARENT_WIDTH)}" for step in subclass.path)
            yield from ("", f"  {' > '.join(path)}")
            for group in subclass.groups[:_GROUPS_SHOWN]:
                mark = " (CPC)" if group.scheme == "CPC" else ""
                yield f"      {group.symbol}{mark}  {caption_of(group, 76)}".rstrip()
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
        codes = ", ".join(other.codes[:3])
        yield f"      {other.similarity:.2f}  {other.id}  {_short(other.title, 48)}  {codes}"
    yield ""


def _searches(queries: Queries) -> Iterator[str]:
    yield f"  Espacenet       {queries.espacenet}"
    yield f"  Patentscope     {queries.patentscope}"
    yield from (f"  Google Patents  {queries.google_patents}", "")


def _short(text: str, width: int = 76) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"
