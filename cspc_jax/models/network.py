"""From the vectors of a batch's texts to label logits: claim graphs, gate, label tree, head."""

import dataclasses
import math
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from flax import nnx
from jaxtyping import Array, Bool, Float, Int

from cspc_jax.labels.aggregation import Parents
from cspc_jax.models.dropout import Key, dropout
from cspc_jax.models.fusion import Gate
from cspc_jax.models.gat import GatStack
from cspc_jax.models.label_head import LabelHead
from cspc_jax.models.operations import exact_float32, segment_mean, unit
from cspc_jax.models.tree_propagation import TreePropagation

_CLAIM_PARTS = {"graphs": 2, "roots": 2, "mean": 1, "none": 0}


@dataclasses.dataclass(frozen=True)
class NetworkConfig:
    """The `model` section of a config; docs/configuration.md explains each key."""

    claims: str = "graphs"
    gat_layers: int = 3
    gat_heads: int = 4
    gate: bool = True
    adapter: bool = False
    head: str = "tree"
    tree: str = "coding"
    tree_height: int = 3
    cross: bool = True
    aggregation: str = "ALL"
    label_scale: float = 20.0
    dropout: float = 0.1


class Graphs(NamedTuple):
    """A batch's structure. Its texts are B titles, then B abstracts, then N claims."""

    present: Bool[np.ndarray, "B 2"]  # Title, abstract.
    claim_owners: Int[np.ndarray, " N"]  # Each claim's patent; -1 for padding.
    citations: Int[np.ndarray, "E 2"]  # Sender, receiver. Padding loops on the last, spare claim.
    siblings: Int[np.ndarray, "E2 2"]

    @property
    def text_count(self) -> int:
        return self.present.size + len(self.claim_owners)


class Outputs(NamedTuple):
    logits: Float[Array, "V B C"]  # The prediction, then each level's if those are supervised.
    patents: Float[Array, "B D"]


def linear_head(width: int, labels: int, rngs: nnx.Rngs) -> nnx.Linear:
    prior = nnx.initializers.constant(-math.log(max(labels / 2 - 1, 1)))  # Two labels a patent.
    small = nnx.initializers.normal(0.01)
    return nnx.Linear(width, labels, kernel_init=small, bias_init=prior, rngs=rngs)


class Network(nnx.Module):
    def __init__(
        self,
        config: NetworkConfig,
        node_vectors: Float[Array, "N D"],
        labels: int,
        parents: Parents,
        *,
        rngs: nnx.Rngs,
    ):
        width = node_vectors.shape[1]
        self.config = config
        # Cosines with label texts mean something only while patents stay in the encoder's space.
        self.keeps_space = config.head == "labels"
        if config.claims == "graphs":
            shape = width, config.gat_heads, config.gat_layers, self.keeps_space
            self.citation_gat = GatStack(*shape, rngs=rngs)
            self.sibling_gat = GatStack(*shape, rngs=rngs)
        self.gate = Gate(2 + _CLAIM_PARTS[config.claims], width, config.gate)
        if config.adapter:
            zeros = nnx.initializers.zeros
            self.adapter = nnx.Linear(width, width, use_bias=False, kernel_init=zeros, rngs=rngs)
        if config.head == "tree":
            self.tree = TreePropagation(node_vectors, parents, config.cross, rngs=rngs)
        self.classifier: LabelHead | nnx.Linear = (
            LabelHead(node_vectors[:labels], parents, config.label_scale)
            if config.head == "labels"
            else linear_head(width, labels, rngs)
        )

    def __call__(
        self, texts: Float[Array, "S D"], graphs: Graphs, key: Key | None = None
    ) -> Outputs:
        with exact_float32():
            return self._outputs(texts, graphs, key)

    def _outputs(self, texts: Float[Array, "S D"], graphs: Graphs, key: Key | None) -> Outputs:
        patents = self.fuse(texts, graphs)
        features = dropout(patents, self.config.dropout, key)[None]
        if self.config.adapter:
            patents, features = (x + self.adapter(x) for x in (patents, features))
        if self.config.head == "tree":
            levels = self.tree(features[0])
            combine = jnp.sum if self.config.aggregation == "SUM" else jnp.mean  # Equation 14.
            features = combine(levels, axis=0, keepdims=True)
            if self.config.aggregation == "ALL":
                features = jnp.concatenate([features, levels])
        return Outputs(self.classifier(features), patents)

    def label_vectors(self) -> Float[Array, "C D"]:
        """What stands for each label: its leaf in the tree, or else its vector in the head."""
        if isinstance(self.classifier, LabelHead):
            return self.classifier.label_vectors()
        columns = self.classifier.kernel[...].T
        return self.tree.leaves[: len(columns)] if self.config.head == "tree" else columns

    def fuse(self, texts: Float[Array, "S D"], graphs: Graphs) -> Float[Array, "B D"]:
        count = len(graphs.present)
        if not self.keeps_space:
            # The GATs end in a layer norm. Titles and abstracts at the encoder's own, smaller
            # scale would lose the gate to them before either had learned anything.
            texts = unit(texts) * texts.shape[1] ** 0.5
        titles, abstracts, claims = jnp.split(texts, [count, 2 * count])
        views = [claims] * _CLAIM_PARTS[self.config.claims]
        if self.config.claims == "graphs":
            views = [
                self.citation_gat(claims, graphs.citations),
                self.sibling_gat(claims, graphs.siblings),
            ]
        elif self.config.claims == "roots":  # A claim that cites none has only its self-loop.
            cited = jnp.bincount(jnp.asarray(graphs.citations)[:, 0], length=len(claims))
            views = [claims, claims * (cited == 1)[:, None]]
        pooled = [segment_mean(view, graphs.claim_owners, count) for view in views]  # Equation 5.
        has_claims = (graphs.claim_owners == jnp.arange(count)[:, None]).any(1, keepdims=True)
        parts = jnp.stack([titles, abstracts, *pooled], axis=1)
        present = jnp.concatenate([graphs.present, *[has_claims] * len(views)], axis=1)
        return self.gate(unit(parts) if self.keeps_space else parts, present)
