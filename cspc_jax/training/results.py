"""What a finished run leaves for sweeps and reports, which read it without importing JAX."""

import json
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from cspc_jax.storage import write_json

RESULTS = "results.json"  # Written last: it marks the run as finished.
PREDICTIONS = "predictions.json"
LABEL_VECTORS = "label_vectors.npz"


def write_results(
    workdir: Path, config: ConfigDict, figures: dict[str, Any], predictions: dict[str, Any]
) -> None:
    write_json(workdir / PREDICTIONS, predictions)
    write_json(workdir / RESULTS, {"figures": figures, "config": config.to_dict()})


def finished_figures(workdir: Path, config: ConfigDict) -> dict[str, Any] | None:
    """Each held-out split's figures, if this very config has run to its end there."""
    if not (workdir / RESULTS).exists():
        return None
    results = json.loads((workdir / RESULTS).read_bytes())
    return results["figures"] if results["config"] == config.to_dict() else None
