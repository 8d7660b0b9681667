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


def balanced_partition(
    items: Indices, costs: Int[np.ndarray, " examples"], count: int
) -> list[Indices]:
    """Parts of equal size and nearly equal cost: the dearest item goes to the cheapest part.

    With steps and devices partitioned so, one static shape fits them all with little to spare.
    """
    size = -(-len(items) // count)
    parts: list[list[int]] = [[] for _ in range(count)]
    unfilled = [(0, part) for part in range(count)]
    for item in items[np.argsort(-costs[items], kind="stable")].tolist():
        total, part = heapq.heappop(unfilled)
        parts[part].append(item)
        if len(parts[part]) < size:
            heapq.heappush(unfilled, (total + int(costs[item]), part))
    return [np.array(part, np.int64) for part in parts]
