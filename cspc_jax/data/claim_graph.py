"""The two graphs over a patent's selected claims (equations 1 and 2)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from cspc_jax.patents.claims import Claim


class ClaimEdges(NamedTuple):
    """Sender and receiver, as positions among the selected claims. Self-loops are included."""

    citations: Int[np.ndarray, "E 2"]  # From child to parent.
    siblings: Int[np.ndarray, "E2 2"]  # Both ways.


def independent_among(claims: Sequence[Claim], selected: Sequence[int]) -> tuple[int, ...]:
    """The edges can't tell: a claim whose parents were not selected has none either."""
    return tuple(node for node, position in enumerate(selected) if not claims[position].parents)


def reconstruct_edges(claims: Sequence[Claim], selected: Sequence[int]) -> ClaimEdges:
    node_of = {position: node for node, position in enumerate(selected)}
    # What stands in for a claim as a parent: itself if selected, else its nearest selected
    # ancestors, else the independent claims that it descends from.
    stand_ins: dict[int, set[int]] = {}
    groups: list[set[int]] = []
    for position, claim in enumerate(claims):
        above = set().union(*(stand_ins[parent] for parent in claim.parents))
        above = above & node_of.keys() or above
        stand_ins[claim.number] = {position} if position in node_of or not above else above
        if position in node_of:
            groups.append(above)
    nodes = range(len(selected))
    loops = [(node, node) for node in nodes]
    citations = [
        (n, node_of[parent]) for n in nodes for parent in sorted(groups[n] & node_of.keys())
    ]
    siblings = [(a, b) for a in nodes for b in nodes if a != b and groups[a] & groups[b]]
    return ClaimEdges(
        *(np.array(loops + edges, np.int32).reshape(-1, 2) for edges in (citations, siblings))
    )
