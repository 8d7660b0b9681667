"""The routes of the labelling page. They serve that page alone, and are no public interface."""

from typing import Any, Literal

from fastapi import APIRouter, Depends, FastAPI
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from cspc_jax.landscape import page_state
from cspc_jax.landscape.active_learning.audit import AUDIT_SIZE
from cspc_jax.landscape.session import Session, WouldJoin
from cspc_jax.web.access import Access
from cspc_jax.web.base import PAGE, guarded_app

_MOST_BYTES = 100_000


class Turn(BaseModel):
    """Which patents to show: those of these keys, and then the strategy's next."""

    strategy: Literal["useful", "likely", "audit"] = "useful"
    show: list[str] = []
    tab: str = ""


class Labelling(Turn):
    key: str
    names: list[str]
    seen: str
    confirms: bool = False  # Its label as it stands, in place of `names`.


class Undoing(Turn):
    round: int | None = None


class Naming(Turn):
    old: tuple[str, str] | None = None  # Its name and its description.
    name: str = Field(max_length=200)
    description: str = ""
    joins: bool = False


class Deleting(Turn):
    old: tuple[str, str]


class Search(BaseModel):
    query: str = ""
    given: str = ""
    answer: str = ""
    only_new: bool = False


class Keys(BaseModel):
    keys: list[str]


class Sample(Turn):
    count: int = Field(AUDIT_SIZE, ge=1)
    replaces: bool = False


def create_app(session: Session, access: Access) -> FastAPI:
    """All routes with data are POST, which the guard refuses to other sites."""
    app = guarded_app(_MOST_BYTES, loopback=True, own_pages_only=True)
    app.get("/")(lambda: FileResponse(PAGE / "labelling" / "index.html"))
    app.get("/open/{key}")(access.open)
    routes = APIRouter(dependencies=[Depends(access.check)])

    @routes.post("/state")
    def state(turn: Turn) -> dict[str, Any]:
        return page_state.state_of(session, turn.strategy, turn.show, turn.tab)

    @routes.post("/label")
    def label(turn: Labelling) -> dict[str, Any]:
        if turn.confirms:
            session.confirm(turn.key, turn.seen, turn.tab)
        else:
            session.label(turn.key, turn.names, turn.seen, turn.tab)
        return state(turn)

    @routes.post("/undo")
    def undo(turn: Undoing) -> dict[str, Any]:
        turn.show.insert(0, key := session.undo(turn.round, turn.tab))
        return state(turn) | {"undone": key}

    @routes.post("/category")
    def category(turn: Naming) -> dict[str, Any]:
        try:
            if turn.old:
                session.rename(turn.old, turn.name, turn.description, turn.joins)
            else:
                session.add_category(turn.name, turn.description)
        except WouldJoin as question:
            return {"confirm": str(question)}
        return state(turn)

    @routes.post("/delete-category")
    def delete_category(turn: Deleting) -> dict[str, Any]:
        session.delete_category(turn.old)
        return state(turn)

    @routes.post("/search")
    def search(search: Search) -> list[str]:
        """All keys at once, so that a list stays one search's while its labels change."""
        return session.search(search.query, search.given, search.answer, search.only_new)

    @routes.post("/rows")
    def rows(wanted: Keys) -> list[dict[str, Any]]:
        return page_state.listed_rows(session, wanted.keys)

    @routes.post("/doubtful")
    def doubtful() -> list[dict[str, Any]]:
        return page_state.doubted_rows(session)

    @routes.post("/progress")
    def progress() -> dict[str, Any]:
        return page_state.progress_and_topics(session)

    @routes.post("/audit")
    def audit(turn: Sample) -> dict[str, Any]:
        session.start_audit(turn.count, turn.replaces)
        return state(turn)

    app.include_router(routes)
    return app
