"""Rebuilds the ready model's two heads in cspc_jax/ready. `make ready-model` runs this.

python launch/release/ready_model.py DATA PREPARED WORKDIR [HEAD]
"""

import logging
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from cspc_jax.classifier.ready import READY
from cspc_jax.classifier.storage.loading import load_model
from cspc_jax.classifier.storage.saving import save_model
from cspc_jax.config_schema import Settings
from cspc_jax.storage.outputs import Output
from cspc_jax.training.run import train_and_export
from cspc_jax.training.second_stage.weights_only import weights_only
from cspc_jax.training.settings import load_config


class Head(NamedTuple):
    config: str
    sources: Mapping[str, float]  # With their weights. The week comes before them, and weighs 1.
    changes: Mapping[str, Any]


# docs/results.md gives the reasons for these settings.
SETTINGS = {
    "name": "ready",
    "data.scheme": "both",
    "data.level": "subgroup",
    "blend.similar_patents": False,
    "blend.terms": 500_000,
    "blend.word_weights": 4000,
}
HEADS = {
    "english": Head(
        "cspc_plus:laptop",
        {
            "us_grants_2018": 0.8,
            "us_abstracts_2006_2018": 0.6,
            "us_grants_1976_2021": 0.4,
            "worldwide_1965_2015": 0.4,
            "topics": 0.4,
            "nuclear": 0.3,
            "us_titles": 0.3,
            "topic_titles": 0.3,
        },
        {
            "data.max_tokens": 112,
            "encoder.lora_rank": 16,
            "encoder.export": "updates",
            "encoder.dropout": 0.0,
            "loss.scheme_weight": 0.2,
            "train.epochs": 1,
            "train.batch_size": 32,
            "train.checkpoint_every": 100,
            "train.log_every": 50,
            "blend.source_weight": 0.3,
            "blend.words_suffice": 0.8,
        },
    ),
    "multilingual": Head(
        "cspc_plus:quick",
        {
            **dict.fromkeys(["pt", "zh", "ko", "more_pt", "pt_titles", "more_zh"], 1.0),
            **dict.fromkeys(["zh_titles", "zh_aviation", "more_ko", "ko_scheme"], 1.0),
            "ja_titles": 0.5,
            "us_titles": 0.5,
        },
        {
            "encoder.name": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
            "encoder.lower_case": True,
            "data.max_tokens": 64,
            "model.dropout": 0.3,
            "loss.scheme_weight": 0.15,
            "train.head_learning_rate": 1e-3,
            "blend.by_language": True,
        },
    ),
}


def settings_of(head: Head, data: Path, prepared: Path) -> Settings:
    """Test files stay out: the card alone reads them."""

    def files(split: str) -> dict[str, float]:
        paths = {prepared / name / f"{split}.jsonl": x for name, x in head.sources.items()}
        return {str(path): weight for path, weight in paths.items() if path.exists()}

    train = {str(data / "uspto-week/train.jsonl.xz"): 1.0} | files("train")
    inputs = {
        "data.source": ",".join(train),
        "data.weights": tuple(train.values()),
        "data.validation": ",".join(
            [str(data / "uspto-week/validation.jsonl.xz"), *files("validation")]
        ),
        "data.titles": prepared / "ipc_20260101.txt",
        "data.group_titles": prepared / "cpc_20260501.txt",
        "blend.source": ",".join(files("words")),
        "blend.catchwords": prepared / "catchwords.txt",
        "blend.usage": prepared / "usage.txt",
    }
    return load_config(head.config, {**SETTINGS, **inputs, **head.changes})


def main(data: Path, prepared: Path, workdir: Path, *only: Path) -> None:
    for name in map(str, only or HEADS):
        if not train_and_export(settings_of(HEADS[name], data, prepared), workdir / name).figures:
            sys.exit("Stopped. The same command goes on from here.")
        model = weights_only(load_model(workdir / name / "model"))
        save_model(model, Output(READY / name, overwrite=True))


if __name__ == "__main__":
    if not sys.argv[3:]:
        sys.exit(__doc__)
    logging.basicConfig(format="%(message)s", force=True)  # Importing Orbax has set another.
    logging.getLogger("cspc_jax").setLevel(logging.INFO)
    main(*map(Path, sys.argv[1:]))
