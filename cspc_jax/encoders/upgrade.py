"""An encoder that an earlier model or landscape stored, made into one of today's."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.numpy

from cspc_jax.models.families.bert import BertConfig
from cspc_jax.models.transformer import Architecture, Transformer

# Models of format 2 name no revision. These have the weights that the ready model's heads name.
_REVISIONS_OF_FORMAT_2 = {
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
}


def upgrade(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Those of encoder.json. Formats 1 and 2 know only BERT, and name no family."""
    architecture = {"family": BertConfig.family} | settings["bert"]
    return {"section_tokens": {}, "lower_case": False, **settings, "bert": architecture}


def upgrade_pinned(settings: Mapping[str, Any]) -> dict[str, Any]:
    revision = _REVISIONS_OF_FORMAT_2.get(settings["name"], "")
    return {"revision": revision, "weights_file": "model.safetensors"} | upgrade(settings)


def earlier_transformer(folder: Path, config: Architecture, precision: str) -> Transformer | None:
    """Where its weights are under our own names, not under those of `transformers`."""
    if not (file := folder / "weights.safetensors").exists():
        return None
    return config.with_weights(safetensors.numpy.load_file(file), precision)
