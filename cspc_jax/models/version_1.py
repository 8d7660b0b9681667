"""Parameters by the names of format 1, where the network had no patent encoder and no head."""

import re
from collections.abc import Mapping
from typing import TypeVar

Value = TypeVar("Value")


def renamed_from_version_1(network: Mapping[str, Value]) -> dict[str, Value]:
    """A network's parameters, by names such as `gate.bias`."""
    has_label_head = "classifier.vectors" in network
    return {_renamed(name, has_label_head): value for name, value in network.items()}


def renamed_checkpoint(arrays: Mapping[str, Value]) -> dict[str, Value]:
    """A checkpoint's arrays, by names such as `parameters-network-gate-bias-value`."""
    has_label_head = "parameters-network-classifier-vectors-value" in arrays
    renamed = {}
    for name, value in arrays.items():
        name = name.replace("inner_states-classifier", "inner_states-head")
        before, network, after = name.partition("-network-")
        if network:
            after = _renamed(after.replace("-", "."), has_label_head).replace(".", "-")
        renamed[before + network + after] = value
    return renamed


def _renamed(name: str, has_label_head: bool) -> str:
    if re.match(r"(citation|sibling)_gat\.", name):
        return f"patent_encoder.claims.{name}"
    if re.match(r"(gate|adapter)\.", name):
        return f"patent_encoder.{name}"
    return f"head.{name.removeprefix('classifier.') if has_label_head else name}"
