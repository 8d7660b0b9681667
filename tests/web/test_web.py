import concurrent.futures
import io
import json
import logging
import socket
import threading
import zipfile

import jax
import pytest
from support import SAMPLE, serving

from cspc_jax import Classifier, Patent, read_patents
from cspc_jax.web.app import create_app
from cspc_jax.web.base import address_of, listen
from cspc_jax.web.worker import Busy, Worker

RECORDS = [json.loads(line) for line in (SAMPLE / "test.jsonl").open()]


@pytest.fixture(scope="module")
def client(classifier):
    classifier.warm_up()
    with serving(create_app(classifier, 100_000, 64)) as client:
        yield client


def test_concurrent_requests_get_their_own_answers(client, classifier):
    def ask(record):
        return client.post("/v1/classify", json={"patents": [record]}).json()["predictions"][0]

    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(ask, RECORDS))
    for answer, expected in zip(
        answers, classifier.predict(read_patents(SAMPLE / "test.jsonl")), strict=True
    ):
        optional = {"unsure", "advice", "queries"}
        assert answer.keys() - optional == {"id", "labels", "language", "edition"}
        assert answer["id"] == expected.id
        assert answer["labels"] == [
            pytest.approx(label, abs=1e-4) for label in expected.to_dict()["labels"]
        ]


def test_a_bad_patent_gets_a_reason_in_its_place(client):
    answer = client.post("/v1/explain", json={"patents": [{"title": ""}, RECORDS[0], 7, {}]}).json()
    assert [("error" in p, "explanation" in p) for p in answer["predictions"]] == [
        (True, False),
        (False, True),
        (True, False),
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


class Doubling:
    """A task whose first call waits to be let go."""

    def __init__(self):
        self.began, self.go, self.calls = threading.Event(), threading.Event(), []

    def __call__(self, items):
        self.calls.append(list(items))
        self.began.set()
        self.go.wait()
        return [2 * item for item in items]


def test_waiting_jobs_are_batched_and_a_full_queue_refuses():
    worker, task = Worker(2, 16), Doubling()
    jobs = [worker.submit(task, [1])]
    task.began.wait()
    jobs += [worker.submit(task, [2]), worker.submit(task, [3])]
    with pytest.raises(Busy):
        worker.submit(task, [4])
    task.go.set()
    assert [job.future.result() for job in jobs] == [[2], [4], [6]]
    assert task.calls == [[1], [2, 3]]


def test_a_short_job_need_not_wait_for_a_long_one():
    worker, task = Worker(2, 16), Doubling()
    long = worker.submit(task, range(100))
    task.began.wait()
    short = worker.submit(task, [-1])
    task.go.set()
    assert short.future.result() == [-2] and long.future.result() == list(range(0, 200, 2))
    assert task.calls[:2] == [[0], [-1]]


@pytest.mark.parametrize("route", ["classify", "classify-file?progress=true"])
def test_work_is_dropped_when_its_client_goes(client, monkeypatch, route):
    task, jobs, submit = Doubling(), [], Worker.submit

    def submit_another(worker, _, items):
        jobs.append(submit(worker, task, range(len(items))))
        return jobs[0]

    monkeypatch.setattr(Worker, "submit", submit_another)
    body = json.dumps({"patents": RECORDS})
    head = f"POST /v1/{route} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    dropped = threading.Event()
    with socket.create_connection(("127.0.0.1", client.base_url.port)) as connection:
        connection.sendall(f"{head}\r\n\r\n{body}".encode())
        assert task.began.wait(60)
    jobs[0].future.add_done_callback(lambda _: dropped.set())
    was_dropped = dropped.wait(60)
    task.go.set()
    monkeypatch.undo()
    assert client.post("/v1/classify", json={"patents": RECORDS[:1]}).is_success
    assert was_dropped and task.calls == [[0]]


def test_replies_are_bounded(client):
    claims = "1. A kite.\n" + "".join(
        f"{n}. The kite of any preceding claim.\n" for n in range(2, 800)
    )
    read = client.post("/v1/classify-file", content=f"Kite\n\n{claims}")
    [record] = read.json()["patents"]
    assert (
        len(read.content) < 3 * len(claims)
        and Patent(**record).claims == Patent(claims=claims).claims
    )
    refusal = client.post("/v1/explain", json={"patents": [record]})
    assert refusal.status_code == 413 and "300 claims" in refusal.json()["detail"]


def test_a_sheet_that_excel_cannot_hold_is_named(client):
    table = f"title,memo\nGear shaft,{'x' * 40_000}\n"
    answer = client.post("/v1/classify-file?name=a.csv&sheets=true", content=table).json()
    assert list(answer["sheets"]) == ["csv"] and "too long for Excel" in answer["notes"][-1]


def test_notes_name_a_place_but_not_the_file_that_was_sent(client):
    table = "id,title\na,Gear shaft\nid,title\nb,Toy kite\n"
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("a.csv", table)
    for name, content, place in [
        ("a.csv", table, "row 3"),
        ("b.zip", packed.getvalue(), "b.zip/a.csv, row 3"),
    ]:
        answer = client.post("/v1/classify-file", params={"name": name}, content=content).json()
        assert answer["notes"] == [f"repeated header ({place})"]


def test_half_a_character_costs_only_its_patent(client):
    body = '{"patents": [{"id": "A\\ud83d", "title": "Brake \\ud83d"}, {"x\\ud83d": 1}, {"title": "Gear"}]}'
    reply = client.post("/v1/classify", content=body, headers={"Content-Type": "application/json"})
    first, second, third = reply.json()["predictions"]
    assert "not UTF-8" in first["error"] and second["error"] and third["labels"]


def test_a_full_queue_is_a_503(client, monkeypatch):
    def busy(*_):
        raise Busy("Try again shortly.")

    monkeypatch.setattr(Worker, "submit", busy)
    reply = client.post("/v1/classify", json={"patents": RECORDS[:1]})
    assert (reply.status_code, reply.headers["Retry-After"]) == (503, "5")


def test_it_listens_on_the_loopback_of_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("needs IPv6")
    with listen("::1", 0) as listener:
        assert address_of(listener).startswith("http://[::1]:")


def test_only_this_machine_may_have_it_fetch_the_titles(classifier):
    with serving(create_app(classifier, 100_000, 64, loopback=False)) as client:
        assert client.post("/v1/titles").status_code == 403


def test_only_the_printed_token_shows_training_patents(cspc, plus_run, monkeypatch):
    apps = []
    monkeypatch.setattr("cspc_jax.web.base.serve", lambda app, x: (apps.append(app), x.close()))
    token = cspc("serve", "--model", plus_run, "--port", 0)[2].partition("?token=")[2].strip()
    batch = {"patents": [RECORDS[0] | {"id": "draft"}]}
    with serving(*apps) as client:
        owner, other, guess = (
            client.post("/v1/explain", json=batch, headers=headers)
            for headers in ({"X-Token": token}, {}, {"X-Token": "guess"})
        )
    assert len(owner.json()["predictions"][0]["explanation"]["similar"]) == 5
    assert "SAMPLE" in owner.text and "SAMPLE" not in other.text
    assert other.json()["predictions"][0]["labels"] == owner.json()["predictions"][0]["labels"]
    assert guess.status_code == 403


def test_it_answers_while_the_multilingual_encoder_is_fetched(ready):
    began, arrived = threading.Event(), threading.Event()

    def fetch():
        began.set()
        assert arrived.wait(60)

    german = "Die Erfindung betrifft eine Scheibenbremse für ein Fahrrad mit einem Bremssattel."
    with (
        serving(create_app(Classifier(ready.model, fetch), 100_000, 64)) as client,
        concurrent.futures.ThreadPoolExecutor() as pool,
    ):

        def ask(abstract):
            reply = client.post("/v1/classify", json={"patents": [{"abstract": abstract}]})
            return reply.json()["predictions"][0]

        waiting = pool.submit(ask, german)
        assert began.wait(60) and ask("A lithium battery.")["labels"] and not waiting.done()
        arrived.set()
        assert "multilingual encoder is not at hand" in waiting.result()["error"]
