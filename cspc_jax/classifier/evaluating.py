"""A classifier scored on patents that have codes."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any

from cspc_jax.classifier.classifier import Classifier
from cspc_jax.classifier.options import Options
from cspc_jax.classifier.predictions import Prediction
from cspc_jax.errors import CspcError
from cspc_jax.evaluation.metrics import LabelCounts, Ranking
from cspc_jax.files.entries import Entry, Issue
from cspc_jax.files.tally import Tally
from cspc_jax.patents.symbols import GROUP_LEVELS, at_level, subclasses_of

_log = logging.getLogger(__name__)


def ranking_of(prediction: Prediction) -> Ranking:
    return Ranking(
        symbols=[label.symbol for label in prediction.labels],
        scores=[label.score for label in prediction.labels],
        assigned=[label.symbol for label in prediction.labels if label.assigned],
    )


def evaluate_entries(
    classifier: Classifier, entries: Iterable[Entry], tally: Tally, options: Options
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The figures over all patents that have codes that deep, and a row for each true code."""
    truths, subclasses, seen, model = [], [], [], classifier.model
    target = model.target(options)
    code = f"{target.scheme.upper()} {target.noun if target.level in GROUP_LEVELS else 'code'}"

    def labelled() -> Iterator[Entry]:
        for entry in entries:
            codes = entry.patent.codes(target.scheme) if entry.patent else ()
            current = model.scheme.in_my_edition(codes, target.scheme)
            if entry.patent and (truth := at_level(current, target.level)):
                truths.append(truth)
                subclasses.append(subclasses_of(current))
                if classifier.was_trained_on(entry.patent):
                    seen.append(entry.patent.id)
                yield entry
            elif entry.patent:
                tally.drop(Issue(f"no {code}", entry.patent.id), entry.location)

    rankings = list(map(ranking_of, classifier.stream(labelled(), options)))
    if not truths:
        raise CspcError(f"There is no {code} to compare with. Try --column {target.scheme}=NAME.")
    if seen:
        _log.warning(
            "Warning: the model was trained on %d of these %d patents, or on a twin with the same "
            "abstract, so the figures are too high: %s%s",
            *(len(seen), len(truths), ", ".join(seen[:5]), ", …" if seen[5:] else ""),
        )
    for complaint in model.scheme.complaints_about(subclasses):
        _log.warning("%s", complaint)
    counts = LabelCounts.of([ranking.assigned for ranking in rankings], truths)
    rows = [
        {"symbol": symbol, "patents": patents}
        | {name: round(value, 1) for name, value in counts.of_label(symbol).items()}
        for symbol, patents in counts.true.most_common()
    ]
    return model.rules[target].figures(rankings, truths) | {"trained_on": len(seen)}, rows
