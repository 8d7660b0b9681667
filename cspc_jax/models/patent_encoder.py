"""From the vectors of a batch's texts to one vector for each patent (equations 3 to 8)."""

import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float

from cspc_jax.config_schema import ModelSettings
from cspc_jax.models.claim_encoders import claim_encoder
from cspc_jax.models.dropout import Key, dropout
from cspc_jax.models.fusion import Gate
from cspc_jax.models.graphs import Graphs
from cspc_jax.models.operations import segment_mean, unit


class PatentEncoder(nnx.Module):
    """With `keep_text_space`, a patent starts as a mean of its texts' directions, so that its
    cosine with a text means something: the GATs start at zero, and the parts have length 1.
    """

    def __init__(
        self, settings: ModelSettings, width: int, keep_text_space: bool, *, rngs: nnx.Rngs
    ):
        self.keep_text_space, self.dropout = keep_text_space, settings.dropout
        self.claims = claim_encoder(settings, width, start_at_zero=keep_text_space, rngs=rngs)
        self.gate = Gate(2 + self.claims.views, width, learned=settings.gate)
        zeros = nnx.initializers.zeros
        self.adapter = (
            nnx.Linear(width, width, use_bias=False, kernel_init=zeros, rngs=rngs)
            if settings.adapter
            else None
        )

    def __call__(
        self, texts: Float[Array, "S D"], graphs: Graphs, key: Key | None = None
    ) -> Float[Array, "B D"]:
        count = len(graphs.present)
        if not self.keep_text_space:
            # The GATs end in a layer norm. Titles and abstracts at the encoder's own, smaller
            # scale would lose the gate to them before either had learned anything.
            texts = unit(texts) * texts.shape[1] ** 0.5
        titles, abstracts, claims = jnp.split(texts, [count, 2 * count])
        views = self.claims(claims, graphs)
        pooled = [segment_mean(view, graphs.claim_owners, count) for view in views]  # Equation 5.
        has_claims = (graphs.claim_owners == jnp.arange(count)[:, None]).any(1, keepdims=True)
        parts = jnp.stack([titles, abstracts, *pooled], axis=1)
        present = jnp.concatenate([graphs.present, *(has_claims for _ in views)], axis=1)
        patents = self.gate(unit(parts) if self.keep_text_space else parts, present)
        patents = dropout(patents, self.dropout, key)
        return patents + self.adapter(patents) if self.adapter else patents
