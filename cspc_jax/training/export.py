"""Train the network, fit the rest on validation, and export it all as one model."""

import collections
import importlib.metadata
import logging
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any

import numpy as np
from ml_collections import ConfigDict

from cspc_jax.data.dataset import Split
from cspc_jax.inference.blend import Blend, Evidence
from cspc_jax.inference.main_groups import MainGroups
from cspc_jax.inference.neighbours import Neighbours, unit_rows
from cspc_jax.inference.trained import TrainedModel
from cspc_jax.inference.words import WordModel, document_of
from cspc_jax.labels.groups import long_texts, short_texts
from cspc_jax.training.evidence import gather_evidence
from cspc_jax.training.fitting import fit
from cspc_jax.training.inputs import Inputs
from cspc_jax.training.model import Model
from cspc_jax.training.plan import evaluation_feed
from cspc_jax.training.results import LABEL_VECTORS, RESULTS
from cspc_jax.training.trained_network import TrainedNetwork
from cspc_jax.training.verdict import Verdict

_LIBRARIES = ("jax", "flax", "optax", "jraph", "transformers", "tensorflow-datasets")
_ENOUGH_TO_FIT = 1500  # Validation patents, for eight numbers.
_SCHEME_EMPHASIS = 0.5
_PATHS = ("source", "titles", "group_titles", "dir", "selector")

_log = logging.getLogger(__name__)


def train_network(inputs: Inputs, workdir: Path) -> TrainedNetwork | None:
    """None after a SIGTERM."""
    model = Model.initial(inputs)
    before = np.array(model.network.label_vectors(), np.float16)
    if not (trainer := fit(inputs, workdir, model)):
        return None
    splits = inputs.dataset.splits | ({"scheme": inputs.scheme_texts} if inputs.groups else {})
    evidence = {
        name: gather_evidence(
            trainer, evaluation_feed(inputs, split), split, with_logits=name in inputs.held_out
        )
        for name, split in splits.items()
    }
    return TrainedNetwork(trainer.model(), evidence, before)


def export_model(inputs: Inputs, network: TrainedNetwork, workdir: Path) -> Verdict:
    trained, verdict = _assemble(inputs, network.model, network.evidence)
    (workdir / RESULTS).unlink(missing_ok=True)
    trained.save(workdir / "model")
    before, after = network.initial_label_vectors, trained.network.label_vectors()
    np.savez(
        workdir / LABEL_VECTORS,
        labels=inputs.scheme.subclasses,
        before=before,
        after=np.array(after, np.float16),
    )
    return verdict


def _assemble(
    inputs: Inputs, model: Model, evidence: dict[str, Evidence]
) -> tuple[TrainedModel, Verdict]:
    blend = _blend(inputs, evidence)
    verdict = Verdict.of(inputs, {name: blend(evidence[name]) for name in inputs.held_out})
    about = {
        "config": _without_paths(inputs.config),
        "training_patents": len(inputs.train),
        "figures": verdict.figures,
        "libraries": {name: importlib.metadata.version(name) for name in _LIBRARIES},
    }
    maker = inputs.maker if model.encoder is None else inputs.maker.with_encoder(model.encoder)
    trained = TrainedModel(
        maker,
        model.network,
        inputs.scheme,
        inputs.parents,
        blend,
        verdict.rule,
        _main_groups(inputs, evidence.get("scheme")),
        about,
    )
    return trained, verdict


def _blend(inputs: Inputs, evidence: dict[str, Evidence]) -> Blend:
    settings = inputs.config.blend
    words = _word_model(inputs) if settings.words else None
    neighbours = _neighbours(inputs.train, evidence["train"])
    blend = Blend(inputs.scheme, neighbours, words, settings.neighbours)
    if not (settings.calibrate or settings.words or settings.neighbours):
        return blend
    if "validation" not in evidence:
        return blend.unfitted()
    truths = inputs.dataset.splits["validation"].subclasses[:_ENOUGH_TO_FIT]
    return blend.fitted(evidence["validation"].part(0, len(truths)), truths)


def _word_model(inputs: Inputs) -> WordModel:
    _log.info("Fitting the word model.")
    scheme = long_texts(inputs.groups, inputs.scheme) if inputs.config.train.scheme_texts else []

    def documents() -> Iterator[str]:
        yield from (document_of(example.texts) for example in inputs.train)
        yield from (text for _, text in scheme)

    truths = [*inputs.train.subclasses, *([symbol] for symbol, _ in scheme)]
    emphasis = np.array([1] * len(inputs.train) + [_SCHEME_EMPHASIS] * len(scheme), np.float32)
    return WordModel.fit(documents, inputs.scheme.indicators(truths), emphasis)


def _main_groups(inputs: Inputs, evidence: Evidence | None) -> MainGroups:
    texts_of = collections.defaultdict(list)
    for index, text in enumerate(short_texts(inputs.groups, inputs.scheme)):
        texts_of[text.id].append(index)
    groups = [group for group in inputs.groups if group.symbol in texts_of]
    if not (evidence and groups):
        return MainGroups(np.zeros((0, 0), np.float16), [], [], [])
    vectors = np.stack([evidence.vectors[texts_of[group.symbol]].mean(0) for group in groups])
    return MainGroups(
        unit_rows(vectors).astype(np.float16),
        [group.symbol for group in groups],
        [group.title for group in groups],
        [group.symbol in inputs.ipc_symbols for group in groups],
    )


def _neighbours(train: Split, evidence: Evidence) -> Neighbours:
    ids, titles, codes = zip(*((e.id, e.texts[0], list(e.ipc)) for e in train), strict=True)
    vectors = unit_rows(evidence.vectors).astype(np.float16)
    return Neighbours(vectors, list(ids), list(titles), list(codes))


def _without_paths(config: ConfigDict) -> dict[str, Any]:
    """A model may be published, so it keeps the names of files but not where they were."""
    plain = config.to_dict()
    for key in _PATHS:
        plain["data"][key] = ",".join(PurePath(p).name for p in plain["data"][key].split(","))
    if PurePath(name := plain["encoder"]["name"]).is_absolute():
        plain["encoder"]["name"] = PurePath(name).name
    return plain
