"""The routes of the labelling page. They serve that page alone, and are no public interface."""

from typing import Any, Literal

from fastapi import FastAPI
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from cspc_jax.landscape.categories import NONE, UNSURE, Label, text_of
from cspc_jax.landscape.desk import AUDIT, Desk
from cspc_jax.landscape.progress import AUDIT_SIZE, audit_of
from cspc_jax.web.base import PAGE, guarded_app

_MOST_BYTES, _ROWS_AT_ONCE, _MOST_CLAIMS, _LONGEST_TEXT = 100_000, 50, 30, 5000


class Turn(BaseModel):
    """Which patent to show: the one of this key, or else the strategy's next."""

    strategy: Literal["useful", "likely", "audit"] = "useful"
    show: str | None = None


class Labelling(Turn):
    key: str
    names: list[str]


class Naming(Turn):
    old_name: str = ""
    name: str = Field(max_length=200)
    description: str = ""


class Search(BaseModel):
    query: str = ""
    given: str = ""
    answer: str = ""
    only_new: bool = False
    offset: int = Field(0, ge=0)


class Sample(BaseModel):
    count: int = Field(AUDIT_SIZE, ge=1)


def create_app(desk: Desk) -> FastAPI:
    """All routes are POST, which the guard refuses to other sites."""
    app = guarded_app(_MOST_BYTES, loopback=True, own_pages_only=True)

    @app.get("/")
    def page() -> FileResponse:
        return FileResponse(PAGE / "labelling" / "index.html")

    @app.post("/state")
    def state(turn: Turn) -> dict[str, Any]:
        return _state(desk, turn)

    @app.post("/label")
    def label(labelling: Labelling) -> dict[str, Any]:
        desk.label(labelling.key, labelling.names)
        return _state(desk, labelling)

    @app.post("/undo")
    def undo(turn: Turn) -> dict[str, Any]:
        return _state(desk, Turn(strategy=turn.strategy, show=desk.undo()))

    @app.post("/category")
    def category(naming: Naming) -> dict[str, Any]:
        desk.name_category(naming.old_name, naming.name, naming.description)
        return _state(desk, naming)

    @app.post("/search")
    def search(search: Search) -> dict[str, Any]:
        keys = desk.search(search.query, search.given, search.answer, search.only_new)
        some = keys[search.offset : search.offset + _ROWS_AT_ONCE]
        return {
            "total": len(keys),
            "rows": [_row(desk, k, desk.advice.answers.get(k)) for k in some],
        }

    @app.post("/doubtful")
    def doubtful() -> dict[str, Any]:
        rows = [_row(desk, key, answer) for key, answer in desk.doubtful().items()]
        return {"total": len(rows), "rows": rows}

    @app.post("/progress")
    def progress() -> dict[str, Any]:
        return desk.progress() | {"topics": [topic._asdict() for topic in desk.topics]}

    @app.post("/audit")
    def audit(sample: Sample) -> dict[str, Any]:
        desk.start_audit(sample.count)
        return _state(desk, Turn(strategy=AUDIT))

    return app


def _state(desk: Desk, turn: Turn) -> dict[str, Any]:
    with desk.lock:
        project, counts = desk.project, desk.counts()
        labels, audit = project.history.labels(), audit_of(project)
        key = turn.show if turn.show in project.catalogue.patents else desk.next_key(turn.strategy)
        return {
            "project": project.folder.resolve().name,
            "patents": len(project.catalogue.patents),
            "labelled": len(labels),
            "categories": [
                {"name": each.name, "description": each.description, "count": counts[each.name]}
                for each in desk.categories()
            ],
            "counts": {name: counts[name] for name in (NONE, UNSURE)},
            "audit": audit and {"drawn": len(audit.sample), "waiting": len(audit.waiting(labels))},
            "patent": key and _patent(desk, key, is_blind=bool(audit and key in audit.sample)),
        }


def _row(desk: Desk, key: str, answer: Label | None) -> dict[str, Any]:
    patent, event = desk.project.catalogue.patents[key], desk.project.history.latest.get(key)
    return {
        "key": key,
        "id": patent.id,
        "title": patent.title or patent.abstract[:120],
        "label": text_of(event.label if event else None),
        "answer": text_of(answer),
    }


def _patent(desk: Desk, key: str, is_blind: bool) -> dict[str, Any]:
    """An audit's patents come without the model's answer and terms, which would sway the reader."""
    project = desk.project
    patent, fields = project.catalogue.patents[key], project.catalogue.entry(key).fields
    facts = patent.date, fields.get("applicant"), ", ".join(dict.fromkeys(patent.ipc + patent.cpc))
    return _row(desk, key, None if is_blind else desk.advice.answers.get(key)) | {
        "title": patent.title,
        "facts": [fact[:300] for fact in facts if fact],
        "abstract": patent.abstract or patent.description[:_LONGEST_TEXT],
        "claims": [claim.text[:_LONGEST_TEXT] for claim in patent.claims[:_MOST_CLAIMS]],
        "claim_count": len(patent.claims),
        "terms": [] if is_blind else desk.advice.terms,
        "history": [
            f"{text_of(event.label) or 'no label'} ({event.source}, {event.time[:10]})"
            for event in project.history.events
            if event.key == key
        ],
    }
