"""A classifier applied to a reader's entries, skipped ones included."""

import dataclasses
import logging
from collections.abc import Iterable, Iterator
from typing import Any

from tqdm import tqdm

from cspc_jax.chunks import chunks
from cspc_jax.errors import CspcError
from cspc_jax.evaluation.metrics import LabelCounts, Ranking
from cspc_jax.files.entries import Entry
from cspc_jax.files.tally import Tally
from cspc_jax.inference.classifier import PATENTS_AT_ONCE, Classifier
from cspc_jax.inference.predictions import Prediction
from cspc_jax.labels.target import Target
from cspc_jax.patents.record import UNNUMBERED
from cspc_jax.patents.symbols import SUBCLASS, at_level, subclasses_of

_log = logging.getLogger(__name__)


def predict_entries(
    classifier: Classifier, entries: Iterable[Entry], **options: Any
) -> Iterator[Prediction]:
    """One result or one reason per entry, in order. `options` are those of `predict`."""
    progress = tqdm(entries, "Classifying", unit=" patents", leave=False, delay=5, disable=None)
    for chunk in chunks(progress, PATENTS_AT_ONCE):
        patents = [entry.patent for entry in chunk if entry.patent]
        results = iter(classifier.predict(patents, **options))
        review = None if options.get("min_precision") is None else True
        for entry in chunk:
            skipped = Prediction(entry.id or entry.place, (), review, entry.reason)
            prediction = next(results) if entry.patent else skipped
            has_no_number = prediction.id.startswith(UNNUMBERED) and prediction.id != entry.place
            yield (
                dataclasses.replace(prediction, place=entry.place) if has_no_number else prediction
            )


def ranking_of(prediction: Prediction) -> Ranking:
    return Ranking(
        symbols=[label.symbol for label in prediction.labels],
        scores=[label.score for label in prediction.labels],
        assigned=[label.symbol for label in prediction.labels if label.assigned],
    )


def evaluate_entries(
    classifier: Classifier, entries: Iterable[Entry], tally: Tally, target: Target
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The figures over all patents that have codes that deep, and a row for each true code."""
    truths, seen, model = [], [], classifier._model
    code = f"{target.scheme.upper()} {'code' if target.level == SUBCLASS else target.noun}"

    def labelled() -> Iterator[Entry]:
        for entry in entries:
            if entry.patent and (
                truth := at_level(entry.patent.codes(target.scheme), target.level)
            ):
                truths.append(truth)
                seen.extend([entry.patent.id] * (entry.patent in model.seen))
                yield entry
            elif entry.patent:
                tally.drop(f"no {code}: {entry.patent.id}", entry.place)

    rankings = list(map(ranking_of, predict_entries(classifier, labelled(), **target._asdict())))
    if not truths:
        raise CspcError(f"There is no {code} to compare with. Try --column {target.scheme}=NAME.")
    if seen:
        _log.warning(
            "Warning: the model was trained on %d of these %d patents, or on a twin with the same "
            "abstract, so the figures are too high: %s%s",
            *(len(seen), len(truths), ", ".join(seen[:5]), ", …" * (len(seen) > 5)),
        )
    for complaint in model.scheme.complaints_about(map(subclasses_of, truths)):
        _log.warning("%s", complaint)
    counts = LabelCounts.of([ranking.assigned for ranking in rankings], truths)
    rows = [
        {"symbol": symbol, "patents": patents}
        | {name: round(value, 1) for name, value in counts.of_label(symbol).items()}
        for symbol, patents in counts.true.most_common()
    ]
    return model.rules[target].figures(rankings, truths) | {"trained_on": len(seen)}, rows
