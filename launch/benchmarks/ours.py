"""Our side of the benchmark. Each task runs in a fresh process, for its peak memory:

python -m benchmarks.ours WORKLOAD.json prepare|predict|BATCH_SIZE
"""

import itertools
import json
import resource
import sys
import time
from pathlib import Path
from typing import Any

import jax
import numpy as np

from benchmarks.task import Task
from benchmarks.workload import make_workload, settings_for
from cspc_jax.devices.sharding import first_replica
from cspc_jax.evaluation.decision import DecisionRule
from cspc_jax.inference.blend import Blend
from cspc_jax.inference.classifier import Classifier
from cspc_jax.inference.main_groups import MainGroups
from cspc_jax.inference.neighbours import Neighbours
from cspc_jax.inference.seen import Seen
from cspc_jax.inference.trained import TrainedModel
from cspc_jax.labels.target import Target
from cspc_jax.patents.record import Patent
from cspc_jax.training.optimizer import make_optimizer
from cspc_jax.training.trainer import Trainer


def time_training(workload: dict[str, Any], batch_size: str) -> dict[str, float]:
    """The whole model's step, fed from the dataset on disk."""
    task = Task.load(settings_for(workload, int(batch_size)))
    feed, steps = task.feed(), len(workload["steps"][batch_size])
    model = task.model(task.data.preprocessor.encoder.bert)
    trainer = Trainer(model, make_optimizer(model, task.settings.train, len(feed)), 0)
    batches, began = feed.batches(), time.perf_counter()
    report = trainer.update(next(batches))
    first_replica(report)
    start, waiting = time.perf_counter(), 0.0
    for _ in range(steps):
        asked = time.perf_counter()
        batch = next(batches)
        waiting += time.perf_counter() - asked
        previous, report = report, trainer.update(batch)
        first_replica(previous)
    first_replica(report)
    seconds = time.perf_counter() - start
    return {
        "seconds": seconds,
        "compile_seconds": max(start - began - seconds / steps, 0),
        "token_fill": feed.plan.token_fill or 0,
        "waiting_for_input": waiting / seconds,
    }


def time_prediction(workload: dict[str, Any]) -> dict[str, float]:
    """`Classifier.predict` from text, tokenizing included, on the claims that were selected."""
    batch_size, steps = list(workload["steps"].items())[-1]
    task = Task.load(settings_for(workload, int(batch_size)))
    indices = itertools.chain(*task.feed().steps[1 : 1 + len(steps)])
    texts = [task.data.train[index].texts for index in indices]
    patents = [Patent("", title, abstract, claims) for title, abstract, *claims in texts]
    bert = task.data.preprocessor.encoder.bert
    model = TrainedModel(
        preprocessor=task.data.preprocessor.with_encoder(bert),  # Without the vector cache.
        network=task.model(bert).network,
        network_settings=task.settings.model,
        scheme=task.labels.scheme,
        parents=task.labels.parents,
        blend=Blend(),
        rules={Target(task.labels.scheme.name): DecisionRule()},
        neighbours=Neighbours(np.ones((1, bert.config.width)), [""], [""], [[]]),
        groups=None,
        main_groups=MainGroups(np.zeros((0, 0)), [], [], []),
        languages=None,
        seen=Seen.of([]),
        about={},
    )
    classifier = Classifier(model)
    began = time.perf_counter()
    classifier.warm_up()
    start = time.perf_counter()
    classifier.predict(patents)
    return {"seconds": time.perf_counter() - start, "compile_seconds": start - began}


def matmul_ceiling(workload: dict[str, Any]) -> float:
    """FLOP/s of the best of a few large matrix products."""
    size = 2048 if workload["on_cpu"] else 8192
    x = jax.random.normal(jax.random.key(0), (size, size), workload["precision"])
    times = []
    for _ in range(6):
        start = time.perf_counter()
        (x @ x).block_until_ready()
        times.append(time.perf_counter() - start)
    return 2 * size**3 / min(times)


def main(path: Path, task: str) -> dict[str, Any]:
    workload = json.loads(path.read_bytes())
    if task == "prepare":
        workload = make_workload(workload, path.parent)
        return workload | {"matmul_ceiling": matmul_ceiling(workload)}
    result = time_prediction(workload) if task == "predict" else time_training(workload, task)
    on_device = (jax.devices()[0].memory_stats() or {}).get("peak_bytes_in_use")
    peak = on_device or resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return result | {"peak_bytes": peak}


if __name__ == "__main__":
    print(json.dumps(main(Path(sys.argv[1]), sys.argv[2])))
