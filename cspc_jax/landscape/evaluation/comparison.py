"""Several methods under one protocol."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cspc_jax.errors import CspcError
from cspc_jax.evaluation.tables import markdown_table
from cspc_jax.landscape.estimators import make_estimator
from cspc_jax.landscape.estimators.features import Resources
from cspc_jax.landscape.evaluation.protocols import evaluate
from cspc_jax.landscape.labels.folds import grouped_runs, paper_runs, plain_runs
from cspc_jax.landscape.labels.labelled import Labelled

_COLUMNS = {
    f"{average}_{metric}": f"{average.capitalize()} {short}"
    for average in ("macro", "micro")
    for metric, short in (("precision", "P"), ("recall", "R"), ("f1", "F1"))
}


def compare_methods(
    names: Sequence[str],
    resources: Resources,
    rows: Labelled,
    protocol: str,
    splits: Path | None,
    sizes: Sequence[int],
) -> dict[str, dict[str, Any]]:
    if (splits and protocol != "paper") or min(sizes, default=2) < 2:
        raise CspcError("--splits goes with --protocol paper, and --sizes start at 2.")
    estimators = {name: make_estimator(name, resources) for name in names}
    for estimator in estimators.values():
        estimator.check_code_titles()  # Before the methods ahead of it have run for minutes.
    pooled = protocol != "paper"
    folds = plain_runs if protocol == "cv" else grouped_runs
    runs = list(folds(rows) if pooled else paper_runs(rows, splits))
    results: dict[str, dict[str, Any]] = {}
    for name, estimator in estimators.items():
        results[name] = dict(evaluate(estimator, rows, runs, pooled))
        if sizes:
            results[name]["curve"] = {n: evaluate(estimator, rows, runs, pooled, n) for n in sizes}
    return results


def comparison_table(results: dict[str, dict[str, Any]]) -> str:
    lines: dict[str, Any] = {}
    for name, metrics in results.items():
        lines |= {f"{name}, {n} labels": each for n, each in metrics.get("curve", {}).items()}
        lines[name] = metrics
    rows = [
        [name, *(f"{metrics[key]} ± {metrics[f'{key}_spread']}" for key in _COLUMNS)]
        for name, metrics in lines.items()
    ]
    return markdown_table(["Method", *_COLUMNS.values()], rows)
