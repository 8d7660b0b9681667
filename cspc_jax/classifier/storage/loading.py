"""A model opened from its folder."""

import dataclasses
import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import scipy.sparse
from flax import nnx
from jaxtyping import Shaped

from cspc_jax.classifier.model import TrainedModel
from cspc_jax.classifier.parts.blend import Blend, Mix, NeighbourVote
from cspc_jax.classifier.parts.main_groups import MainGroups
from cspc_jax.classifier.parts.neighbours import Neighbours
from cspc_jax.classifier.parts.seen import Seen
from cspc_jax.classifier.parts.terms import Terms
from cspc_jax.classifier.parts.words import WordModel
from cspc_jax.classifier.storage.groups import GROUP_MODEL, groups_from
from cspc_jax.classifier.storage.index import INDEX, SEEN, index_beside
from cspc_jax.classifier.storage.saving import FORMAT_VERSION, MANIFEST, OWN_CODE
from cspc_jax.classifier.storage.upgrade import StoredModel, upgrade
from cspc_jax.config_schema import ModelSettings
from cspc_jax.data.examples import Preprocessor
from cspc_jax.encoders.pinned import PinnedEncoder
from cspc_jax.encoders.text_encoder import TextEncoder
from cspc_jax.errors import CspcError
from cspc_jax.evaluation.decision import DecisionRule
from cspc_jax.labels.scheme import Scheme
from cspc_jax.labels.target import Target
from cspc_jax.models.heads import LabelNodes
from cspc_jax.models.network import Network, build_network, own_file
from cspc_jax.models.weights import dequantized, with_weights
from cspc_jax.storage.atomic import last_good
from cspc_jax.storage.manifests import file_digest, read_manifest, refusing_damage


def load_model(
    folder: Path, cache_dir: Path | None = None, trust_code: bool = False
) -> TrainedModel:
    folder = model_folder(folder)
    manifest = read_manifest(folder / MANIFEST, "model", FORMAT_VERSION)
    with refusing_damage(folder, "model"):
        stored = upgrade(_read(folder, manifest), folder)
        manifest = stored.manifest
        settings = _network_settings(manifest["network"], folder, trust_code)
        pinned = PinnedEncoder.load(folder, manifest)
        preprocessor = _preprocessor(folder, manifest, pinned, cache_dir)
        scheme, parents = (
            Scheme.from_dict(manifest["scheme"]),
            tuple(map(tuple, manifest["parents"])),
        )
        blend = _blend(folder, stored, scheme)

        def build() -> Network:
            nodes = LabelNodes.blank(scheme, parents, preprocessor.encoder.width)
            return build_network(settings, nodes, nnx.Rngs(0))

        return TrainedModel(
            preprocessor=preprocessor,
            network=with_weights(build, stored.weights),
            network_settings=settings,
            scheme=scheme,
            parents=parents,
            blend=blend,
            rules={Target.named(k): DecisionRule(**x) for k, x in manifest["rules"].items()},
            neighbours=stored.neighbours,
            groups=groups_from(stored.groups, scheme, blend) if stored.groups else None,
            main_groups=MainGroups.load(folder),
            languages=manifest["languages"],
            seen=stored.seen,
            about=manifest["about"],
            pinned_encoder=pinned,
        )


def model_folder(folder: Path) -> Path:
    """A workdir stands for its model."""
    is_workdir = not (folder / MANIFEST).exists() and last_good(folder / "model").is_dir()
    return last_good(folder / "model") if is_workdir else folder


def _read(folder: Path, manifest: dict[str, Any]) -> StoredModel:
    for name, digest in manifest["files"].items():
        if file_digest(folder / name) != digest:
            raise CspcError(f"{folder / name} is damaged. Copy or export the model again.")
    index = index_beside(folder)
    seen = [x / SEEN for x in (folder, index) if x and (x / SEEN).exists()]
    return StoredModel(
        manifest,
        blend=json.loads((folder / "blend.json").read_bytes()),
        weights=dequantized(safetensors.numpy.load_file(folder / "network.safetensors")),
        terms=_arrays(folder / "terms.npz"),
        groups=_arrays(folder / GROUP_MODEL),
        neighbours=Neighbours.load(index) if index else Neighbours.empty(),
        seen=Seen(np.load(seen[0])) if seen else Seen.of([]),
    )


def _arrays(path: Path) -> dict[str, Shaped[np.ndarray, "..."]]:
    if not path.exists():
        return {}
    with np.load(path) as arrays:
        return dict(arrays)


def _preprocessor(
    folder: Path, manifest: dict[str, Any], pinned: PinnedEncoder | None, cache_dir: Path | None
) -> Preprocessor:
    precision = manifest["about"]["config"]["encoder"]["precision"]
    if pinned:
        encoder = pinned.open(cache_dir, precision)
    else:
        encoder = TextEncoder.load(folder / "encoder", cache_dir, None, precision)
    selector = encoder
    if "selector/encoder.json" in manifest["files"]:
        selector = TextEncoder.load(folder / "selector", cache_dir, None, precision)
    elif pinned and pinned.updates and manifest["selection"] == "similarity":
        selector = dataclasses.replace(pinned, updates={}).open(cache_dir, precision)
    return Preprocessor(encoder, selector, manifest["max_claims"], manifest["selection"])


def _blend(folder: Path, stored: StoredModel, scheme: Scheme) -> Blend:
    blend, arrays, words = stored.blend, stored.terms, None
    if blend["weights"] is None:
        return Blend()
    if blend["voters"] and not stored.neighbours.ids:
        raise CspcError(
            f"The model in {folder} has its nearest training patents vote, and so needs its run's "
            f"{INDEX}/ beside it. For one that stands alone: cspc export WORKDIR "
            "--config.blend.neighbours=0"
        )
    if "words" in blend["weights"]:
        stop_words = frozenset(arrays["stop_words"].tolist())
        terms = Terms(
            stop_words, arrays["buckets"], arrays["importance"], bool(arrays["any_script"])
        )
        words = WordModel(terms, scipy.sparse.load_npz(folder / "words.npz"))
    return Blend(
        label_counts=blend["label_counts"],
        words=words,
        reads_all_claims=blend["reads_all_claims"],
        word_floor=blend["word_floor"],
        vote=NeighbourVote(stored.neighbours, scheme, blend["voters"]) if blend["voters"] else None,
        mix=Mix(blend["weights"], blend["calibration"]),
        mix_of_kind={kind: Mix(**mix) for kind, mix in blend["kinds"].items()},
        by_language=blend["by_language"],
        words_alone={kind: Mix(**mix) for kind, mix in blend["words_alone"].items()},
        words_suffice=blend["words_suffice"],
    )


def _network_settings(stored: dict[str, Any], folder: Path, trust_code: bool) -> ModelSettings:
    if not own_file(stored["head"]):
        return ModelSettings(**stored)
    if not trust_code:
        raise CspcError(
            f"This model runs code of its own, {folder / OWN_CODE}. If you trust it, give "
            "--trust-code, or trust_code=True in Python."
        )
    name = stored["head"].rpartition(":")[2]
    return dataclasses.replace(ModelSettings(**stored), head=f"{folder / OWN_CODE}:{name}")
