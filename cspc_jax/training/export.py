"""After the last step: fit what is fitted on validation, score the splits, assemble the model."""

import importlib.metadata
from pathlib import PurePath
from typing import Any

import jax
import numpy as np
from ml_collections import ConfigDict
from tqdm import tqdm

from cspc_jax.data.dataset import Split
from cspc_jax.data.feed import Feed
from cspc_jax.evaluation.decision import DecisionRule
from cspc_jax.inference.blend import Blend, Evidence
from cspc_jax.inference.neighbours import Neighbours, unit_rows
from cspc_jax.inference.trained import TrainedModel
from cspc_jax.training.inputs import Inputs
from cspc_jax.training.model import Model
from cspc_jax.training.trainer import Trainer, to_host

_LIBRARIES = ("jax", "flax", "optax", "jraph", "transformers", "tensorflow-datasets")
_PATHS = ("source", "titles", "group_titles", "dir", "selector")


def gather_evidence(
    trainer: Trainer, feed: Feed, split: Split, with_logits: bool = True
) -> Evidence:
    """The network's view of a split, in the split's order. Every host must call this."""
    logits = vectors = np.zeros((0, 0), np.float32)
    quiet = jax.process_index() > 0
    for batch in tqdm(
        feed.batches(), "Scoring", len(feed), False, delay=3, mininterval=1, disable=quiet
    ):
        indices, some_logits, some_vectors = to_host(trainer.apply(batch))
        if not len(vectors):
            logits = np.zeros((len(split), some_logits.shape[-1] * with_logits), np.float32)
            vectors = np.zeros((len(split), some_vectors.shape[-1]), np.float32)
        real = indices >= 0
        logits[indices[real]] = some_logits[real][:, : logits.shape[1]]
        vectors[indices[real]] = some_vectors[real]
    return Evidence(logits, vectors, split.texts)


def assemble(inputs: Inputs, model: Model, evidence: dict[str, Evidence]) -> TrainedModel:
    splits, labels = inputs.dataset.splits, inputs.scheme.subclasses
    blend = Blend(inputs.scheme, _neighbours(inputs.train, evidence["train"]))
    scores = {name: blend(evidence[name]) for name in ("validation", "test") if name in splits}
    rule = DecisionRule()
    if "validation" in splits:
        rule = DecisionRule.tuned(scores["validation"], labels, splits["validation"].subclasses)
    about = {
        "config": _without_paths(inputs.config),
        "training_patents": len(inputs.train),
        "figures": {
            name: rule.figures(rule.rank(scores[name], labels), splits[name].subclasses)
            for name in scores
        },
        "libraries": {name: importlib.metadata.version(name) for name in _LIBRARIES},
    }
    maker = inputs.maker if model.encoder is None else inputs.maker.with_encoder(model.encoder)
    return TrainedModel(maker, model.network, inputs.scheme, inputs.parents, blend, rule, about)


def _neighbours(train: Split, evidence: Evidence) -> Neighbours:
    ids, titles, codes = zip(*((e.id, e.texts[0], list(e.ipc)) for e in train), strict=True)
    vectors = unit_rows(evidence.vectors).astype(np.float16)
    return Neighbours(list(ids), list(titles), list(codes), vectors)


def _without_paths(config: ConfigDict) -> dict[str, Any]:
    """A model may be published, so it keeps the names of files but not where they were."""
    plain = config.to_dict()
    for key in _PATHS:
        plain["data"][key] = ",".join(PurePath(p).name for p in plain["data"][key].split(","))
    if PurePath(name := plain["encoder"]["name"]).is_absolute():
        plain["encoder"]["name"] = PurePath(name).name
    return plain
