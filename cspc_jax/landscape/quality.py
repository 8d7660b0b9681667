"""How well a model does, estimated on its labelled rows with families kept together."""

from typing import Any, NamedTuple

import numpy as np

from cspc_jax.evaluation.tables import markdown_table
from cspc_jax.landscape.corpus import FEW_EXAMPLES
from cspc_jax.landscape.methods.base import Scores
from cspc_jax.landscape.metrics import Assignments, counts_of, figures_of
from cspc_jax.landscape.protocols import assignments, evaluate, grouped_runs
from cspc_jax.landscape.sorter import Sorter

_CLEARLY = 0.75


class Estimate(NamedTuple):
    """What each labelled row gets from a model that saw neither it nor its family."""

    scores: Scores
    said: Assignments


def out_of_fold(sorter: Sorter) -> Estimate | None:
    if sorter.method.resources.fine_tune:  # Five more fine-tunings are for `evaluate` to make.
        return None
    rows, runs = sorter.rows, list(grouped_runs(sorter.rows))
    estimate = Estimate(np.zeros(rows.truth.shape), np.zeros_like(rows.truth))
    for run in runs:
        estimate.scores[run.test], estimate.said[run.test] = assignments(sorter.method, rows, run)
    return estimate if runs else None


def per_category(sorter: Sorter, estimate: Estimate) -> list[dict[str, Any]]:
    counts = counts_of(estimate.said, sorter.rows.truth)
    return [
        {"name": name, "examples": (n := counts.true[str(column)]), "few": n < FEW_EXAMPLES}
        | counts.of_label(str(column))
        for column, name in enumerate(sorter.rows.categories)
    ]


def learning_curve(sorter: Sorter) -> dict[int, float]:
    """Macro F1 by the number of training rows."""
    runs = list(grouped_runs(sorter.rows))
    most = min((len(run.train) for run in runs), default=0)
    sizes = sorted(size for size in {most // 8, most // 4, most // 2, most} if size >= 4)
    return {n: evaluate(sorter.method, sorter.rows, runs, True, n)["macro_f1"] for n in sizes}


def doubtful_rows(sorter: Sorter, estimate: Estimate) -> list[int]:
    """Labelled rows that the model clearly sorts otherwise, the clearest first."""
    truth = sorter.rows.truth
    gaps = (np.abs(estimate.scores - truth) * (estimate.said != truth)).max(1)
    return [row for row in np.argsort(-gaps).tolist() if gaps[row] >= _CLEARLY]


def training_summary(sorter: Sorter) -> str:
    heading = (
        f"Learned {len(sorter.rows.categories)} categories from {len(sorter.rows)} labelled rows."
    )
    estimate = out_of_fold(sorter)
    if estimate is None:
        return heading
    figures = figures_of(estimate.said, sorter.rows.truth)
    rows = [
        [
            row["name"],
            row["examples"],
            *(f"{row[key]:.0f}" for key in ("precision", "recall", "f1")),
        ]
        for row in per_category(sorter, estimate)
    ]
    return (
        f"{heading}\nBy cross-validation: macro F1 {figures['macro_f1']:.1f}, micro F1 "
        f"{figures['micro_f1']:.1f}.\n\n"
        + markdown_table(["Category", "Examples", "Precision", "Recall", "F1"], rows)
    )
