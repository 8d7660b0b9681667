"""One linear layer."""

from flax import nnx
from jaxtyping import Array, Float

from cspc_jax.config_schema import ModelSettings
from cspc_jax.models.dropout import Key
from cspc_jax.models.heads import Head, LabelNodes
from cspc_jax.models.output_layer import OutputLayer


class LinearHead(Head):
    def __init__(self, labels: LabelNodes, settings: ModelSettings, *, rngs: nnx.Rngs):
        self.classifier = OutputLayer(labels.width, labels.count, rngs=rngs)

    def __call__(self, patents: Float[Array, "B D"], key: Key | None) -> Float[Array, "B C"]:
        return self.classifier(patents)

    def label_vectors(self) -> Float[Array, "C D"]:
        return self.classifier.kernel[...].T
