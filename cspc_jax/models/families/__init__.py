"""The families of text encoders, one a file. docs/extending.md says how to add one."""

from collections.abc import Mapping
from typing import Any

from cspc_jax.models.families.bert import BertConfig
from cspc_jax.models.families.modern_bert import ModernBertConfig
from cspc_jax.models.transformer import Architecture

FAMILIES: tuple[type[Architecture], ...] = (BertConfig, ModernBertConfig)


def architecture_of(stored: Mapping[str, Any]) -> Architecture:
    """From its `to_dict`."""
    fields = dict(stored)
    family = fields.pop("family")
    return {each.family: each for each in FAMILIES}[family](**fields)
