"""CSPC-LA's head: up the label tree, then a linear layer (equations 10 to 15)."""

import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float

from cspc_jax.config_schema import ModelSettings
from cspc_jax.models.dropout import Key
from cspc_jax.models.heads import Head, LabelNodes
from cspc_jax.models.output_layer import OutputLayer
from cspc_jax.models.tree_propagation import TreePropagation


class TreeHead(Head):
    learning_rate_group = "rest"  # In the paper only the output layer has the head's rate.

    def __init__(self, labels: LabelNodes, settings: ModelSettings, *, rngs: nnx.Rngs):
        self.aggregation = settings.aggregation
        self.tree = TreePropagation(labels.vectors, labels.parents, settings.cross, rngs=rngs)
        self.classifier = OutputLayer(labels.width, labels.count, rngs=rngs)

    def __call__(self, patents: Float[Array, "B D"], key: Key | None) -> Float[Array, "V B C"]:
        levels = self.tree(patents)
        combine = jnp.sum if self.aggregation == "SUM" else jnp.mean  # Equation 14.
        features = combine(levels, axis=0, keepdims=True)
        if self.aggregation == "ALL":
            features = jnp.concatenate([features, levels])
        return self.classifier(features)

    def label_vectors(self) -> Float[Array, "C D"]:
        return self.tree.leaves[: self.classifier.out_features]
