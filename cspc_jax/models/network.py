"""From the vectors of a batch's texts to label logits: a patent encoder, then a head."""

from typing import NamedTuple

from flax import nnx
from jaxtyping import Array, Float

from cspc_jax.config_schema import ModelSettings
from cspc_jax.models.dropout import Key, split_key
from cspc_jax.models.graphs import Graphs
from cspc_jax.models.heads import Head, LabelNodes, head_named
from cspc_jax.models.operations import exact_float32
from cspc_jax.models.patent_encoder import PatentEncoder


class Outputs(NamedTuple):
    logits: Float[Array, "V B C"]  # The prediction, then any others that are supervised too.
    patents: Float[Array, "B D"]


class Network(nnx.Module):
    def __init__(self, patent_encoder: PatentEncoder, head: Head):
        self.patent_encoder, self.head = patent_encoder, head

    def __call__(
        self, texts: Float[Array, "S D"], graphs: Graphs, key: Key | None = None
    ) -> Outputs:
        [head_key] = split_key(key, 1)
        with exact_float32():
            patents = self.patent_encoder(texts, graphs, key)
            logits = self.head(patents, head_key)
        return Outputs(logits if logits.ndim == 3 else logits[None], patents)


def build_network(settings: ModelSettings, labels: LabelNodes, rngs: nnx.Rngs) -> Network:
    head = head_named(settings.head)
    keep_text_space = settings.text_space == "keep"
    if settings.text_space == "auto":
        keep_text_space = head.needs_text_space
    patent_encoder = PatentEncoder(settings, labels.width, keep_text_space, rngs=rngs)
    return Network(patent_encoder, head(labels, settings, rngs=rngs))
