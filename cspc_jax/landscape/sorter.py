"""A method fitted to labels, and its two files in a project. See docs/formats.md."""

import dataclasses
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from cspc_jax.errors import CspcError
from cspc_jax.landscape.categories import Label
from cspc_jax.landscape.corpus import Labelled, labels_of
from cspc_jax.landscape.features import whole_text
from cspc_jax.landscape.methods.base import Fitted, Method, Scores
from cspc_jax.landscape.methods.default import Default
from cspc_jax.landscape.metrics import Assignments
from cspc_jax.landscape.protocols import fit
from cspc_jax.outputs import Output
from cspc_jax.patents.language import spaced
from cspc_jax.patents.record import Patent
from cspc_jax.storage import replacing_file

STATE, LABELLED = "state.safetensors", "labelled.jsonl"
_UNLABELLED = "unlabelled.json"  # An array of bytes in the state.


@dataclasses.dataclass(frozen=True)
class Sorter:
    method: Method
    rows: Labelled
    fitted: Fitted

    @classmethod
    def train(cls, method: Method, rows: Labelled) -> "Sorter":
        return cls(method, rows, fit(method, rows))

    def predict(self, patents: Sequence[Patent]) -> tuple[Scores, Assignments]:
        if not patents:
            raise CspcError("There is no patent to sort.")
        scores = self.method.scores(self.fitted, patents)
        return scores, self.method.assign(self.fitted, scores)

    def answers(self, patents: Sequence[Patent]) -> list[Label]:
        return labels_of(self.predict(patents)[1], self.rows.categories) if patents else []

    def has_learned(self, rows: Labelled) -> bool:
        return _pairs(self.rows) == _pairs(rows)

    def save(self, folder: Path) -> None:
        """The state names the rows that it belongs to, since a kill may fall between the two."""
        rows, trained_on = self.rows, set(map(id, self.fitted.train.patents))
        labels = labels_of(rows.truth, rows.categories)
        records = (
            patent.to_dict()
            | {"labels": sorted(label), "family": family, "trained_on": id(patent) in trained_on}
            for patent, label, family in zip(rows.patents, labels, rows.families, strict=True)
        )
        lines = "".join(json.dumps(record) + "\n" for record in records).encode()
        unlabelled = json.dumps([patent.to_dict() for patent in rows.unlabelled]).encode()
        arrays = {name: np.asarray(x, order="C") for name, x in self.fitted.state.items()}
        arrays[_UNLABELLED] = np.frombuffer(unlabelled, np.uint8)
        with replacing_file(folder / STATE) as scratch:
            scratch.write_bytes(safetensors.numpy.save(arrays, {LABELLED: _digest(lines)}))
        Output(folder / LABELLED, overwrite=True).write(lines)

    @classmethod
    def load(cls, folder: Path, method: Method) -> "Sorter | None":
        if not ((folder / STATE).exists() and (folder / LABELLED).exists()):
            return None
        lines = (folder / LABELLED).read_bytes()
        with safetensors.safe_open(folder / STATE, "numpy") as file:
            if not _belong_together(file, lines):
                return None
            state = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            is_version_1 = not file.metadata()
        others = json.loads(state.pop(_UNLABELLED).tobytes()) if _UNLABELLED in state else []
        records, trained_on = read_labelled(lines)
        rows = Labelled.from_labels(records, [Patent(**record) for record in others])
        if is_version_1 and isinstance(method, Default) and _has_unspaced_scripts(rows):
            return None  # Its weights are for other words than today's, so it must learn again.
        return cls(method, rows, Fitted(rows.take(np.flatnonzero(trained_on)), state))


def read_labelled(lines: bytes) -> tuple[list[tuple[Patent, Label, str]], list[bool]]:
    """Each row's patent, label and family; and whether it was trained on, or held aside."""
    rows, trained_on = [], []
    for record in map(json.loads, lines.splitlines()):
        label, family = frozenset(record.pop("labels")), record.pop("family")
        trained_on.append(record.pop("trained_on"))
        rows.append((Patent(**record), label, family))
    return rows, trained_on


def is_untouched(folder: Path) -> bool:
    """Whether the file of labelled rows is as it was when the state was saved."""
    if not ((folder / STATE).exists() and (folder / LABELLED).exists()):
        return False
    with safetensors.safe_open(folder / STATE, "numpy") as file:
        return _belong_together(file, (folder / LABELLED).read_bytes())


def _belong_together(state: Any, lines: bytes) -> bool:
    """Version 1 wrote both at once, and names no rows."""
    return not state.metadata() or state.metadata()[LABELLED] == _digest(lines)


def _has_unspaced_scripts(rows: Labelled) -> bool:
    return any(text != spaced(text) for text in map(whole_text, [*rows.patents, *rows.unlabelled]))


def _digest(lines: bytes) -> str:
    return hashlib.sha256(b"\n".join(lines.splitlines())).hexdigest()  # Git may change line ends.


def _pairs(rows: Labelled) -> set[tuple[Patent, Label]]:
    return set(zip(rows.patents, labels_of(rows.truth, rows.categories), strict=True))
