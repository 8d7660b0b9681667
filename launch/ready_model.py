"""Rebuilds the ready model in cspc_jax/ready, and its card. `make ready-model` runs this.

python launch/ready_model.py DATA OLDER WORKDIR
"""

import dataclasses
import logging
import statistics
import sys
from collections.abc import Sequence
from pathlib import Path

from cspc_jax import Classifier, Patent, read_patents
from cspc_jax.evaluation.metrics import Ranking, score_rankings
from cspc_jax.evaluation.tables import markdown_table
from cspc_jax.inference.ready import READY_MODEL, weights_only
from cspc_jax.inference.trained import TrainedModel
from cspc_jax.outputs import Output
from cspc_jax.training.run import train_and_export
from cspc_jax.training.settings import load_config

CARD = Path(__file__).with_name("ready_model_card.md")
OLDER_SOURCES = {
    "us_grants_1976_2021": "US grants, 1976 to 2021",
    "us_abstracts_2006_2018": "US abstracts, 2006 to 2018",
    "worldwide_1965_2015": "Worldwide, 1965 to 2015",
}
# Chosen on the four sources' validation splits; docs/results.md has the comparison.
SETTINGS = {
    "name": "ready",
    "data.weights": (1.0, 0.4, 0.4, 0.4),
    "model.dropout": 0.3,
    "loss.scheme_weight": 0.15,
    "train.head_learning_rate": 1e-3,
    "blend.neighbours": 0,
    "blend.word_weights": 4000,
    "blend.word_floor": 0.005,
}
FIGURES = {
    "p_at_1": "P@1",
    "primary_in_top_3": "Primary in top 3",
    "micro_f1": "Micro F1",
    "macro_f1": "Macro F1",
    "calibration_error": "Calibration error",
}


def train(data: Path, older: Path, workdir: Path) -> TrainedModel:
    sources = [data / "uspto-week", *(older / name for name in OLDER_SOURCES)]
    files = {
        "data.source": ",".join(map(str, sources)),
        "data.titles": data / "scheme/ipc_titles.txt",
        "data.group_titles": data / "scheme/CPCTitleList202505.zip",
    }
    outcome = train_and_export(load_config("cspc_plus:quick", SETTINGS | files), workdir)
    if not outcome.figures:
        sys.exit("Stopped. The same command goes on from here.")
    return TrainedModel.load(workdir / "model")


def test_sets(data: Path, older: Path) -> dict[str, list[Patent]]:
    week = list(read_patents(*data.glob("uspto-week/test.*")))
    sets = {"US applications, 2023": week}
    for source, name in OLDER_SOURCES.items():
        sets[name] = list(read_patents(older / source / "test.jsonl"))
    return sets | {
        "2023, title alone": [dataclasses.replace(p, abstract="", claims=()) for p in week],
        "2023, abstract alone": [dataclasses.replace(p, title="", claims=()) for p in week],
        "2023, claims alone": [dataclasses.replace(p, title="", abstract="") for p in week],
    }


def measure(classifier: Classifier, patents: Sequence[Patent]) -> list[str]:
    predictions = classifier.predict(patents)
    rankings = [
        Ranking(
            symbols=[label.symbol for label in prediction.labels],
            scores=[label.score for label in prediction.labels],
            assigned=[label.symbol for label in prediction.labels if label.assigned],
        )
        for prediction in predictions
    ]
    figures = score_rankings(rankings, [patent.subclasses for patent in patents])
    unsure = 100 * statistics.mean(bool(prediction.unsure) for prediction in predictions)
    return [f"{len(patents):,}", *(f"{figures[key]:.1f}" for key in FIGURES), f"{unsure:.1f}"]


def main(data: Path, older: Path, workdir: Path) -> None:
    model = train(data, older, workdir)
    weights_only(model).save(Output(READY_MODEL, overwrite=True))
    classifier = Classifier.load(cache=True)
    rows = [[name, *measure(classifier, each)] for name, each in test_sets(data, older).items()]
    card = CARD.read_text(encoding="utf-8").format(
        figures=markdown_table(["Test set", "Patents", *FIGURES.values(), "Too unsure"], rows),
        test=model.about["figures"]["test"],
        training_patents=model.about["training_patents"],
        megabytes=sum(file.stat().st_size for file in READY_MODEL.iterdir()) / 1e6,
    )
    (READY_MODEL / "README.md").write_text(card, encoding="utf-8")
    print(card)


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("cspc_jax").setLevel(logging.INFO)
    main(*map(Path, sys.argv[1:]))
