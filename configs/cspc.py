"""CSPC-LA (Gui, Hao, Shi and Zhang: Structural Patent Classification Using Label Hierarchy
Optimization).

    python launch/train.py --config=configs/cspc.py          MiniLM, fine-tuned
    python launch/train.py --config=configs/cspc.py:frozen   from cached vectors, for a CPU
    python launch/train.py --config=configs/cspc.py:tiny     a 2-layer BERT, fine-tuned on a CPU
    python launch/train.py --config=configs/cspc.py:paper    the paper's encoder and settings
    python launch/train.py --config=configs/cspc.py:node     that encoder, on a node of 8 GPUs

Its values are the defaults in cspc_jax/config_schema.py. docs/configuration.md explains each key;
docs/results.md has scores, and docs/performance.md times.
"""

from typing import Any

from ml_collections import ConfigDict

from cspc_jax.config_schema import Settings
from cspc_jax.training.settings import apply_preset, as_config

PRESETS: dict[str, dict[str, Any]] = {
    "frozen": {
        "encoder.frozen": True,
        "train.epochs": 6,
        "train.batch_size": 32,
        "model.dropout": 0.3,
        "train.learning_rate": 2e-4,
        "train.head_learning_rate": 4e-3,
    },
    "tiny": {
        "encoder.name": "google/bert_uncased_L-2_H-128_A-2",
        "data.max_claims": 4,
        "data.max_tokens": 128,
        "train.epochs": 1,
        "train.encoder_learning_rate": 5e-4,
        "train.learning_rate": 1e-3,
        "train.head_learning_rate": 5e-3,
    },
    "paper": {
        "encoder.name": "anferico/bert-for-patents",
        "train.epochs": 1,
        "train.batch_size": 8,
        "train.encoder_learning_rate": 1e-5,
        "train.learning_rate": 1e-5,
        "train.head_learning_rate": 1e-3,
        "train.schedule": "constant",
        "train.warmup": 0.0,
        "train.weight_decay": 0.0,
        "train.clip_norm": 0.0,
    },
}
PRESETS["node"] = PRESETS["paper"] | {
    "train.batch_size": 64,  # 8 patents a GPU. The rates grow with the root of the batch.
    "train.encoder_learning_rate": 3e-5,
    "train.learning_rate": 3e-5,
    "train.head_learning_rate": 3e-3,
    "train.warmup": 0.06,
    "train.clip_norm": 1.0,
}


def get_config(preset: str = "") -> ConfigDict:
    return apply_preset(as_config(Settings()), PRESETS, preset)
