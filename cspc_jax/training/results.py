"""What a finished run leaves for sweeps and reports, which read it without importing JAX."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from cspc_jax.errors import CspcError
from cspc_jax.patents.splits import find_sources, source_digests
from cspc_jax.storage import read_manifest, write_json
from cspc_jax.training.settings import override

FORMAT_VERSION = 1
MANIFEST = "run.json"
SOURCES = "the content of data.source"  # A key of the run's identity.
RESULTS = "results.json"  # Written last: it marks the run as finished.
DEVICES = "devices.json"  # What the steps ran on, and how full.
PREDICTIONS = "predictions.json"
LABEL_VECTORS = "label_vectors.npz"


def write_results(
    workdir: Path, config: ConfigDict, figures: dict[str, Any], predictions: dict[str, Any]
) -> None:
    write_json(workdir / PREDICTIONS, predictions)
    devices = json.loads((workdir / DEVICES).read_bytes()) if (workdir / DEVICES).exists() else {}
    write_json(workdir / RESULTS, {"figures": figures, **devices, "config": config.to_dict()})


def config_of_run(workdir: Path, overrides: Mapping[str, str]) -> ConfigDict:
    stored = read_manifest(workdir / MANIFEST, "run", FORMAT_VERSION)["config"]
    return override(ConfigDict(stored).lock(), overrides)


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
