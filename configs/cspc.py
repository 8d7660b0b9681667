"""CSPC-LA (Gui, Hao, Shi and Zhang: Structural Patent Classification Using Label Hierarchy
Optimization).

    python launch/train.py --config=configs/cspc.py          MiniLM, fine-tuned
    python launch/train.py --config=configs/cspc.py:frozen   from cached vectors, for a CPU
    python launch/train.py --config=configs/cspc.py:tiny     a 2-layer BERT, fine-tuned on a CPU
    python launch/train.py --config=configs/cspc.py:paper    the paper's encoder and settings
    python launch/train.py --config=configs/cspc.py:node     that encoder, on a node of 8 GPUs

docs/configuration.md explains each key; docs/results.md has times and scores.
"""

from typing import Any

from ml_collections import ConfigDict

from cspc_jax.training.settings import apply_preset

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
    config = ConfigDict()
    config.name = "cspc"
    config.data = dict(
        source="",
        titles="",
        group_titles="",
        columns="",
        max_claims=15,
        max_tokens=256,
        selection="similarity",
        selector="",
        dir="",
        workers=0,
        beam="",
    )
    config.encoder = dict(
        name="sentence-transformers/all-MiniLM-L6-v2",
        frozen=False,
        pooling="auto",
        prefix="auto",
        dropout=0.1,
        precision="auto",
        remat=False,
    )
    config.model = dict(
        claims="graphs",
        gat_layers=3,
        gat_heads=4,
        gate=True,
        adapter=False,
        head="tree",
        tree="coding",
        tree_height=3,
        cross=True,
        aggregation="ALL",
        label_scale=20.0,
        dropout=0.1,
    )
    config.loss = dict(name="focal_dice", focal_alpha=0.25, focal_gamma=2.0, scheme_weight=1.0)
    config.train = dict(
        seed=0,
        epochs=8,
        batch_size=16,
        accumulation=1,
        encoder_learning_rate=1e-4,
        learning_rate=3e-4,
        head_learning_rate=1e-3,
        schedule="linear",
        warmup=0.06,
        weight_decay=0.01,
        clip_norm=1.0,
        label_sampling=0.1,
        scheme_texts=0,
        log_every=10,
        checkpoint_every=1000,
        profile=False,
    )
    config.blend = dict(calibrate=False, words=False, neighbours=0)
    return apply_preset(config.lock(), PRESETS, preset)
