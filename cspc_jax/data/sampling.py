"""Which patents make each step. A function of the seed alone, so a run resumes anywhere."""

import collections
import heapq
from collections.abc import Sequence

import numpy as np
from jaxtyping import Int

Indices = Int[np.ndarray, " B"]


def mixed_draws(
    labels: Sequence[Sequence[str]], count: int, by_label: float, rng: np.random.Generator
) -> Indices:
    """Each draw is uniform over patents or, with probability `by_label`, uniform over labels."""
    patents_of = collections.defaultdict(list)
    for patent, symbols in enumerate(labels):
        for symbol in symbols:
            patents_of[symbol].append(patent)
    pools = list(patents_of.values())
    labelled = [patent for patent, symbols in enumerate(labels) if symbols]
    draws = np.resize(rng.permutation(labelled), count)
    for place in np.flatnonzero(rng.random(count) < by_label):
        pool = pools[rng.integers(len(pools))]
        draws[place] = pool[rng.integers(len(pool))]
    return draws


def deal(items: Indices, costs: Int[np.ndarray, " examples"], hands: int) -> list[Indices]:
    """Hands of equal size and nearly equal cost: the dearest item goes to the cheapest hand.

    With steps and devices dealt so, one static token budget fits them all with little to spare.
    """
    size = -(-len(items) // hands)
    dealt: list[list[int]] = [[] for _ in range(hands)]
    open_hands = [(0, hand) for hand in range(hands)]
    for item in items[np.argsort(-costs[items], kind="stable")].tolist():
        total, hand = heapq.heappop(open_hands)
        dealt[hand].append(item)
        if len(dealt[hand]) < size:
            heapq.heappush(open_hands, (total + int(costs[item]), hand))
    return [np.array(hand, np.int64) for hand in dealt]
