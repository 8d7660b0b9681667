"""The routes. They read requests and hand them to the classifier."""

import asyncio
import concurrent.futures
import dataclasses
import json
import threading
from collections.abc import AsyncIterator, Sequence
from typing import Annotated, Any

from fastapi import FastAPI, Header, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, StreamingResponse
from pydantic import BaseModel, Field

from cspc_jax.classifier.classifier import Classifier
from cspc_jax.classifier.options import SHEET_PRECISION, Options
from cspc_jax.classifier.predictions import Prediction
from cspc_jax.downloads.titles import download_newest_titles
from cspc_jax.files.columns.records import read_records
from cspc_jax.files.entries import Entry, Location, ReadOptions, parse_columns
from cspc_jax.labels.queries import Queries, search_queries
from cspc_jax.patents.symbols import SUBCLASS
from cspc_jax.web import bounds
from cspc_jax.web.access import Access
from cspc_jax.web.base import PAGE, guarded_app
from cspc_jax.web.uploads import FileAnswer, Upload
from cspc_jax.web.worker import Job, Worker

_LOOK_SECONDS = 0.25  # Between looks at a job's progress, and at whether its client is still there.
_BATCH_SIZE = 16
_EXAMPLE = {"id": "draft", "title": "Folding stool", "claims": ["1. A stool with three legs."]}


class Batch(BaseModel):
    patents: list[Any] = Field(description="As in a JSON Lines file.", examples=[[_EXAMPLE]])
    top: int = Field(5, ge=1)
    min_precision: float | None = Field(None, gt=0, le=1)
    level: str = Field(SUBCLASS, description="class, subclass, group or subgroup.")
    scheme: str | None = Field(None, description="ipc or cpc. By default the model's first.")


class Search(BaseModel):
    codes: list[str] = Field(max_length=100, examples=[["H01M 10/00"]])
    scheme: str = "ipc"
    words: str = Field("", max_length=1000, description="All must occur. Phrases are in quotes.")


class Answer(BaseModel):
    predictions: list[Prediction]


@dataclasses.dataclass(frozen=True)
class _Task:
    classifier: Classifier
    options: Options

    def __call__(self, entries: Sequence[Entry]) -> list[Prediction]:
        return list(self.classifier.stream(entries, self.options))


def create_app(
    classifier: Classifier,
    most_bytes: int,
    most_waiting: int,
    loopback: bool = True,
    access: Access | None = None,
) -> FastAPI:
    """Similar patents may be unfiled, so they are named only to those who have `access`."""
    app = guarded_app(most_bytes, loopback)
    worker = Worker(most_waiting, _BATCH_SIZE)

    fetcher = concurrent.futures.ThreadPoolExecutor(1)

    async def submit(options: Options, entries: Sequence[Entry]) -> Job:
        """A request that needs another encoder waits for it here, and not on the worker."""
        if await run_in_threadpool(classifier.waits_for_other_languages, entries):
            await asyncio.wrap_future(fetcher.submit(classifier.open_other_languages))
        return worker.submit(_Task(classifier, options), entries)

    async def answer(request: Request, batch: Batch, explain: bool) -> Answer:
        most = bounds.MOST_EXPLAINED if explain else bounds.MOST_PATENTS
        bounds.check_count(len(batch.patents), most, "patents")
        entries = await run_in_threadpool(_entries, batch.patents)
        patents = [entry.patent for entry in entries if entry.patent]
        options = Options(batch.top, batch.min_precision, explain, batch.level, batch.scheme)
        target = classifier.model.target(options)
        top = min(batch.top, len(classifier.labels)) if target.level == SUBCLASS else batch.top
        bounds.check_reply(patents, top * len(target.path), explain)
        return Answer(predictions=await _results(await submit(options, entries), request))

    @app.post("/v1/classify", response_model_exclude_none=True)
    async def classify(request: Request, batch: Batch) -> Answer:
        """One prediction, or the reason for none, per patent."""
        return await answer(request, batch, explain=False)

    @app.post("/v1/explain", response_model_exclude_none=True)
    async def explain(
        request: Request, batch: Batch, x_token: Annotated[str, Header()] = ""
    ) -> Answer:
        """The same, each with its explanation. Its similar patents need the printed token."""
        if access and x_token:
            access.check(x_token)
            return await answer(request, batch, explain=True)
        whole = await answer(request, batch, explain=True)
        return Answer(predictions=[_without_similar(x) for x in whole.predictions])

    @app.post("/v1/classify-file", response_model=FileAnswer, response_model_exclude_none=True)
    async def classify_file(
        request: Request,
        name: str = "draft.txt",
        column: Annotated[list[str] | None, Query(description="FIELD=NAME")] = None,
        sheets: bool = False,
        progress: bool = False,
        level: str = SUBCLASS,
        scheme: str | None = None,
    ) -> FileAnswer | StreamingResponse:
        """The body is a file in any format that `cspc read` takes, and `name` its name.

        With `progress`, the reply is JSON Lines: `{done, total}` now and then, and last the answer.
        """
        reading = ReadOptions(parse_columns(column or []))
        options = Options(min_precision=SHEET_PRECISION, level=level, scheme=scheme, fields=sheets)
        target = classifier.model.target(options)
        upload = await _read(request, name, reading)
        job = await submit(options, upload.entries)

        def answer_with(predictions: Sequence[Prediction]) -> FileAnswer:
            return upload.answer(predictions, classifier.model.scheme, target, sheets)

        if not progress:
            return await run_in_threadpool(answer_with, await _results(job, request))

        async def lines() -> AsyncIterator[str]:
            async for done in _progress(job, request):
                yield json.dumps({"done": done, "total": len(job.items)}) + "\n"
            if not job.future.cancelled():
                whole = await run_in_threadpool(answer_with, job.future.result())
                yield whole.model_dump_json(exclude_none=True) + "\n"

        return StreamingResponse(lines(), media_type="application/x-ndjson")

    @app.post("/v1/queries")
    async def queries(search: Search) -> Queries:
        """A query for each search service. Nothing is sent to them."""
        return search_queries(search.codes, search.scheme, search.words)

    @app.post("/v1/titles", status_code=204)
    async def titles() -> None:
        """Fetch the official titles, as `cspc download titles` does, and use them from now on."""
        if not loopback:
            raise HTTPException(403, "Ask whoever runs this service for `cspc download titles`.")
        try:
            await run_in_threadpool(download_newest_titles)
        finally:  # One of the two lists may have come.
            classifier.reload_titles()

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


def _without_similar(prediction: Prediction) -> Prediction:
    explanation = prediction.explanation and dataclasses.replace(prediction.explanation, similar=())
    return dataclasses.replace(prediction, explanation=explanation)


def _entries(records: Sequence[Any]) -> list[Entry]:
    placed = ((Location().at("item", n), record) for n, record in enumerate(records, start=1))
    return list(read_records(placed, ReadOptions()))


async def _read(request: Request, name: str, options: ReadOptions) -> Upload:
    """Reading stops once its client has gone."""
    data, gone = await request.body(), threading.Event()
    reading = asyncio.ensure_future(run_in_threadpool(Upload.read, data, name, options, gone))
    while not (await asyncio.wait([reading], timeout=_LOOK_SECONDS))[0]:
        if await request.is_disconnected():
            gone.set()
    return reading.result()


async def _progress(job: Job, request: Request) -> AsyncIterator[int]:
    """The count of items done, until all are. A job that nobody waits for any more is dropped."""
    finished = asyncio.wrap_future(job.future)
    try:
        while not finished.done() and not await request.is_disconnected():
            yield len(job.results)
            await asyncio.wait([finished], timeout=_LOOK_SECONDS)
    finally:
        job.future.cancel()


async def _results(job: Job, request: Request) -> list[Prediction]:
    async for _ in _progress(job, request):
        pass
    if job.future.cancelled():
        raise HTTPException(499, "The client has gone.")
    return job.future.result()
