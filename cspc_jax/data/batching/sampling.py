"""Which patents make each step. A function of the seed alone, so a run resumes anywhere."""

import collections
import heapq
from collections.abc import Sequence

import numpy as np
from jaxtyping import Int

Indices = Int[np.ndarray, " B"]
Labels = Sequence[Sequence[str]]  # Of each patent.


def epoch_draws(
    labels: Labels, batch_size: int, by_label: float, rng: np.random.Generator
) -> Indices:
    """Whole batches of every patent once, and of as many draws by label as make up that share."""
    labelled = [patent for patent, symbols in enumerate(labels) if symbols]
    wanted = round(len(labelled) / (1 - by_label)) if by_label < 1 else len(labelled)
    count = -(-wanted // batch_size) * batch_size
    extra = min(round(by_label * count), count - len(labelled)) if by_label < 1 else count
    plain = np.resize(rng.permutation(labelled), count - extra)
    return np.concatenate([plain, draws_by_label(labels, extra, rng)])


def draws_by_label(labels: Labels, count: int, rng: np.random.Generator) -> Indices:
    """Uniform over labels, and then over the label's patents."""
    patents_of = collections.defaultdict(list)
    for patent, symbols in enumerate(labels):
        for symbol in symbols:
            patents_of[symbol].append(patent)
    pools = list(patents_of.values())
    chosen = (pools[rng.integers(len(pools))] for _ in range(count))
    return np.array([pool[rng.integers(len(pool))] for pool in chosen], np.int64)


def replacing_draws(
    labels: Labels, count: int, by_label: float, rng: np.random.Generator
) -> Indices:
    """Draws by label take the place of others, which is right where all or none are by label.

    `epoch_draws` would do as well, but a stopped run needs these very draws to go on.
    """
    labelled = [patent for patent, symbols in enumerate(labels) if symbols]
    draws = np.resize(rng.permutation(labelled), count)
    places = np.flatnonzero(rng.random(count) < by_label)
    draws[places] = draws_by_label(labels, len(places), rng)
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
