"""Ways to estimate a method's quality from labelled rows."""

import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Int
from sklearn.model_selection import GroupKFold, KFold
from tqdm import tqdm

from cspc_jax.errors import CspcError
from cspc_jax.files.streams import to_text
from cspc_jax.landscape.corpus import Labelled
from cspc_jax.landscape.methods.base import Fitted, Method
from cspc_jax.landscape.metrics import figures_of

Rows = Int[np.ndarray, " n"]
FOLDS = 5
_HELD_OUT = 0.15


class Run(NamedTuple):
    train: Rows
    test: Rows
    tuning: Rows | None = None  # Without, a method that needs such rows takes them from `train`.


def fit(method: Method, rows: Labelled, tuning: Labelled | None = None) -> Fitted:
    if tuning is None and method.needs_tuning_rows:
        kept, aside, _ = next(grouped_runs(rows), Run(np.arange(len(rows)), np.arange(len(rows))))
        rows, tuning = rows.take(kept), rows.take(aside)
    return Fitted(rows, method.fit(rows, tuning or rows))


def plain_runs(rows: Labelled) -> Iterator[Run]:
    folds = KFold(min(FOLDS, len(rows)), shuffle=True, random_state=0)
    return (Run(train, test) for train, test in folds.split(rows.truth))


def grouped_runs(rows: Labelled) -> Iterator[Run]:
    if (count := min(FOLDS, len(set(rows.groups)))) > 1:
        folds = GroupKFold(count, shuffle=True, random_state=0)
        for train, test in folds.split(rows.truth, groups=rows.groups):
            yield Run(train, test)


def paper_splits(rows: Labelled, folder: Path | None) -> dict[str, Rows]:
    """Five folds and the held-out rows, named as the paper's released files are."""
    names = [*(f"split-{fold + 1}" for fold in range(FOLDS)), "test-split"]
    if folder:
        listed = {name: to_text((folder / f"{name}.txt").read_bytes()).split() for name in names}
        splits = {n: np.flatnonzero(np.isin(rows.families, each)) for n, each in listed.items()}
    else:
        groups = np.random.default_rng(0).permutation(rows.groups.max() + 1)
        held, rest = np.split(groups, [round(_HELD_OUT * len(groups))])
        parts = zip(names, [*np.array_split(rest, FOLDS), held], strict=True)
        splits = {name: np.flatnonzero(np.isin(rows.groups, part)) for name, part in parts}
    if empty := [name for name in names if not len(splits[name])]:
        cause = (
            "its family numbers are not in the Family column"
            if folder
            else "there are too few rows"
        )
        raise CspcError(f"{empty[0]} would be empty: {cause}.")
    return splits


def paper_runs(rows: Labelled, folder: Path | None) -> Iterator[Run]:
    """Run i leaves fold i aside, tunes on the next, trains on three, scores the held-out rows."""
    *folds, test = paper_splits(rows, folder).values()
    for run in range(FOLDS):
        _, tuning, *train = folds[run:] + folds[:run]
        yield Run(np.concatenate(train), test, tuning)


def assignments(
    method: Method, rows: Labelled, run: Run, size: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The scores and categories of a run's test rows, after training on `size` random rows."""
    train = np.sort(np.random.default_rng(0).permutation(run.train)[:size])
    fitted = fit(method, rows.take(train), None if run.tuning is None else rows.take(run.tuning))
    scores = method.scores(fitted, rows.take(run.test).patents)
    return scores, method.assign(fitted, scores)


def evaluate(
    method: Method, rows: Labelled, runs: Sequence[Run], pooled: bool, size: int | None = None
) -> dict[str, float]:
    """Figures of the pooled predictions or the runs' mean, and each one's spread over the runs."""
    if len(runs) < 2:
        raise CspcError("There are too few distinct patents to estimate anything. Label more.")
    progress = tqdm(runs, "Cross-validating", leave=False, delay=10)
    said = [assignments(method, rows, run, size)[1] for run in progress]
    truths = [rows.truth[run.test] for run in runs]
    each = list(map(figures_of, said, truths))
    figures = {name: statistics.mean(run[name] for run in each) for name in each[0]}
    if pooled:
        figures = figures_of(np.concatenate(said), np.concatenate(truths))
    figures |= {f"{name}_spread": statistics.stdev(run[name] for run in each) for name in each[0]}
    return {name: round(value, 1) for name, value in figures.items()}
