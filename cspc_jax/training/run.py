"""A whole run, from its settings to its figures and an exported model."""

import contextlib
import dataclasses
import enum
import logging
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cspc_jax.classifier.model import TrainedModel
from cspc_jax.classifier.storage.index import INDEX, check_index_target, save_index
from cspc_jax.classifier.storage.saving import check_model_target, save_model
from cspc_jax.config_schema import Settings
from cspc_jax.data.label_texts import embed_labels
from cspc_jax.data.loading import Data, load_data, titles_for
from cspc_jax.devices.backend import start_backend
from cspc_jax.devices.hosts import announce_devices, is_first_host, leave_hosts
from cspc_jax.errors import CspcError, is_out_of_memory
from cspc_jax.evaluation.held_out import Evaluation
from cspc_jax.files.sources import find_source
from cspc_jax.labels.space import LabelSpace, load_labels
from cspc_jax.labels.target import Target
from cspc_jax.storage.atomic import exclusive
from cspc_jax.training import old_runs
from cspc_jax.training import workdir as files
from cspc_jax.training.baseline import Baseline, BaselineInputs, evaluate_baseline
from cspc_jax.training.fitting import Fitting
from cspc_jax.training.loop import Stopped
from cspc_jax.training.model import build_model
from cspc_jax.training.second_stage.assembly import (
    assemble,
    check_dataset,
    pinned_encoder,
    splits_to_score,
)
from cspc_jax.training.second_stage.rules import evaluate_targets
from cspc_jax.training.trained_network import TrainedNetwork, label_vectors
from cspc_jax.training.warm_start import Start

_log = logging.getLogger(__name__)


class Status(enum.Enum):
    FINISHED = enum.auto()
    NOT_EXPORTED = enum.auto()  # Trained, and left for `cspc export`.
    STOPPED = enum.auto()  # By a SIGTERM.
    NOT_FIRST_HOST = enum.auto()  # This host's part is done.


class Outcome(NamedTuple):
    status: Status
    figures: dict[str, Any] | None = None  # Each held-out split's, once finished.


def train_and_export(
    settings: Settings, workdir: Path, baseline: Baseline | None = None, *, export: bool = True
) -> Outcome:
    """Every host calls this. A run that was stopped goes on where it was."""
    start_backend(preallocate=True)
    if is_first_host():
        files.check_workdir(workdir)
    with exclusive(workdir) if is_first_host() else contextlib.nullcontext():
        try:
            return _run(settings, workdir, baseline, export)
        except Stopped as stopped:
            _log.info("%s", stopped)
            return Outcome(Status.STOPPED)
        except Exception as error:
            if not is_out_of_memory(error):
                raise
            raise CspcError(
                f"Out of device memory. Set --config.train.accumulation="
                f"{2 * settings.train.accumulation} or --config.encoder.remat=true; "
                "neither changes what is learned, and the run resumes."
            ) from error


def build_dataset(settings: Settings) -> Path:
    """The folder of the dataset that a new run would train on. Every host calls this."""
    source = find_source(settings.data)
    if start := Start.of(settings):
        settings = start.with_its_encoder(settings)
    titles = titles_for(source, settings.data, as_training_data=False)
    return load_data(source, titles, settings.data, settings.encoder).dataset.folder


def _run(settings: Settings, workdir: Path, baseline: Baseline | None, export: bool) -> Outcome:
    source = find_source(settings.data)
    start = Start.of(settings)
    reading = old_runs.as_it_began(start.with_its_encoder(settings) if start else settings, workdir)
    titles = titles_for(source, reading.data, as_training_data=settings.train.scheme_texts > 0)
    data = load_data(source, titles, settings.data, reading.encoder)
    check_dataset(data.dataset, settings.blend)
    pinned_encoder(data, reading.encoder)  # If it can't be pinned, say so before training.
    labels = load_labels(titles, data.truths, settings, data.train.codes, not baseline)
    if finished := _claim_workdir(workdir, settings, data, labels, bool(baseline), start):
        return finished
    if baseline:
        return _run_baseline(baseline, BaselineInputs(settings, data, labels), workdir)

    if is_first_host():
        check_model_target(files.output_at(workdir / "model"))
        check_index_target(files.output_at(workdir / INDEX))
    trained = _train(settings, data, labels, start, workdir)
    leave_hosts()  # The rest is one host's work.
    if not is_first_host():
        return Outcome(Status.NOT_FIRST_HOST)
    if not export:
        trained.save(workdir / files.TRAINED)
        return Outcome(Status.NOT_EXPORTED)

    model = trained.model
    classifier = assemble(
        model.encoder,
        model.network,
        trained.features,
        data,
        labels,
        reading,
        start.model if start else None,
    )
    evaluations = evaluate_targets(
        classifier.ranker,
        lambda split, rows: classifier.scored(trained.features[split].take(rows)),
        data.held_out,
    )
    rules = {target: each.rule for target, each in evaluations.items()}
    about = classifier.about | {"figures": evaluations[_target(settings)].figures}
    _export(dataclasses.replace(classifier, rules=rules, about=about), trained, workdir)
    return _finish(evaluations, data, settings, workdir)


def _claim_workdir(
    workdir: Path,
    settings: Settings,
    data: Data,
    labels: LabelSpace,
    is_baseline: bool,
    start: Start | None,
) -> Outcome | None:
    """Record this run there, and return its outcome if it has finished before."""
    recipe = data.dataset.recipe
    identity = settings.fixed_keys() | {
        files.IS_BASELINE: is_baseline,
        old_runs.IS_OLD: old_runs.is_old(workdir),
        "the model in train.start_from": start.digest if start else None,
        files.EDITIONS: labels.scheme.editions.names if labels.scheme.editions else {},
        files.SOURCES: recipe["sources"],
        files.ENCODER: recipe["encoder"],
        "the encoder that selects claims": recipe["selector"],
        "the scheme in data.titles": labels.scheme.version,
        "the text of data.group_titles": zlib.crc32(repr(list(labels.groups)).encode()),
    }
    if files.has_begun(workdir):
        files.refuse_another_run(workdir, old_runs.identity_of(workdir), identity)
    results = files.read_results(workdir)
    is_whole = is_baseline or (workdir / "model").is_dir()
    is_complete = results and is_whole and files.are_results_of(results, settings)
    can_export = not is_baseline and files.has_finished_training(workdir)
    if not (is_complete or can_export):
        old_runs.refuse_to_train(workdir)
    if is_first_host():
        files.record_run(workdir, settings, identity)
    announce_devices()
    if results and is_complete:
        _log.info("This run is complete.")
        return Outcome(Status.FINISHED, results["figures"])
    if "validation" not in data.held_out:
        if settings.train.keep_best or settings.train.patience:
            raise CspcError("train.keep_best and train.patience need validation patents.")
        _log.warning("There is no validation patent, so the decision rule stays untuned.")
    return None


def _train(
    settings: Settings, data: Data, labels: LabelSpace, start: Start | None, workdir: Path
) -> TrainedNetwork:
    stored, is_old = None, old_runs.is_old(workdir)  # If so, only its weights are of use.
    splits = splits_to_score(settings.blend, data, labels)
    if (workdir / files.TRAINED).exists():
        stored = TrainedNetwork.load(workdir / files.TRAINED, settings, data, labels)
        if stored.has_features_of(data, splits) and not is_old:
            return stored
    scheme_texts, nodes = embed_labels(labels, data)
    model = build_model(settings, data.preprocessor.encoder.transformer, nodes)
    if start:
        start.pass_on(model.network, labels.scheme)
    fitting = Fitting(stored.model if stored else model, data, labels, scheme_texts, settings)
    if not stored and is_old:
        fitting.restore(workdir)
    elif not stored:
        fitting.run(workdir)
    features = {name: fitting.features(name) for name in splits}
    return TrainedNetwork(fitting.trainer.model(), features, label_vectors(model))


def _run_baseline(baseline: Baseline, inputs: BaselineInputs, workdir: Path) -> Outcome:
    scores = baseline(inputs, workdir)
    if scores is None:
        return Outcome(Status.STOPPED)
    if not is_first_host():
        return Outcome(Status.NOT_FIRST_HOST)
    return _finish(evaluate_baseline(scores, inputs), inputs.data, inputs.settings, workdir)


def _export(classifier: TrainedModel, trained: TrainedNetwork, workdir: Path) -> None:
    (workdir / files.RESULTS).unlink(missing_ok=True)
    save_model(classifier, files.output_at(workdir / "model"))
    save_index(classifier, workdir / "model", files.output_at(workdir / INDEX))
    before, after = trained.initial_label_vectors, label_vectors(trained.model)
    if before.size:
        labels = classifier.scheme.subclasses
        before, after = before[: len(labels)], after[: len(labels)]  # Without the main groups.
        np.savez(workdir / files.LABEL_VECTORS, labels=labels, before=before, after=after)


def _target(settings: Settings) -> Target:
    """That of the run's figures."""
    return Target(settings.data.schemes[0], settings.data.level)


def _finish(
    evaluations: Mapping[Target, Evaluation], data: Data, settings: Settings, workdir: Path
) -> Outcome:
    target = _target(settings)
    own, above = evaluations[target], {x.level: evaluations[x] for x in target.above}
    predictions = {
        name: [
            {"id": example.id, **own.answer(name, row)}
            | {"above": {level: each.answer(name, row) for level, each in above.items()}}
            for row, example in enumerate(split)
            if own.truths[name][row]
        ]
        for name, split in data.held_out.items()
    }
    files.write_results(workdir, settings, figures := own.figures, predictions)
    return Outcome(Status.FINISHED, figures)
