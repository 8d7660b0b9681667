"""Ways to read a patent's claims. Each gives `views` of every claim, for the gate to weigh."""

import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float

from cspc_jax.config_schema import ModelSettings
from cspc_jax.models.gat import GatStack
from cspc_jax.models.graphs import Graphs

Claims = Float[Array, "N D"]


class NoClaims(nnx.Module):
    views = 0

    def __call__(self, claims: Claims, graphs: Graphs) -> list[Claims]:
        return []


class PlainClaims(nnx.Module):
    views = 1

    def __call__(self, claims: Claims, graphs: Graphs) -> list[Claims]:
        return [claims]


class IndependentClaims(nnx.Module):
    """All claims, and the independent ones apart."""

    views = 2

    def __call__(self, claims: Claims, graphs: Graphs) -> list[Claims]:
        return [claims, jnp.where(graphs.independent[:, None], claims, 0)]


class ClaimGats(nnx.Module):
    """One stack over the citation graph and one over the co-reference graph."""

    views = 2

    def __init__(self, width: int, heads: int, depth: int, start_at_zero: bool, *, rngs: nnx.Rngs):
        self.citation_gat = GatStack(width, heads, depth, start_at_zero, rngs=rngs)
        self.sibling_gat = GatStack(width, heads, depth, start_at_zero, rngs=rngs)

    def __call__(self, claims: Claims, graphs: Graphs) -> list[Claims]:
        return [
            self.citation_gat(claims, graphs.citations),
            self.sibling_gat(claims, graphs.siblings),
        ]


ClaimEncoder = NoClaims | PlainClaims | IndependentClaims | ClaimGats


def claim_encoder(
    settings: ModelSettings, width: int, start_at_zero: bool, rngs: nnx.Rngs
) -> ClaimEncoder:
    if settings.claims == "graphs":
        return ClaimGats(width, settings.gat_heads, settings.gat_layers, start_at_zero, rngs=rngs)
    if settings.claims == "roots":
        return IndependentClaims()
    return PlainClaims() if settings.claims == "mean" else NoClaims()
