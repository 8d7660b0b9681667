"""Everything that an exported model holds, and its form on disk. See docs/formats.md."""

import dataclasses
import functools
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
import safetensors.numpy
from flax import nnx
from jaxtyping import Float

from cspc_jax.chunks import chunks
from cspc_jax.config_schema import ModelSettings
from cspc_jax.data.batches import Capacity, gather_graphs, gather_vectors
from cspc_jax.data.examples import Example, Preprocessor
from cspc_jax.data.pinned_encoder import PinnedEncoder
from cspc_jax.data.text_encoder import TextEncoder
from cspc_jax.errors import CspcError
from cspc_jax.evaluation.decision import DecisionRule
from cspc_jax.evaluation.held_out import Evaluation
from cspc_jax.inference.blend import Blend, NetworkFeatures
from cspc_jax.inference.main_groups import MainGroups
from cspc_jax.inference.model_card import model_card
from cspc_jax.inference.neighbours import Neighbours
from cspc_jax.inference.seen import Seen
from cspc_jax.labels.aggregation import Parents
from cspc_jax.labels.captions import Caption, captions_of
from cspc_jax.labels.scheme import Scheme
from cspc_jax.models.graphs import Graphs
from cspc_jax.models.heads import LabelNodes
from cspc_jax.models.network import Network, Outputs, build_network, own_file
from cspc_jax.models.version_1 import renamed_from_version_1
from cspc_jax.models.weights import weights_of, with_weights
from cspc_jax.outputs import Output
from cspc_jax.storage import (
    file_digest,
    last_good,
    read_manifest,
    refusing_damage,
    write_json,
)

FORMAT_VERSION = 2
MANIFEST = "model.json"
_CONTENTS = (
    "README.md encoder selector network.safetensors blend.json terms.npz words.npz "
    "neighbours.json neighbours.npy groups.json groups.npy seen.npy network.py"
).split()
_OWN_CODE = "network.py"
_PATENTS_PER_CALL = 4


@dataclasses.dataclass(frozen=True)
class TrainedModel:
    preprocessor: Preprocessor
    network: Network
    network_settings: ModelSettings
    scheme: Scheme
    parents: Parents
    blend: Blend
    rule: DecisionRule
    neighbours: Neighbours
    groups: MainGroups
    seen: Seen
    about: dict[str, Any]  # Config, figures and library versions, for people to read.
    pinned_encoder: PinnedEncoder | None = None  # If set, it is stored in place of the encoder.

    def features(self, examples: Sequence[Example]) -> NetworkFeatures:
        capacity = Capacity.for_any(_PATENTS_PER_CALL, self.preprocessor.max_claims)
        logits, vectors = [], []
        for some in chunks(examples, _PATENTS_PER_CALL):
            texts = gather_vectors(some, capacity, self.preprocessor.encoder.width)
            outputs = _apply(*self._split_network, texts, gather_graphs(some, capacity))
            logits.append(np.asarray(outputs.logits)[0, : len(some)])
            vectors.append(np.asarray(outputs.patents)[: len(some)])
        return NetworkFeatures(np.concatenate(logits), np.concatenate(vectors), examples)

    @functools.cached_property
    def captions(self) -> dict[str, Caption]:
        return captions_of(self.scheme)

    @functools.cached_property
    def _split_network(self) -> tuple[nnx.GraphDef, nnx.State]:
        return nnx.split(self.network)

    def evaluated(self, evaluation: Evaluation) -> "TrainedModel":
        about = self.about | {"figures": evaluation.figures}
        return dataclasses.replace(self, rule=evaluation.rule, about=about)

    @staticmethod
    def check_target(output: Output) -> None:
        output.check_folder(MANIFEST, _CONTENTS)

    def save(self, output: Output) -> None:
        with output.folder(MANIFEST, _CONTENTS) as scratch:
            if not self.pinned_encoder:
                self.preprocessor.encoder.save(scratch / "encoder")
            if self.preprocessor.selector is not self.preprocessor.encoder:
                self.preprocessor.selector.save(scratch / "selector")
            weights = safetensors.numpy.save(weights_of(self.network))
            (scratch / "network.safetensors").write_bytes(weights)
            self.blend.save(scratch)
            self.neighbours.save(scratch)
            self.groups.save(scratch)
            self.seen.save(scratch)
            network = dataclasses.asdict(self.network_settings)
            if file := own_file(network["head"]):
                shutil.copyfile(file, scratch / _OWN_CODE)
                network["head"] = f"{_OWN_CODE}:{network['head'].rpartition(':')[2]}"
            files = sorted(path for path in scratch.rglob("*") if path.is_file())
            manifest = {
                "format_version": FORMAT_VERSION,
                "files": {
                    path.relative_to(scratch).as_posix(): file_digest(path) for path in files
                },
                "pinned_encoder": self.pinned_encoder and dataclasses.asdict(self.pinned_encoder),
                "max_claims": self.preprocessor.max_claims,
                "selection": self.preprocessor.selection,
                "network": network,
                "about": self.about,
                "scheme": dataclasses.asdict(self.scheme),
                "rule": dataclasses.asdict(self.rule),
                "parents": self.parents,
            }
            write_json(scratch / MANIFEST, manifest)
            megabytes = sum(path.stat().st_size for path in files) / 1e6
            card = model_card(self.about, self.scheme, megabytes)
            (scratch / "README.md").write_text(card, encoding="utf-8")

    @classmethod
    def load(
        cls, folder: Path, cache_dir: Path | None = None, trust_code: bool = False
    ) -> "TrainedModel":
        folder = model_folder(folder)
        manifest = read_manifest(folder / MANIFEST, "model", FORMAT_VERSION)
        with refusing_damage(folder, "model"):
            for name, digest in manifest["files"].items():
                if file_digest(folder / name) != digest:
                    raise CspcError(f"{folder / name} is damaged. Copy or export the model again.")
            settings = _network_settings(manifest["network"], folder, trust_code)
            precision = manifest["about"]["config"]["encoder"]["precision"]
            pinned = None
            if manifest.get("pinned_encoder"):
                pinned = PinnedEncoder(**manifest["pinned_encoder"])
                encoder = pinned.open(cache_dir, precision)
            else:
                encoder = TextEncoder.load(folder / "encoder", cache_dir, None, precision)
            selector = encoder
            if "selector/encoder.json" in manifest["files"]:
                selector = TextEncoder.load(folder / "selector", cache_dir, None, precision)
            scheme = Scheme(**manifest["scheme"])
            parents = tuple(map(tuple, manifest["parents"]))
            neighbours = Neighbours.load(folder)
            weights = safetensors.numpy.load_file(folder / "network.safetensors")
            if manifest["format_version"] == 1:
                weights = renamed_from_version_1(weights)

            def build() -> Network:
                nodes = LabelNodes.blank(scheme, parents, encoder.width)
                return build_network(settings, nodes, nnx.Rngs(0))

            return cls(
                preprocessor=Preprocessor(
                    encoder, selector, manifest["max_claims"], manifest["selection"]
                ),
                network=with_weights(build, weights),
                network_settings=settings,
                scheme=scheme,
                parents=parents,
                blend=Blend.load(folder, scheme, neighbours),
                rule=DecisionRule(**manifest["rule"]),
                neighbours=neighbours,
                groups=MainGroups.load(folder),
                seen=Seen.load(folder, neighbours.ids),
                about=manifest["about"],
                pinned_encoder=pinned,
            )


def model_folder(folder: Path) -> Path:
    """A workdir stands for its model."""
    is_workdir = not (folder / MANIFEST).exists() and last_good(folder / "model").is_dir()
    return last_good(folder / "model") if is_workdir else folder


def _network_settings(stored: dict[str, Any], folder: Path, trust_code: bool) -> ModelSettings:
    if not own_file(stored["head"]):
        return ModelSettings(**stored)
    if not trust_code:
        raise CspcError(
            f"This model runs code of its own, {folder / _OWN_CODE}. If you trust it, give "
            "--trust-code, or trust_code=True in Python."
        )
    name = stored["head"].rpartition(":")[2]
    return dataclasses.replace(ModelSettings(**stored), head=f"{folder / _OWN_CODE}:{name}")


@functools.partial(jax.jit, static_argnums=0)
def _apply(
    graph: nnx.GraphDef, state: nnx.State, texts: Float[np.ndarray, "S D"], graphs: Graphs
) -> Outputs:
    return nnx.merge(graph, state)(texts, graphs)
