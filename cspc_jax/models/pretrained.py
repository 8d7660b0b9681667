"""Hugging Face checkpoints of BERT, MPNet, RoBERTa and XLM-R, translated to our module."""

import json
import logging
import re
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from flax import serialization, traverse_util
from jaxtyping import Float

from cspc_jax.errors import CspcError
from cspc_jax.models.bert import BertConfig
from cspc_jax.models.torch_files import read_torch_file
from cspc_jax.models.weights import Weights

WEIGHT_FILES = ("model.safetensors", "flax_model.msgpack", "pytorch_model.bin")

_RENAMES = (
    (r"^(bert|mpnet|roberta)\.", ""),
    (r"embeddings\.word_embeddings\.\w+", "words.embedding"),
    (r"embeddings\.position_embeddings\.\w+", "positions.embedding"),
    (r"embeddings\.token_type_embeddings\.\w+", "token_types"),
    (r"encoder\.relative_attention_bias\.\w+", "distances.embedding"),
    (r"embeddings\.LayerNorm", "norm"),
    (r"encoder\.layer\.", "layers."),
    (r"attention\.(?:self|attn)\.([qkv])\w*", r"\1"),
    (r"attention\.(output\.dense|attn\.o)", "attention_out"),
    (r"attention\.(output\.)?LayerNorm", "attention_norm"),
    (r"intermediate\.dense", "mlp_in"),
    (r"output\.dense", "mlp_out"),
    (r"output\.LayerNorm", "mlp_norm"),
    (r"norm\.(weight|gamma)$", "norm.scale"),
    (r"\.beta$", ".bias"),
)
_TASK_HEADS = re.compile(r"(pooler|cls|lm_head|classifier)\.|embeddings\.(position|token_type)_ids")
_FAMILIES = {"bert": "BERT", "mpnet": "MPNet", "roberta": "RoBERTa", "xlm-roberta": "XLM-R"}

# On import it warns that no model will work without PyTorch, which is not so here.
logging.getLogger("transformers").addFilter(
    lambda record: not record.getMessage().startswith("PyTorch was not found")
)


def read_hub_config(folder: Path, name: str) -> Any:
    stored = json.loads((folder / "config.json").read_bytes())
    if (kind := stored.pop("model_type", "bert")) not in _FAMILIES:
        raise CspcError(f"{name} is a {kind} model. Choose one of {', '.join(_FAMILIES.values())}.")
    from transformers import AutoConfig  # Slow to import; exports don't need it.

    hub = AutoConfig.for_model(kind, **stored)
    if hub.hidden_act != "gelu" or stored.get("position_embedding_type", "absolute") != "absolute":
        raise CspcError(f"{name}: only encoders with GELU and absolute positions are supported.")
    return hub


def bert_config(hub: Any, pooling: str) -> BertConfig:
    kind = hub.model_type
    first_position = 0 if kind == "bert" else hub.pad_token_id + 1
    return BertConfig(
        vocabulary=hub.vocab_size,
        width=hub.hidden_size,
        layers=hub.num_hidden_layers,
        heads=hub.num_attention_heads,
        mlp_width=hub.intermediate_size,
        positions=hub.max_position_embeddings - first_position,
        norm_epsilon=hub.layer_norm_eps,
        relative_buckets=hub.relative_attention_num_buckets if kind == "mpnet" else 0,
        pooling=pooling,
    )


def read_weights(folder: Path, config: BertConfig) -> dict[str, Float[np.ndarray, "..."]]:
    weights = {}
    for name, tensor in _read_tensors(folder).items():
        for pattern, replacement in _RENAMES:
            name = re.sub(pattern, replacement, name)
        if name.endswith(".weight"):  # PyTorch stores a linear layer as (out, in).
            name, tensor = name.removesuffix("weight") + "kernel", tensor.T
        if not _TASK_HEADS.match(name):
            weights[name] = np.asarray(tensor, np.float32)
    for layer in range(config.layers):
        for leaf in ("kernel", "bias"):
            names = [f"layers.{layer}.{part}.{leaf}" for part in "qkv"]
            if all(name in weights for name in names):
                fused = np.concatenate([weights.pop(name) for name in names], axis=-1)
                weights[f"layers.{layer}.qkv.{leaf}"] = fused
    if "positions.embedding" in weights:
        # Every token is of type 0, so that type's vector folds into the positions.
        first_type = weights.pop("token_types", np.zeros(1, np.float32))[0]
        positions = weights["positions.embedding"][-config.positions :]
        weights["positions.embedding"] = positions + first_type
    return weights


def _read_tensors(folder: Path) -> Weights:
    safetensors_file, flax_file, torch_file = (folder / name for name in WEIGHT_FILES)
    if safetensors_file.exists():
        return safetensors.numpy.load_file(safetensors_file)
    if flax_file.exists():
        tree = serialization.msgpack_restore(flax_file.read_bytes())
        return traverse_util.flatten_dict(tree, sep=".")
    if torch_file.exists():
        return read_torch_file(torch_file)
    raise CspcError(f"{folder} has no weights: none of {', '.join(WEIGHT_FILES)}.")
