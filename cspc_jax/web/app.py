"""The routes. They read requests and hand them to the classifier."""

import asyncio
import dataclasses
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field
from starlette.middleware.trustedhost import TrustedHostMiddleware

from cspc_jax import __version__
from cspc_jax.errors import CspcError
from cspc_jax.files.entries import Entry, ReadOptions
from cspc_jax.files.json_records import entry_from_json
from cspc_jax.files.reading import read_bytes
from cspc_jax.files.tally import Tally
from cspc_jax.inference.classifier import Classifier
from cspc_jax.inference.files import predict_entries
from cspc_jax.inference.output import write_csv
from cspc_jax.inference.predictions import Prediction
from cspc_jax.web.guard import Guard
from cspc_jax.web.worker import Busy, Worker

PAGE = Path(__file__).with_name("page")
MOST_PATENTS, MOST_EXPLAINED = 1000, 20
_BATCH_SIZE = 16
_EXAMPLE = {"id": "draft", "title": "Folding stool", "claims": ["1. A stool with three legs."]}


class Question(BaseModel):
    patents: list[Any] = Field(description="As in a JSON Lines file.", examples=[[_EXAMPLE]])
    top: int = Field(5, ge=1)
    min_precision: float | None = Field(None, gt=0, le=1)


class Answer(BaseModel):
    predictions: list[Prediction]


class FileAnswer(Answer):
    patents: list[dict[str, Any] | None]
    account: str
    csv: str


@dataclasses.dataclass(frozen=True)
class _Task:
    classifier: Classifier
    top: int = 5
    min_precision: float | None = None
    explain: bool = False

    def __call__(self, entries: Sequence[Entry]) -> list[Prediction]:
        options = self.top, self.min_precision, self.explain
        return list(predict_entries(self.classifier, entries, *options))


def create_app(
    classifier: Classifier, most_bytes: int, most_waiting: int, loopback: bool = True
) -> FastAPI:
    # FastAPI's own pages of documentation load scripts from a CDN, so only the schema is served.
    app = FastAPI(title="cspc-jax", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(Guard, most_bytes=most_bytes)
    if loopback:  # Keeps a web page from reaching us under its own name.
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=["localhost", "127.0.0.1", "[::1]"])
    for fault in (CspcError, RequestValidationError):
        app.add_exception_handler(fault, _refusal)
    app.mount("/page", StaticFiles(directory=PAGE))
    worker = Worker(most_waiting, _BATCH_SIZE)

    async def answer(question: Question, explain: bool) -> Answer:
        _check_count(len(question.patents), MOST_EXPLAINED if explain else MOST_PATENTS)
        entries = await run_in_threadpool(_entries, question.patents)
        task = _Task(classifier, question.top, question.min_precision, explain)
        return Answer(predictions=await asyncio.wrap_future(worker.submit(task, entries)))

    @app.post("/v1/classify", response_model_exclude_none=True)
    async def classify(question: Question) -> Answer:
        """One prediction, or the reason for none, per patent."""
        return await answer(question, explain=False)

    @app.post("/v1/explain", response_model_exclude_none=True)
    async def explain(question: Question) -> Answer:
        """The same, each with its explanation."""
        return await answer(question, explain=True)

    @app.post("/v1/classify-file", response_model_exclude_none=True)
    async def classify_file(
        request: Request, name: Annotated[str, Query()] = "draft.txt"
    ) -> FileAnswer:
        """The body is a file in any format that `cspc read` takes, and `name` its name."""
        entries, tally = await run_in_threadpool(_read, await request.body(), name)
        predictions = await asyncio.wrap_future(worker.submit(_Task(classifier), entries))
        write_csv(predictions, sheet := io.StringIO())
        patents = [entry.patent.to_dict() if entry.patent else None for entry in entries]
        return FileAnswer(
            predictions=predictions, patents=patents, account=str(tally), csv=sheet.getvalue()
        )

    @app.get("/v1/model")
    async def model() -> dict[str, Any]:
        """The model's labels, scheme, config and scores."""
        return classifier.describe()

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        return {"status": "ready"}

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(PAGE / "index.html")

    return app


def _entries(records: Sequence[Any]) -> list[Entry]:
    return [entry_from_json(r, f"#{n}", n, ReadOptions()) for n, r in enumerate(records, start=1)]


def _read(data: bytes, name: str) -> tuple[list[Entry], Tally]:
    entries, tally = [], Tally()
    for entry in tally.watch(read_bytes(data, name)):
        entries.append(entry)
        _check_count(len(entries), MOST_PATENTS)
    return entries, tally


def _check_count(patents: int, most: int) -> None:
    if patents > most:
        raise HTTPException(413, f"At most {most} patents at once. For more, use `cspc predict`.")


def _refusal(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, Busy):
        return JSONResponse({"detail": str(error)}, 503, {"Retry-After": "5"})
    if isinstance(error, RequestValidationError):  # Its own reply would repeat the patent.
        faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        return JSONResponse({"detail": "; ".join(faults)}, 422)
    return JSONResponse({"detail": str(error)}, 422)
