import concurrent.futures
import contextlib
import json
import logging
import shutil
import socket
import threading

import httpx
import jax
import pytest
import uvicorn
from support import SAMPLE

from cspc_jax import Classifier, read_patents
from cspc_jax.web.app import create_app
from cspc_jax.web.worker import Busy, Worker

RECORDS = [json.loads(line) for line in (SAMPLE / "test.jsonl").open()]
TITLE = "Battery <script>document.title='taken'</script>"
needs_chromium = pytest.mark.skipif(
    not shutil.which("chromium"), reason="needs Chromium on the PATH"
)


@contextlib.contextmanager
def serving(classifier):
    server = uvicorn.Server(uvicorn.Config(create_app(classifier, 100_000, 64), log_level="error"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        try:
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def client(classifier):
    classifier.warm_up()
    with serving(classifier) as client:
        yield client


def test_concurrent_requests_get_their_own_answers(client, classifier):
    def ask(record):
        return client.post("/v1/classify", json={"patents": [record]}).json()["predictions"][0]

    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(ask, RECORDS))
    for answer, expected in zip(
        answers, classifier.predict(read_patents(SAMPLE / "test.jsonl")), strict=True
    ):
        assert answer.keys() - {"unsure"} == {"id", "labels"} and answer["id"] == expected.id
        assert answer["labels"] == [
            pytest.approx(label, abs=1e-4) for label in expected.to_dict()["labels"]
        ]


def test_a_bad_patent_gets_a_reason_in_its_place(client):
    answer = client.post("/v1/explain", json={"patents": [{"title": ""}, RECORDS[0], 7]}).json()
    assert [("error" in p, "explanation" in p) for p in answer["predictions"]] == [
        (True, False),
        (False, True),
        (True, False),
    ]


def test_nothing_compiles_after_the_warm_up(tuned_run, caplog):
    classifier = Classifier.load(tuned_run)
    jax.clear_caches()
    with jax.log_compiles(), caplog.at_level(logging.WARNING):
        classifier.warm_up()
        assert "Compiling" in caplog.text
        caplog.clear()
        classifier.predict(read_patents(SAMPLE), explain=True)
    assert "Compiling" not in caplog.text


def test_limits_and_faults_have_clear_replies(client):
    replies = [
        client.post("/v1/classify", json={"patents": [{"title": "x" * 100_000}]}),
        client.post("/v1/classify-file", content=iter([b"x" * 60_000] * 2)),
        client.post("/v1/explain", json={"patents": RECORDS * 2}),
        client.post("/v1/classify", json={"patent": "secret"}),
        client.post("/v1/classify-file?name=a.csv", content="a,b\n1,2"),
    ]
    assert [reply.status_code for reply in replies] == [413, 413, 413, 422, 422]
    details = [reply.json()["detail"] for reply in replies]
    assert (
        "100,000 bytes" in details[0]
        and "secret" not in details[3]
        and "columns are a, b" in details[4]
    )
    assert client.get("/healthz", headers={"Host": "example.org"}).status_code == 400


def test_it_describes_itself(client):
    assert client.get("/healthz").json() == {"status": "ready"}
    assert client.get("/v1/model").json()["labels"][0] == {
        "symbol": "A01D",
        "title": "Harvesting and mowing",
    }
    assert {"/v1/classify", "/v1/explain"} <= client.get("/openapi.json").json()["paths"].keys()


def test_waiting_jobs_are_batched_and_a_full_queue_refuses():
    worker, began, go, calls = Worker(2, 16), threading.Event(), threading.Event(), []

    def double(items):
        calls.append(items)
        began.set()
        go.wait()
        return [2 * item for item in items]

    futures = [worker.submit(double, [1])]
    began.wait()
    futures += [worker.submit(double, [2, 3]), worker.submit(double, [4])]
    with pytest.raises(Busy):
        worker.submit(double, [5])
    go.set()
    assert [future.result() for future in futures] == [[2], [4, 6], [8]] and calls == [
        [1],
        [2, 3, 4],
    ]


def test_a_full_queue_is_a_503(client, monkeypatch):
    def busy(*_):
        raise Busy("Try again shortly.")

    monkeypatch.setattr(Worker, "submit", busy)
    reply = client.post("/v1/classify", json={"patents": RECORDS[:1]})
    assert (reply.status_code, reply.headers["Retry-After"]) == (503, "5")


@needs_chromium
def test_the_page(client, tmp_path):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    (tmp_path / "a.csv").write_text(f"id,title\n=1+1,{TITLE}\nb,\nc,Gear\n")
    (tmp_path / "b.csv").write_text("x,y\n1,2\n")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, asked = browser.new_page(viewport={"width": 360, "height": 700}), []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(str(client.base_url))

        page.keyboard.press("Tab")
        page.keyboard.insert_text(
            f"{TITLE}\n\nA cell.\n\n1. A battery.\n2. The battery of claim 1."
        )
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.locator("#title")).to_have_text(TITLE)
        expect(page.locator("#labels > li")).to_have_count(5)
        expect(page.locator("#parts li li")).to_contain_text("2. The battery of claim 1.")
        expect(page.locator("#similar li")).to_have_count(5)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

        page.set_input_files("#file", tmp_path / "a.csv")
        expect(page.locator("#rows tr")).to_contain_text([TITLE, "Not classified", "Gear"])
        page.get_by_label("Explain c").click()
        expect(page.locator("#title")).to_have_text("Gear")
        with page.expect_download() as download:
            page.click("#download")
        assert download.value.path().read_text().splitlines()[1].startswith("'=1+1,")

        page.set_input_files("#file", tmp_path / "b.csv")
        expect(page.get_by_role("alert")).to_contain_text("the columns are x, y")
        expect(page.locator("#single")).to_be_hidden()
        assert page.title() == "Patent classifier"
        assert all(str(client.base_url) in url for url in asked)
        browser.close()


@needs_chromium
def test_the_page_with_the_ready_model(ready, tmp_path):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    (tmp_path / "a.csv").write_text("id,title\na,Lithium battery cathode\nb,...\n")
    with serving(ready) as client, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 360, "height": 700})
        page.goto(str(client.base_url))

        page.set_input_files("#file", tmp_path / "a.csv")
        expect(page.locator("#rows tr")).to_contain_text(["H01M", "Too unsure: the text has no"])
        page.get_by_label("Explain a").click()
        expect(page.locator("#labels .assigned a").first).to_have_attribute(
            "href", "https://ipcpub.wipo.int/?notion=scheme&symbol=H01M"
        )
        expect(page.locator("#captions")).to_be_visible()
        expect(page.locator("#unsure")).to_be_hidden()
        expect(page.locator("#similar-heading")).to_be_hidden()

        page.get_by_label("Explain b").click()
        for media in ("screen", "print"):
            page.emulate_media(media=media)
            expect(page.locator("#unsure")).to_be_visible()
            expect(page.locator("#labels")).not_to_contain_text("assigned")
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
        browser.close()
