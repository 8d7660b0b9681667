"""A file that was sent to the service, and the answer that goes back for it."""

import base64
import dataclasses
import threading
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field

from cspc_jax.classifier.predictions import Prediction
from cspc_jax.errors import CspcError
from cspc_jax.files.cells import encodable
from cspc_jax.files.entries import NOT_ENGLISH, Entry, Issue, Location, ReadOptions
from cspc_jax.files.reading import read_bytes
from cspc_jax.files.tally import Tally, understanding_of
from cspc_jax.labels.scheme import Scheme
from cspc_jax.labels.target import Target
from cspc_jax.patents import limits
from cspc_jax.patents.record import Patent
from cspc_jax.rendering.sheet import result_sheet
from cspc_jax.web import bounds


class Origin(BaseModel):
    place: str
    notes: list[str]
    understood: str | None = Field(None, description="Of a draft: its title and count of claims.")
    stray: list[tuple[int, int]] = Field(description="Claims, and missing ones that they cite.")


class FileAnswer(BaseModel):
    predictions: list[Prediction]
    patents: list[dict[str, Any] | None]
    origins: list[Origin]
    notes: list[str] = Field(description="Those that concern no one patent.")
    columns: list[str]
    fields: dict[str, str] = Field(description="The column that each field was read from.")
    sheets: dict[str, str] | None = Field(None, description="In base64, as xlsx and as csv.")


@dataclasses.dataclass(frozen=True)
class Upload:
    entries: list[Entry]
    notes: list[str]

    @classmethod
    def read(cls, data: bytes, name: str, options: ReadOptions, gone: threading.Event) -> "Upload":
        upload, tally = cls([], []), Tally()
        for entry in read_bytes(data, name, dataclasses.replace(options, stop=gone)):
            if gone.is_set():
                raise CspcError("The client has gone.")
            upload.entries.extend(tally.watch([entry]))
            if not (entry.patent or entry.reason):
                upload.notes.extend(_placed(note, entry.location, name) for note in entry.notes)
            bounds.check_count(len(upload.entries), bounds.MOST_PATENTS, "patents")
        return upload

    def answer(
        self, predictions: Sequence[Prediction], scheme: Scheme, target: Target, with_sheets: bool
    ) -> FileAnswer:
        patents = [entry.patent for entry in self.entries]
        with_parents = bounds.count_parents(list(filter(None, patents))) <= bounds.MOST_FIGURES
        layout = next((entry.layout for entry in self.entries if entry.layout), None)
        names = list(map(encodable, layout.names)) if layout else []
        sheets, refusals = self._sheets(predictions, scheme, target) if with_sheets else (None, [])
        return FileAnswer(
            predictions=list(predictions),
            patents=[_record(patent, with_parents) if patent else None for patent in patents],
            origins=list(map(_origin, self.entries)),
            notes=self.notes[: bounds.MOST_PATENTS] + refusals,
            columns=names,
            fields={f: names[at[0]] for f, at in layout.columns.items()} if layout else {},
            sheets=sheets,
        )

    def _sheets(
        self, predictions: Sequence[Prediction], scheme: Scheme, target: Target
    ) -> tuple[dict[str, str], list[str]]:
        """And why one is missing: not all that fits in CSV does in Excel."""
        sheets, refusals = {}, []
        for kind in ("xlsx", "csv"):
            try:
                sheet = result_sheet(self.entries, predictions, scheme, target, kind)
                sheets[kind] = base64.b64encode(sheet).decode()
            except CspcError as error:
                refusals.append(f"No {kind.upper()} sheet: {error}")
        return sheets, refusals


def _placed(note: Issue, location: Location, name: str) -> str:
    """The client knows its file's name, but not those inside an archive."""
    place = str(location._replace(file="") if location.file == name else location)
    return f"{note} ({place})" if place else str(note)


def _origin(entry: Entry) -> Origin:
    understood = understanding_of(entry.patent) if entry.patent and entry.is_draft else None
    return Origin(
        place=str(entry.location),
        notes=[str(x) for x in entry.notes if x.kind != NOT_ENGLISH],  # It has its `language`.
        understood=understood,
        stray=list(entry.patent.stray_references[: limits.CLAIMS]) if entry.patent else [],
    )


def _record(patent: Patent, with_parents: bool) -> dict[str, Any]:
    """Sent back without them, a claim's parents are read from its wording again."""
    record = patent.to_dict()
    for claim in () if with_parents else record["claims"]:
        del claim["parents"]
    return record
