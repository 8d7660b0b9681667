"""A trained landscape, and its form on disk. See docs/formats.md."""

import dataclasses
import json
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import safetensors.numpy

from cspc_jax.errors import CspcError
from cspc_jax.landscape.corpus import Labelled
from cspc_jax.landscape.features import Resources
from cspc_jax.landscape.label_columns import LabelColumns
from cspc_jax.landscape.methods import make_method
from cspc_jax.landscape.methods.base import Fitted, Method, Scores
from cspc_jax.landscape.metrics import Assignments
from cspc_jax.landscape.protocols import fit
from cspc_jax.outputs import Output
from cspc_jax.patents.record import Patent
from cspc_jax.storage import last_good, read_manifest, refusing_damage, user_path, write_json

FORMAT_VERSION = 1
MANIFEST = "landscape.json"
_VECTORS = "vectors.safetensors"
_CONTENTS = ("encoder", "code_titles", _VECTORS, "state.safetensors", "labelled.jsonl")
_KIND = "landscape project"


@dataclasses.dataclass(frozen=True)
class Project:
    method_name: str
    method: Method
    rows: Labelled
    columns: LabelColumns
    fitted: Fitted

    @classmethod
    def train(
        cls, name: str, resources: Resources, rows: Labelled, columns: LabelColumns
    ) -> "Project":
        method = make_method(name, resources)
        return cls(name, method, rows, columns, fit(method, rows))

    def predict(self, patents: Sequence[Patent]) -> tuple[Scores, Assignments]:
        if not patents:
            raise CspcError("There is no patent to sort.")
        scores = self.method.scores(self.fitted, patents)
        return scores, self.method.assign(self.fitted, scores)

    def save(self, output: Output) -> None:
        resources, rows = self.method.resources, self.rows
        trained_on = set(map(id, self.fitted.train.patents))
        with output.folder(MANIFEST, _CONTENTS) as scratch:
            if resources.stored_in:
                shutil.copytree(resources.stored_in / "encoder", scratch / "encoder")
            else:
                resources.encoder.save(scratch / "encoder")
            vectors = {key: np.ascontiguousarray(x) for key, x in resources.vectors.items()}
            (scratch / _VECTORS).write_bytes(safetensors.numpy.save(vectors))
            if self.method.reads_code_titles:
                copy = shutil.copytree if resources.titles_path.is_dir() else shutil.copyfile
                copy(resources.titles_path, scratch / "code_titles")
            arrays = {name: np.asarray(x, order="C") for name, x in self.fitted.state.items()}
            (scratch / "state.safetensors").write_bytes(safetensors.numpy.save(arrays))
            records = (
                patent.to_dict()
                | {"labels": np.compress(truth, rows.categories).tolist(), "family": family}
                | {"trained_on": id(patent) in trained_on}
                for patent, truth, family in zip(
                    rows.patents, rows.truth, rows.families, strict=True
                )
            )
            (scratch / "labelled.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))
            manifest = {
                "format_version": FORMAT_VERSION,
                "method": self.method_name,
                "categories": rows.categories,
                "rows": len(rows),
                "label_columns": list(self.columns.names),
                "hub_encoder": _hub_name(resources),
                "max_tokens": resources.max_tokens,
                "fine_tune": resources.fine_tune,
            }
            write_json(scratch / MANIFEST, manifest)

    @classmethod
    def load(cls, folder: Path) -> "Project":
        folder = last_good(folder)
        manifest = read_manifest(folder / MANIFEST, _KIND, FORMAT_VERSION)
        with refusing_damage(folder, _KIND):
            lines = (folder / "labelled.jsonl").read_bytes().splitlines()
            records = [
                json.loads(line) for line, _ in zip(lines, range(manifest["rows"]), strict=True)
            ]
            labels, families, trained_on = (
                [record.pop(key) for record in records]
                for key in ("labels", "family", "trained_on")
            )
            categories = manifest["categories"]
            truth = np.array([[name in each for name in categories] for each in labels])
            rows = Labelled([Patent(**record) for record in records], truth, categories, families)
            resources = Resources(
                str(folder),
                manifest["max_tokens"],
                folder / "code_titles",
                manifest["fine_tune"],
                rows.patents,
            )
            state = safetensors.numpy.load_file(folder / "state.safetensors")
            fitted = Fitted(rows.take(np.flatnonzero(trained_on)), state)
            method = make_method(manifest["method"], resources)
            return cls(
                manifest["method"], method, rows, LabelColumns(manifest["label_columns"]), fitted
            )


def _hub_name(resources: Resources) -> str:
    """Empty for a folder, whose content may change under the same name."""
    return "" if user_path(resources.encoder_name).exists() else resources.encoder_name


def reusing(resources: Resources, folder: Path) -> Resources:
    """With an earlier project's encoder and vectors, so that new labels need not wait for JAX."""
    if not (folder / _VECTORS).exists():
        return resources
    manifest = read_manifest(folder / MANIFEST, _KIND, FORMAT_VERSION)
    wanted = _hub_name(resources), resources.max_tokens
    if not wanted[0] or wanted != (manifest["hub_encoder"], manifest["max_tokens"]):
        return resources
    with refusing_damage(folder, _KIND):
        vectors = safetensors.numpy.load_file(folder / _VECTORS)
    return dataclasses.replace(resources, vectors=vectors, stored_in=folder)


def check_target(output: Output) -> None:
    output.check_folder(MANIFEST, _CONTENTS)
