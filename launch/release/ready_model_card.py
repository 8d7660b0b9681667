"""Measures the ready model, and writes its card. `make ready-model` runs this.

python launch/release/ready_model_card.py DATA PREPARED
"""

import dataclasses
import logging
import random
import statistics
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from cspc_jax import Classifier, Patent, read_patents
from cspc_jax.classifier.evaluating import ranking_of
from cspc_jax.classifier.options import Options
from cspc_jax.classifier.predictions import Prediction, Technology
from cspc_jax.classifier.ready import READY
from cspc_jax.evaluation.metrics import score_rankings
from cspc_jax.evaluation.tables import markdown_table
from cspc_jax.labels.editions import Editions
from cspc_jax.labels.target import Target
from cspc_jax.labels.technology_fields import codes_with_fields, fields_of
from cspc_jax.patents.record import with_codes
from cspc_jax.patents.symbols import LEVELS, SCHEMES, at_level

TEMPLATE = Path(__file__).with_suffix(".md")
EVERYDAY = Path(__file__).with_name("everyday_inventions.jsonl")
MOST_TITLES = 1500
ENGLISH = {
    "us_grants_2018": "US grants, 2018",
    "us_grants_1976_2021": "US grants, 1976 to 2021",
    "us_abstracts_2006_2018": "US abstracts, 2006 to 2018",
    "worldwide_1965_2015": "Worldwide, 1965 to 2015",
}
LANGUAGES = {"pt": "Portuguese", "zh": "Chinese", "ko": "Korean"}
UNSEEN = {
    "worldwide_2024_2026": "English: worldwide, 2024 to 2026",
    "zh_companies": "Chinese: a few companies",
    "ko_topics": "Korean: stem cells and 3D printing",
}
OF_SUBCLASSES = {
    "p_at_1": "P@1",
    "primary_in_top_3": "Primary in top 3",
    "micro_f1": "Micro F1",
    "macro_f1": "Macro F1",
    "calibration_error": "Calibration error",
}
OF_LEVELS = {
    "p_at_1": "P@1",
    "any_in_top_3": "One of three right",
    "calibration_error": "Calibration error",
}

Sets = dict[str, list[Patent]]


def measure(
    classifier: Classifier, patents: Sequence[Patent], target: Target
) -> tuple[dict[str, float], list[Prediction]]:
    """On the patents that have a code at that level, once it is carried over."""

    def truth(patent: Patent) -> tuple[str, ...]:
        return at_level(
            Editions().carry_over(patent.codes(target.scheme), target.scheme), target.level
        )

    patents = list(filter(truth, patents))
    predictions = classifier.predict(patents, **target._asdict())
    return score_rankings(
        list(map(ranking_of, predictions)), list(map(truth, patents))
    ), predictions


def subclass_table(classifier: Classifier, sets: Sets) -> str:
    rows = []
    for name, patents in sets.items():
        figures, predictions = measure(classifier, patents, Target("ipc"))
        unsure = 100 * statistics.mean(bool(prediction.unsure) for prediction in predictions)
        cells = [*(figures[key] for key in OF_SUBCLASSES), unsure]
        rows.append([name, f"{len(predictions):,}", *(f"{cell:.1f}" for cell in cells)])
    return markdown_table(["Test set", "Patents", *OF_SUBCLASSES.values(), "Too unsure"], rows)


def level_table(
    classifier: Classifier, patents: Sequence[Patent], targets: Sequence[Target]
) -> str:
    def rows() -> Iterator[list[str]]:
        for target in targets:
            figures, _ = measure(classifier, patents, target)
            cells = (f"{figures[key]:.1f}" for key in OF_LEVELS)
            yield [f"{target.scheme.upper()} {target.noun}", *cells]

    return markdown_table(["Level", *OF_LEVELS.values()], list(rows()))


def field_accuracy(classifier: Classifier, patents: Iterable[Patent]) -> dict[str, float]:
    """Of the `patents` with codes: in percent, how often the first field that their text gets is
    one of those codes', and how often it gets none, which counts as wrong.
    """
    coded = [patent for patent in patents if codes_with_fields(patent)]
    predictions = classifier.stream([with_codes(x, (), ()) for x in coded], Options(fields=True))
    firsts = [next(iter((x.technology or Technology()).fields), None) for x in predictions]
    truths = (fields_of(codes_with_fields(patent)) for patent in coded)
    right = sum(first in truth for first, truth in zip(firsts, truths, strict=True))
    return {
        "patents": len(coded),
        "first_field_right": 100 * right / max(len(coded), 1),
        "without_field": 100 * firsts.count(None) / max(len(coded), 1),
    }


def test_sets(prepared: Path, names: Mapping[str, str]) -> Sets:
    return {name: list(read_patents(prepared / x / "test.jsonl")) for x, name in names.items()}


def english_sets(week: list[Patent], prepared: Path) -> Sets:
    recent = [x for x in read_patents(prepared / "us_titles/test.jsonl") if x.date >= "2025"]
    recent = random.Random(0).sample(recent, len(recent))
    of_h10 = [x for x in recent if "H01L" not in x.ipc and any("H10" in code for code in x.ipc)]
    return {
        "US applications, 2023": week,
        **test_sets(prepared, ENGLISH),
        "2023, title alone": [dataclasses.replace(p, abstract="", claims=()) for p in week],
        "2023, abstract alone": [dataclasses.replace(p, title="", claims=()) for p in week],
        "2023, claims alone": [dataclasses.replace(p, title="", abstract="") for p in week],
        "US titles of 2025": recent[:MOST_TITLES],
        "Those with an H10 code and no H01L": of_h10[:MOST_TITLES],
    }


def main(data: Path, prepared: Path) -> None:
    logging.getLogger("cspc_jax").setLevel(logging.ERROR)  # Not a note for each foreign patent.
    classifier = Classifier.load(cache=True)
    week = list(read_patents(data / "uspto-week/test.jsonl.xz"))
    languages = test_sets(prepared, LANGUAGES | {"pt_titles": "Portuguese titles, in capitals"})
    card = TEMPLATE.read_text(encoding="utf-8").format(
        levels=level_table(
            classifier, week, [Target(x, level) for x in SCHEMES for level in LEVELS]
        ),
        subclasses=subclass_table(classifier, english_sets(week, prepared)),
        languages=subclass_table(classifier, languages),
        unseen=subclass_table(classifier, test_sets(prepared, UNSEEN)),
        everyday=level_table(classifier, list(read_patents(EVERYDAY)), Target("ipc", "group").path),
        fields=field_accuracy(classifier, week),
        training_patents=classifier.describe()["training_patents"],
        megabytes=sum(file.stat().st_size for file in READY.glob("*/*")) / 1e6,
    )
    (READY / "README.md").write_text(card, encoding="utf-8")
    print(card)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
