"""What a finished run leaves for sweeps and reports, which read it without importing JAX."""

import json
import os
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from cspc_jax.errors import CspcError
from cspc_jax.patents.splits import find_sources, source_digests
from cspc_jax.storage import write_json

MANIFEST = "run.json"
SOURCES = "the content of data.source"  # A key of the run's identity.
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
    same = results["config"] == config.to_dict() and not source_changed(workdir, config.data.source)
    return results["figures"] if same else None


def source_changed(workdir: Path, source: str) -> bool:
    """Whether patent files were added or edited since. A built dataset never changes."""
    if not source or os.path.exists(Path(source, "cspc.json").expanduser()):
        return False
    try:
        now = source_digests(find_sources(source)[0])
    except CspcError:  # The files are gone; the figures still stand.
        return False
    return now != json.loads((workdir / MANIFEST).read_bytes())["identity"][SOURCES]
