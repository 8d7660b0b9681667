"""A run's folder: what it belongs to, and what it leaves for sweeps and reports. No JAX."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cspc_jax.config_schema import BlendSettings, DataSettings, Settings, flatten
from cspc_jax.errors import CspcError
from cspc_jax.files.sources import find_source
from cspc_jax.storage.manifests import file_digest, read_manifest, write_json
from cspc_jax.storage.outputs import Output
from cspc_jax.storage.paths import user_path

FORMAT_VERSION = 2
MANIFEST = "run.json"
STEPS = "steps.json"  # How many are planned, what they run on, and how full they are.
TRAINED = "trained.safetensors"
BEST = "best.safetensors"
PREDICTIONS = "predictions.json"
LABEL_VECTORS = "label_vectors.npz"
RESULTS = "results.json"  # Written last: it marks the run as finished.
_BLEND_FILES = "blend_files"
_OTHER_CONTENTS = ("checkpoints", "tensorboard", "metrics.jsonl", BEST)

# Keys of a run's identity.
SOURCES = "the content of data.source"
ENCODER = "the encoder in encoder.name"
EDITIONS = "the editions that data.edition carries codes over to"
IS_BASELINE = "whether it is a baseline"


def default_workdir(settings: Settings) -> Path:
    source = re.split(r"[^\w-]", Path(settings.data.source).name or "sample")[0]
    return Path("runs", f"{settings.name}-{source}".strip("-"))


def check_workdir(workdir: Path) -> None:
    """Other files may lie there, but none under a name of ours unless an earlier run wrote it."""
    names = (STEPS, TRAINED, PREDICTIONS, LABEL_VECTORS, RESULTS, *_OTHER_CONTENTS)
    output_at(workdir).check_folder(MANIFEST, names, whole=False)


def output_at(path: Path) -> Output:
    return Output(path, remedy="Move it, or choose another --workdir.")


def read_run(workdir: Path) -> dict[str, Any]:
    return read_manifest(workdir / MANIFEST, "run", FORMAT_VERSION)


def record_run(workdir: Path, settings: Settings, identity: Mapping[str, Any]) -> None:
    manifest = {"format_version": FORMAT_VERSION, "config": settings.to_json()}
    write_json(workdir / MANIFEST, manifest | {"identity": identity})


def refuse_another_run(
    workdir: Path, before: Mapping[str, Any], identity: Mapping[str, Any]
) -> None:
    """What another model or dataset began must not be resumed."""
    changes = [
        f"{key} was {before[key]!r:.80} and is now {value!r:.80}"
        for key, value in identity.items()
        if before.get(key, value) != value
    ]
    if changes:
        raise CspcError(
            f"{workdir} holds a different run: {'; '.join(changes)}. "
            "Undo the change to resume it, or choose another --workdir."
        )


def has_begun(workdir: Path) -> bool:
    has_outputs = any((workdir / name).exists() for name in ("model", TRAINED, RESULTS))
    return has_outputs or last_step(workdir) > 0


def last_step(workdir: Path) -> int:
    """Of the newest whole checkpoint, or 0."""
    names = [path.name for path in workdir.glob("checkpoints/*")]
    return max((int(name) for name in names if name.isdigit()), default=0)


def has_finished_training(workdir: Path) -> bool:
    """Whether the final weights are there."""
    if (workdir / TRAINED).exists():
        return True
    if (workdir / RESULTS).exists():
        return last_step(workdir) > 0
    return last_step(workdir) == _read(workdir / STEPS).get("steps")


def write_results(
    workdir: Path, settings: Settings, figures: dict[str, Any], predictions: dict[str, Any]
) -> None:
    write_json(workdir / PREDICTIONS, predictions)
    inputs = {"config": settings.to_json(), _BLEND_FILES: _blend_digests(settings.blend)}
    write_json(workdir / RESULTS, {"figures": figures, **_read(workdir / STEPS), **inputs})


def read_results(workdir: Path) -> dict[str, Any] | None:
    """Those of a finished run. Its config has today's keys, so that it can be compared."""
    results = _read(workdir / RESULTS)
    if not results:
        return None
    return results | {"config": Settings.from_dict(results["config"]).to_json()}


def are_results_of(results: Mapping[str, Any], settings: Settings) -> bool:
    """`encoder.remat` changes no result, nor does the floor of a word model that is not there."""
    ignored = {"encoder.remat": None} | ({} if settings.blend.words else {"blend.word_floor": None})
    if flatten(results["config"]) | ignored != flatten(settings.to_json()) | ignored:
        return False
    try:
        return results.get(_BLEND_FILES) in (None, _blend_digests(settings.blend))
    except (CspcError, OSError):  # The files are gone; the figures still stand.
        return True


def _blend_digests(settings: BlendSettings) -> list[str]:
    patents = find_source(DataSettings(settings.source)).digests() if settings.source else []
    return patents + [file_digest(user_path(x)) for x in (settings.catchwords, settings.usage) if x]


def source_changed(workdir: Path, settings: DataSettings) -> bool:
    """Whether patent files were added or edited since. A built dataset never changes."""
    try:
        now = find_source(settings)
    except CspcError:  # The files are gone; the figures still stand.
        return False
    before = read_run(workdir)["identity"][SOURCES]
    return not now.dataset and now.digests() != before


def _read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.exists() else {}
