"""How many labels chosen by `cspc landscape next` are worth 300 random ones? Prints a table.

python launch/simulate_labelling.py FILE...     fully labelled; an empty label means irrelevant
"""

import sys
from pathlib import Path

import numpy as np

from cspc_jax.evaluation.tables import markdown_table
from cspc_jax.files.entries import ReadOptions
from cspc_jax.files.reading import read_entries
from cspc_jax.landscape.active import most_useful
from cspc_jax.landscape.corpus import Labelled
from cspc_jax.landscape.features import Resources
from cspc_jax.landscape.label_columns import LabelColumns
from cspc_jax.landscape.methods.default import Default
from cspc_jax.landscape.metrics import figures_of
from cspc_jax.landscape.protocols import Rows, Run, fit, grouped_runs

RANDOM_LABELS, PER_ROUND = 300, 20
SIZES = range(PER_ROUND, RANDOM_LABELS + 1, PER_ROUND)


def simulate(method: Default, rows: Labelled, run: Run, seed: int) -> list[float]:
    """Macro F1 on the run's test rows: with random labels, then after each round of `next`."""

    def learn(labelled: Rows, waiting: Rows) -> tuple[float, Rows]:
        fitted = fit(method, rows.take(labelled))
        patents = rows.take(np.r_[run.test, waiting]).patents
        test, scores = np.split(method.scores(fitted, patents), [len(run.test)])
        vectors = method.resources.summary_vectors(patents)[len(run.test) :]
        figures = figures_of(method.assign(fitted, test), rows.truth[run.test])
        return figures["macro_f1"], waiting[most_useful(scores, vectors, PER_ROUND)]

    pool = np.random.default_rng(seed).permutation(run.train)
    curve, labelled = [learn(pool[:RANDOM_LABELS], pool[:0])[0]], pool[:PER_ROUND]
    for _ in SIZES:
        figure, chosen = learn(labelled, np.setdiff1d(pool, labelled))
        curve.append(figure)
        labelled = np.r_[labelled, chosen]
    return curve


def first_match(curve: np.ndarray) -> int:
    """The labels at which a curve first reaches its random figure; 300 if it never does."""
    return next((n for n, f1 in zip(SIZES, curve[1:], strict=True) if f1 >= curve[0]), SIZES[-1])


def main(files: list[str]) -> None:
    method, table = Default(Resources()), []
    for file in files:
        entries = list(read_entries([file], ReadOptions()))
        rows = Labelled.of(entries, LabelColumns.find(entries), empty_means_none=True)
        runs = enumerate(grouped_runs(rows))
        curves = np.array([simulate(method, rows, run, seed) for seed, run in runs])
        mean, each = curves.mean(0), np.mean([first_match(curve) for curve in curves])
        shown = mean[0], *(mean[1 + SIZES.index(size)] for size in (120, 200))
        table.append(
            [Path(file).name, *(f"{x:.1f}" for x in shown), first_match(mean), round(each)]
        )
    header = ["Set", "300 random", "120 chosen", "200 chosen", "Mean curve matches at", "By seed"]
    print(markdown_table(header, table))


if __name__ == "__main__":
    main(sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
