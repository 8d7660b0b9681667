"""How many labels chosen by `cspc landscape next` are worth 300 random ones? Prints a table.

python launch/simulations/labelling.py FILE...     fully labelled; an empty label means irrelevant
"""

import sys
from pathlib import Path

import numpy as np
from analyst import Analyst, labelled_set
from jaxtyping import Float

from cspc_jax.evaluation.tables import markdown_table
from cspc_jax.landscape.estimators.default import Default
from cspc_jax.landscape.estimators.features import Resources
from cspc_jax.landscape.estimators.metrics import metrics_of
from cspc_jax.landscape.labels.folds import Run, grouped_runs
from cspc_jax.landscape.labels.labelled import Labelled

RANDOM_LABELS, RANDOM_DRAWS, PER_ROUND = 300, 5, 20
SIZES = range(PER_ROUND, RANDOM_LABELS + 1, PER_ROUND)
SHOWN = (60, 100, 140)


def simulate(method: Default, rows: Labelled, run: Run, seed: int) -> list[float]:
    """Macro F1 on the run's test rows: with random labels, then after each round of `next`."""
    pool, test = rows.take(run.train), rows.take(run.test)

    def figure(analyst: Analyst) -> float:
        model = analyst.model()
        predicted = model.predict(test.patents)[1] if model else np.zeros_like(test.truth)
        return metrics_of(predicted, test.truth)["macro_f1"]

    rng, guided = np.random.default_rng(seed), Analyst(pool, method)
    at_random = [Analyst(pool, method) for _ in range(RANDOM_DRAWS)]
    for analyst in at_random:
        analyst.read(rng.permutation(analyst.keys)[:RANDOM_LABELS])
    curve = [float(np.mean(list(map(figure, at_random))))]
    for _ in SIZES:
        guided.read_next(PER_ROUND)
        curve.append(figure(guided))
    return curve


def first_match(curve: Float[np.ndarray, " points"]) -> int:
    """The labels at which a curve first reaches its random figure; 300 if it never does."""
    return next((n for n, f1 in zip(SIZES, curve[1:], strict=True) if f1 >= curve[0]), SIZES[-1])


def main(files: list[str]) -> None:
    method, table = Default(Resources()), {}
    for file in files:
        rows = labelled_set(file)
        runs = enumerate(grouped_runs(rows))
        curves = np.array([simulate(method, rows, run, seed) for seed, run in runs])
        mean, each = curves.mean(0), np.mean([first_match(curve) for curve in curves])
        shown = (mean[1 + SIZES.index(size)] for size in SHOWN)
        table[Path(file).name] = np.array([mean[0], *shown, first_match(mean), each])
    table["Mean"] = np.mean(list(table.values()), 0)
    header = ["Set", "300 random", *(f"{n} chosen" for n in SHOWN), "Mean curve matches", "By seed"]
    print(markdown_table(header, [[name, *row.round(1)] for name, row in table.items()]))


if __name__ == "__main__":
    if not sys.argv[1:] or "--help" in sys.argv:
        sys.exit(__doc__)
    main(sys.argv[1:])
