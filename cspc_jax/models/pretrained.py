"""Hugging Face checkpoints of BERT and MPNet, translated to our module."""

import json
import re
from pathlib import Path

import numpy as np
import safetensors.numpy
from flax import serialization, traverse_util
from jaxtyping import Float

from cspc_jax.errors import CspcError
from cspc_jax.models.bert import BertConfig
from cspc_jax.models.weights import Weights

WEIGHT_FILES = ("model.safetensors", "flax_model.msgpack")

_RENAMES = (
    (r"^(bert|mpnet)\.", ""),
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
_TASK_HEADS = re.compile(r"(pooler|cls|lm_head|classifier)\.|embeddings\.position_ids")
_MPNET_FIRST_POSITION = 2  # MPNet counts positions from its padding id plus one.


def read_config(folder: Path, pooling: str) -> BertConfig:
    from transformers import BertConfig as HubBertConfig  # Slow to import; exports don't need it.
    from transformers import MPNetConfig

    stored = json.loads((folder / "config.json").read_bytes())
    kind = stored.get("model_type", "bert")
    if kind not in ("bert", "mpnet"):
        raise CspcError(f"{folder} holds a {kind} model. Choose a BERT or MPNet encoder.")
    hub = (MPNetConfig if kind == "mpnet" else HubBertConfig).from_dict(stored)
    if hub.hidden_act != "gelu" or stored.get("position_embedding_type", "absolute") != "absolute":
        raise CspcError(f"{folder}: only encoders with GELU and absolute positions are supported.")
    return BertConfig(
        vocabulary=hub.vocab_size,
        width=hub.hidden_size,
        layers=hub.num_hidden_layers,
        heads=hub.num_attention_heads,
        mlp_width=hub.intermediate_size,
        positions=hub.max_position_embeddings - (_MPNET_FIRST_POSITION if kind == "mpnet" else 0),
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
    safetensors_file, flax_file = (folder / name for name in WEIGHT_FILES)
    if safetensors_file.exists():
        return safetensors.numpy.load_file(safetensors_file)
    if flax_file.exists():
        tree = serialization.msgpack_restore(flax_file.read_bytes())
        return traverse_util.flatten_dict(tree, sep=".")
    raise CspcError(
        f"{folder} has neither {' nor '.join(WEIGHT_FILES)}. Pickled weights are never loaded: "
        "convert them with transformers' save_pretrained."
    )
