"""Small inputs and runs that several test files use."""

import collections
import contextlib
import csv
import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import httpx
import numpy as np
import openpyxl
import pytest
import safetensors.numpy
import uvicorn

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "cspc_jax" / "sample" / "patents"
BICYCLES = SAMPLE.parent / "bicycles.csv"
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the real data")

QUICK = {
    "data.max_claims": 3,
    "data.max_tokens": 48,
    "model.gat_layers": 1,
    "model.gat_heads": 2,
    "model.dropout": 0.1,
    "train.epochs": 4,
    "train.batch_size": 8,
    "train.encoder_learning_rate": 0.01,
    "train.learning_rate": 0.003,
    "train.head_learning_rate": 0.02,
    "train.log_every": 1,
}


# Dropout draws differ by device, so comparisons across layouts go without it.
PLAIN = {"encoder.dropout": 0, "model.dropout": 0, "train.epochs": 1, "train.batch_size": 9}
PLAIN |= {"train.label_sampling": 0}  # So that the sample makes eight steps.


def write_bert(folder, width=16, words=600):
    """A random one-layer BERT in the old layout: vocab.txt alone, `bert.` and `gamma` in names."""
    text = (SAMPLE / "train.jsonl").read_text().lower()
    common = collections.Counter(re.findall(r"[a-z]+|\d|[.,]", text)).most_common(words)
    vocabulary = ["[PAD]", "[unused0]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *dict(common)]
    shapes = {
        "embeddings.word_embeddings.weight": (len(vocabulary), width),
        "embeddings.position_embeddings.weight": (64, width),
        "embeddings.token_type_embeddings.weight": (2, width),
    }
    layer = "encoder.layer.0"
    for name in ("self.query", "self.key", "self.value", "output.dense"):
        shapes[f"{layer}.attention.{name}.weight"] = (width, width)
        shapes[f"{layer}.attention.{name}.bias"] = (width,)
    for name in ("intermediate", "output"):
        shapes[f"{layer}.{name}.dense.weight"] = (width, width)
        shapes[f"{layer}.{name}.dense.bias"] = (width,)
    rng = np.random.default_rng(0)
    tensors = {
        name: rng.normal(0, 1 if "word" in name else 0.05, shape) for name, shape in shapes.items()
    }
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        tensors[f"{name}.LayerNorm.gamma"] = np.ones(width)
        tensors[f"{name}.LayerNorm.beta"] = np.zeros(width)
    config = dict(
        vocab_size=len(vocabulary),
        hidden_size=width,
        intermediate_size=width,
        num_hidden_layers=1,
        num_attention_heads=2,
        max_position_embeddings=64,
    )
    folder.mkdir(exist_ok=True)
    (folder / "vocab.txt").write_text("\n".join(vocabulary) + "\n")
    (folder / "config.json").write_text(json.dumps(config))
    named = {f"bert.{name}": tensor.astype(np.float32) for name, tensor in tensors.items()}
    safetensors.numpy.save_file(named, folder / "model.safetensors")
    return folder


def quick_config(bert, name="cspc", overrides=None):
    from cspc_jax.training.settings import load_config

    return load_config(name, {**QUICK, "encoder.name": str(bert), **(overrides or {})})


def quick_flags(bert, overrides=None):
    keys = {**QUICK, "encoder.name": bert, **(overrides or {})}
    return [f"--config.{key}={value}" for key, value in keys.items()]


def load_data(settings):
    from cspc_jax.data import loading
    from cspc_jax.files.sources import find_source

    source = find_source(settings.data)
    titles = loading.titles_for(source, settings.data, as_training_data=False)
    return loading.load_data(source, titles, settings.data, settings.encoder)


def train(config, workdir):
    from cspc_jax.training.run import train_and_export

    train_and_export(config, workdir)
    return workdir


def start(script, *arguments, devices=1, **options):
    flags = f"{os.environ['XLA_FLAGS']} --xla_force_host_platform_device_count={devices}"
    return subprocess.Popen(
        [sys.executable, ROOT / script, *map(str, arguments)],
        env=os.environ | ({"XLA_FLAGS": flags} if devices > 1 else {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )


def finish(process, code=0):
    try:
        output = process.communicate(timeout=600)[0]
    finally:
        process.kill()
    assert process.returncode == code, output
    return output


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.01)


def weights(workdir):
    files = ["network.safetensors", "encoder/model.safetensors"]
    return [safetensors.numpy.load_file(workdir / "model" / name) for name in files]


def contents(dataset):
    return {
        name: [
            (e.id, e.texts, np.concatenate(e.tokens).tolist(), e.edges.siblings.tolist())
            for e in split
        ]
        for name, split in dataset.splits.items()
    }


def losses(workdir):
    lines = (workdir / "metrics.jsonl").read_text().splitlines()
    return [row["loss"] for row in map(json.loads, lines) if "loss" in row]


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def sheet_rows(path):
    if Path(path).suffix == ".csv":
        with open(path, encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))
    header, *rows = openpyxl.load_workbook(path).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def write_csv(path, rows):
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def grant(number="00500001", body="", data="", title="Kite", doctype=""):
    """A USPTO document as small as can be."""
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE us-patent-grant SYSTEM "us-patent-grant-v45-2014-04-03.dtd" [{doctype}]>
<us-patent-grant><us-bibliographic-data-grant>
<publication-reference><document-id><country>US</country><doc-number>{number}</doc-number>
<kind>B2</kind><date>20150106</date></document-id></publication-reference>
{data}<invention-title>{title}</invention-title></us-bibliographic-data-grant>
{body}</us-patent-grant>
"""


@contextlib.contextmanager
def serving(app):
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, log_level="error"))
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


def landscape_model(path):
    from cspc_jax.landscape.project.folder import Folder

    folder = Folder.open(Path(path))
    return folder.learner.needed_model(folder.project)
