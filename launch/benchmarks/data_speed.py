"""Time reading, decoding, and how building and training scale with the data. Prints JSON.

python launch/benchmarks/data_speed.py read XML_FILE...
python launch/benchmarks/data_speed.py scale PATENTS [--config=...] [--config.KEY=VALUE...]
python launch/benchmarks/data_speed.py decode [--config.KEY=VALUE...]
"""

import itertools
import json
import os
import random
import re
import sys
import tempfile
import time
from pathlib import Path

from processes import cost_of
from task import Task

from cspc_jax import read_patents
from cspc_jax.cli.train import parse_overrides
from cspc_jax.devices.sharding import first_replica
from cspc_jax.training.settings import load_config

WEEK_BYTES = 200_000_000
BARE_LXML = """
import sys
from lxml import etree
parser = etree.XMLParser(resolve_entities=False)
for document in open(sys.argv[1], "rb").read().split(b"<?xml ")[1:]:
    etree.fromstring(b"<?xml " + document, parser)
"""


def read(files: list[str], scratch: Path) -> dict[str, dict[str, float]]:
    """The files are repeated under new numbers to the size of a week, and read on one core."""
    samples, numbers = b"".join(Path(file).read_bytes() for file in files), itertools.count(10**7)
    own_number = re.compile(rb"(<publication-reference>.*?<doc-number>)\w+", re.DOTALL)
    with (scratch / "week.xml").open("wb") as week:
        while week.tell() < WEEK_BYTES:
            week.write(own_number.sub(lambda match: match[1] + b"%d" % next(numbers), samples))
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    return {
        "lxml": cost_of("-c", BARE_LXML, week.name),
        "cspc read": cost_of("-m", "cspc_jax", "read", week.name),
    }


def scale(source: str, flags: list[str], scratch: Path) -> dict[str, dict[str, float]]:
    """On a random tenth of the patents, and then on all."""
    results, draws = {}, random.Random(0)
    tenth = scratch / "tenth.jsonl"
    with tenth.open("w") as file:
        for patent in read_patents(source):
            if draws.random() < 0.1:
                print(json.dumps(patent.to_dict()), file=file)
    for name, patents in {"a tenth": tenth, "all": source}.items():
        keys = [*flags, f"--config.data.source={patents}", f"--config.data.dir={scratch}"]
        results[f"build {name}"] = cost_of("-m", "cspc_jax", "dataset", *keys)
        workdir = f"--workdir={scratch / name}"
        results[f"train {name}"] = cost_of("-m", "cspc_jax", "train", workdir, *keys)
    return results


def decode(flags: list[str]) -> dict[str, float]:
    """The steps of `cspc:frozen`, and then the decoding of their records alone."""
    task = Task.load(load_config("cspc:frozen", parse_overrides(flags)))
    feed = task.feed()
    trainer = task.trainer(len(feed))
    first_replica(trainer.update(next(feed.batches())))
    start = time.perf_counter()
    for batch in feed.batches():
        first_replica(trainer.update(batch))
    step = (time.perf_counter() - start) / len(feed)
    start = time.perf_counter()
    for index in itertools.chain(*feed.steps):
        task.data.train[index]
    decoding = (time.perf_counter() - start) / len(feed)
    return {"step_seconds": step, "decoding_seconds": decoding, "share": decoding / step}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        match sys.argv[1:]:
            case ["read", *files] if files:
                print(json.dumps(read(files, Path(folder))))
            case ["scale", source, *flags]:
                print(json.dumps(scale(source, flags, Path(folder))))
            case ["decode", *flags]:
                print(json.dumps(decode(flags)))
            case _:
                sys.exit(__doc__)
