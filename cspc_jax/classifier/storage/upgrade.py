"""A model of any earlier format, made into one of today's as it is opened.

Its encoders are in `encoders/upgrade.py`, since runs and landscapes open those too.
"""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Shaped

from cspc_jax.classifier.parts.neighbours import Neighbours
from cspc_jax.classifier.parts.seen import Seen
from cspc_jax.classifier.parts.terms import english_stop_words
from cspc_jax.classifier.storage.index import SEEN
from cspc_jax.labels.scheme import Scheme
from cspc_jax.labels.target import Target
from cspc_jax.models.weights import Weights
from cspc_jax.patents.record import Patent
from cspc_jax.patents.symbols import CLASS, GROUP_LEVELS


class StoredModel(NamedTuple):
    """What its files hold."""

    manifest: dict[str, Any]
    blend: dict[str, Any]
    weights: Weights
    terms: dict[str, Shaped[np.ndarray, "..."]]  # Empty without a word model.
    groups: dict[str, Shaped[np.ndarray, "..."]]  # Empty without a group model.
    neighbours: Neighbours
    seen: Seen


def upgrade(stored: StoredModel, folder: Path) -> StoredModel:
    version = stored.manifest["format_version"]
    if "neighbours.json" in stored.manifest["files"]:
        stored = _with_index_inside(stored, folder)
    if version <= 1:
        stored = _from_format_1(stored)
    if version <= 2:
        stored = _from_format_2(stored)
    return _with_later_additions(stored)


def _with_index_inside(stored: StoredModel, folder: Path) -> StoredModel:
    """Earlier models hold their index themselves, and the earliest no hashes of their patents."""
    neighbours = Neighbours.load(folder)
    seen = stored.seen if (folder / SEEN).exists() else Seen.of(map(Patent, neighbours.ids))
    return stored._replace(neighbours=neighbours, seen=seen)


def _from_format_1(stored: StoredModel) -> StoredModel:
    """It has one source, one mix for all kinds of input, and a fixed list of stop words."""
    counts = stored.neighbours.indicators(Scheme.from_dict(stored.manifest["scheme"])).sum(0)
    blend = {"kinds": {}, "reads_all_claims": False, "word_floor": 0.03}
    if terms := stored.terms:
        terms = {"stop_words": np.array(sorted(english_stop_words()))} | terms
    has_label_head = "classifier.vectors" in stored.weights
    return stored._replace(
        blend=blend | {"label_counts": [counts.tolist()]} | stored.blend,
        weights={name_since_format_2(k, has_label_head): x for k, x in stored.weights.items()},
        terms=terms,
    )


def _from_format_2(stored: StoredModel) -> StoredModel:
    """At first it had no levels, recorded no languages, and knew the letters a to z alone."""
    manifest = stored.manifest
    if "rule" in manifest:
        manifest = {"rules": {Target("ipc").name: manifest["rule"]}} | manifest
    if terms := stored.terms:
        terms = {"any_script": np.array(False)} | terms
    return stored._replace(manifest={"languages": None} | manifest, terms=terms)


def _with_later_additions(stored: StoredModel) -> StoredModel:
    """What a model of format 3 may lack too. Classes then take the subclasses' rule."""
    rules = stored.manifest["rules"]
    schemes = (Target.named(name).scheme for name in rules)
    of_classes = {Target(name, CLASS).name: rules[Target(name).name] for name in schemes}
    if groups := stored.groups:
        groups = {f"{x} usage": np.zeros(len(groups["parents"])) for x in GROUP_LEVELS} | groups
    return stored._replace(
        manifest=stored.manifest | {"rules": of_classes | rules},
        blend={"by_language": False, "words_alone": {}, "words_suffice": 1.0} | stored.blend,
        groups=groups,
    )


def name_since_format_2(name: str, has_label_head: bool) -> str:
    """In format 1 the network had no patent encoder and no head."""
    if re.match(r"(citation|sibling)_gat\.", name):
        return f"patent_encoder.claims.{name}"
    if re.match(r"(gate|adapter)\.", name):
        return f"patent_encoder.{name}"
    return f"head.{name.removeprefix('classifier.') if has_label_head else name}"
