"""Examples gathered into arrays of one static shape."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from cspc_jax.data.examples import Example
from cspc_jax.data.packing import assign_rows, fill_rows
from cspc_jax.models.bert import PackedTokens
from cspc_jax.models.network import Graphs


class Capacity(NamedTuple):
    patents: int
    claims: int
    citations: int
    siblings: int
    rows: int = 0
    row_length: int = 0

    @classmethod
    def for_any(cls, patents: int, max_claims: int) -> "Capacity":
        """Room for the vectors of any `patents` examples."""
        citations = max_claims * (max_claims + 1) // 2
        return cls(patents, patents * max_claims, patents * citations, patents * max_claims**2)


def gather_graphs(examples: Sequence[Example], capacity: Capacity) -> Graphs:
    spare = capacity.claims
    graphs = Graphs(
        present=np.zeros((capacity.patents, 2), bool),
        claim_owners=np.full(spare + 1, -1, np.int32),
        citations=np.full((capacity.citations + 1, 2), spare, np.int32),
        siblings=np.full((capacity.siblings + 1, 2), spare, np.int32),
    )
    first_claim, used = 0, [0, 0]
    for index, example in enumerate(examples):
        graphs.present[index] = [len(tokens) > 0 for tokens in example.tokens[:2]]
        for kind, target in enumerate((graphs.citations, graphs.siblings)):
            edges = example.edges[kind]
            target[used[kind] : used[kind] + len(edges)] = edges + first_claim
            used[kind] += len(edges)
        graphs.claim_owners[first_claim : first_claim + len(example.claim_numbers)] = index
        first_claim += len(example.claim_numbers)
    return graphs


def gather_vectors(
    examples: Sequence[Example], capacity: Capacity, width: int
) -> Float[np.ndarray, "S D"]:
    vectors = np.zeros((2 * capacity.patents + capacity.claims + 1, width), np.float32)
    for example, slots in zip(examples, _text_slots(examples, capacity), strict=True):
        vectors[slots] = example.vectors
    return vectors


def gather_tokens(examples: Sequence[Example], capacity: Capacity) -> PackedTokens:
    texts = [np.zeros(0, np.int32)] * (2 * capacity.patents + capacity.claims)
    for example, slots in zip(examples, _text_slots(examples, capacity), strict=True):
        for slot, tokens in zip(slots, example.tokens, strict=True):
            texts[slot] = tokens
    rows = assign_rows([len(text) for text in texts], [capacity.row_length])
    return fill_rows(texts, rows, (capacity.rows, capacity.row_length))


def _text_slots(examples: Sequence[Example], capacity: Capacity) -> list[Int[np.ndarray, " S"]]:
    """Where each example's texts go: among the titles, the abstracts and the claims."""
    slots, end = [], 2 * capacity.patents
    for index, example in enumerate(examples):
        start, end = end, end + len(example.claim_numbers)
        slots.append(np.array([index, capacity.patents + index, *range(start, end)]))
    return slots
