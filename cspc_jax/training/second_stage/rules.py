"""A decision rule and figures for each scheme and level, from the held-out splits."""

import collections
from collections.abc import Callable, Mapping

from cspc_jax.chunks import chunks
from cspc_jax.classifier.parts.blend import Scored
from cspc_jax.classifier.parts.ranking import Ranker
from cspc_jax.data.dataset.dataset import Split
from cspc_jax.evaluation.decision import MOST_ASSIGNED, Candidates
from cspc_jax.evaluation.held_out import Evaluation
from cspc_jax.labels.target import Target

_PATENTS_AT_ONCE = 1024  # Of all their scores, only each level's best few are kept.

# From a split's name and some of its rows to their scores.
Scorer = Callable[[str, list[int]], Scored]


def evaluate_targets(
    ranker: Ranker, score: Scorer, splits: Mapping[str, Split]
) -> dict[Target, Evaluation]:
    """For every target, the network's own scheme first."""
    best = {name: _best_codes(ranker, score, name, len(split)) for name, split in splits.items()}
    return {
        target: Evaluation.of(
            {name: best[name].pop(target) for name in splits},
            {name: target.truths(split.codes(target.scheme)) for name, split in splits.items()},
        )
        for deepest in ranker.deepest_targets
        for target in (*deepest.above, deepest)
    }


def _best_codes(
    ranker: Ranker, score: Scorer, split: str, patents: int
) -> dict[Target, list[Candidates]]:
    best = collections.defaultdict(list)
    for rows in chunks(range(patents), _PATENTS_AT_ONCE):
        scored = score(split, rows)
        for deepest in ranker.deepest_targets:
            for levels in ranker(scored, deepest):
                for level, candidates in levels.items():
                    best[Target(deepest.scheme, level)].append(candidates[:MOST_ASSIGNED])
    return best
