"""How well a model does, estimated on its labelled rows with families kept together."""

from typing import Any, NamedTuple

import numpy as np

from cspc_jax.evaluation.tables import markdown_table
from cspc_jax.landscape.estimators.base import Scores
from cspc_jax.landscape.estimators.metrics import Assignments, counts_of, metrics_of
from cspc_jax.landscape.estimators.model import Model
from cspc_jax.landscape.evaluation.protocols import assignments, evaluate
from cspc_jax.landscape.labels.folds import grouped_runs
from cspc_jax.landscape.labels.labelled import FEW_EXAMPLES

_CLEARLY = 0.75
_FEWEST_ROWS = 4


class OutOfFold(NamedTuple):
    """What each labelled row gets from a model that saw neither it nor its family."""

    scores: Scores
    predicted: Assignments


def out_of_fold(model: Model) -> OutOfFold | None:
    if model.estimator.resources.fine_tune:  # Five more fine-tunings are for `evaluate` to make.
        return None
    rows, runs = model.rows, list(grouped_runs(model.rows))
    held_out = OutOfFold(np.zeros(rows.truth.shape), np.zeros_like(rows.truth))
    for run in runs:
        held_out.scores[run.test], held_out.predicted[run.test] = assignments(
            model.estimator, rows, run
        )
    return held_out if runs else None


def per_category(model: Model, held_out: OutOfFold) -> list[dict[str, Any]]:
    """A single category is scored with its opposite, so that has a row too."""
    counts, names = counts_of(held_out.predicted, model.rows.truth), model.rows.categories
    return [
        {"name": name, "examples": (n := counts.true[str(column)]), "few": n < FEW_EXAMPLES}
        | counts.of_label(str(column))
        for column, name in enumerate(names if names[1:] else [*names, "irrelevant"])
    ]


def learning_curve(model: Model, held_out: OutOfFold) -> dict[int, float]:
    """Macro F1 by the number of training rows. The cross-validation is its last point."""
    runs = list(grouped_runs(model.rows))
    most = min(len(run.train) for run in runs)
    sizes = [size for size in (most // 8, most // 4, most // 2) if size >= _FEWEST_ROWS]
    curve = {n: evaluate(model.estimator, model.rows, runs, True, n)["macro_f1"] for n in sizes}
    last = metrics_of(held_out.predicted, model.rows.truth)["macro_f1"]
    return curve | {most: round(last, 1)} if most >= _FEWEST_ROWS else {}


def doubtful_rows(model: Model, held_out: OutOfFold) -> list[int]:
    """Labelled rows that the model clearly sorts otherwise, the clearest first."""
    truth = model.rows.truth
    gaps = (np.abs(held_out.scores - truth) * (held_out.predicted != truth)).max(1)
    return [row for row in np.argsort(-gaps).tolist() if gaps[row] >= _CLEARLY]


def training_summary(model: Model) -> str:
    heading = (
        f"Learned {len(model.rows.categories)} categories from {len(model.rows)} labelled rows."
    )
    held_out = out_of_fold(model)
    if held_out is None:
        return heading
    metrics = metrics_of(held_out.predicted, model.rows.truth)
    rows = [
        [
            row["name"],
            row["examples"],
            *(f"{row[key]:.0f}" for key in ("precision", "recall", "f1")),
        ]
        for row in per_category(model, held_out)
    ]
    return (
        f"{heading}\nBy cross-validation: macro F1 {metrics['macro_f1']:.1f}, micro F1 "
        f"{metrics['micro_f1']:.1f}.\n\n"
        + markdown_table(["Category", "Examples", "Precision", "Recall", "F1"], rows)
    )
