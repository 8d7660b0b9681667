"""A dataset found by its sources and settings, and built by all hosts together if it is absent."""

import contextlib
import dataclasses
import hashlib
import json
import logging
import pickle
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import filelock
import jax
import numpy as np
from tqdm import tqdm

from cspc_jax.config_schema import DataSettings
from cspc_jax.data.dataset import builder
from cspc_jax.data.dataset.builder import PreprocessorSpec, open_preprocessor
from cspc_jax.data.dataset.dataset import FORMAT_VERSION, HELD_OUT_TWINS, Dataset
from cspc_jax.data.dataset.shards import write_shards
from cspc_jax.data.dataset.splitting import Splitting
from cspc_jax.devices.cpus import usable_cores
from cspc_jax.devices.hosts import from_first_host, is_first_host, wait_for_all_hosts
from cspc_jax.errors import CspcError
from cspc_jax.files.entries import ReadOptions
from cspc_jax.files.sources import DATASET_MANIFEST, Source, SourceFile
from cspc_jax.storage.atomic import partial_folder, replacing_folder
from cspc_jax.storage.manifests import write_json
from cspc_jax.storage.paths import cache_folder, user_path

_log = logging.getLogger(__name__)


def prepare_dataset(
    source: Source,
    labels: Sequence[str] | None,
    spec: PreprocessorSpec,
    settings: DataSettings,
    splitting: Splitting,
) -> Dataset:
    """Without `labels`, they are the training patents' subclasses. Every host must call this."""
    if source.dataset:
        if (splitting.by, splitting.fraction) != ("number", 1):
            raise CspcError(
                "A built dataset can't be split or sampled anew. Give the patent files."
            )
        return _open_matching(source.dataset, spec, splitting)
    for path in source.passed_over:
        _log.warning("Not read, being of another kind: %s", path)
    recipe = _settings(spec) | {
        "sources": source.digests(),
        "origins": [file.origin for file in source.files],
        "columns": dict(ReadOptions.from_setting(settings.columns).columns),
        "splitting": dataclasses.asdict(splitting),
        "labels": labels and _digest(labels),
    }
    home = user_path(settings.dir) if settings.dir else cache_folder("datasets")
    family = (home / builder.NAME).absolute()
    folder = family / _digest(recipe) / builder.VERSION
    with contextlib.ExitStack() as stack:
        if is_first_host():  # Other runs wait, then share the result.
            family.mkdir(parents=True, exist_ok=True)
            _remove_abandoned_builds(family)
            stack.enter_context(_lock(folder))
        if from_first_host(is_first_host() and not folder.exists()):
            _build(folder, source.files, spec, labels, recipe, settings, splitting)
        if is_first_host():
            default = {"default_config_name": folder.parent.name}
            write_json(family / ".config" / "metadata.json", default)
    wait_for_all_hosts()
    return Dataset.open(folder)


def _lock(folder: Path) -> filelock.BaseFileLock:
    return filelock.FileLock(folder.parent.with_name(f".{folder.parent.name}.lock"))


def _remove_abandoned_builds(family: Path) -> None:
    """A killed one has left its patents there."""
    for scratch in family.glob(f"*/{partial_folder(Path(builder.VERSION))}"):
        with contextlib.suppress(OSError), _lock(scratch).acquire(blocking=False):
            shutil.rmtree(scratch)


def _open_matching(folder: Path, spec: PreprocessorSpec, splitting: Splitting) -> Dataset:
    dataset = Dataset.open(folder)
    if bool(dataset.recipe["splitting"]["editions"]) != bool(splitting.editions):
        raise CspcError(
            f"The dataset {folder} was built with another data.edition. Leave that key out, or "
            "give the patent files."
        )
    if (own := dataset.recipe["splitting"]["scheme"]) != splitting.scheme:
        raise CspcError(
            f"The dataset {folder} is labelled in the {own.upper()}. Set data.scheme={own}, or "
            "give the patent files."
        )
    for key, value in _settings(spec).items():
        if dataset.recipe[key] != value:
            raise CspcError(
                f"The dataset {folder} was built with another {key} "
                f"({dataset.recipe[key]}). Use its settings, or give the patent files."
            )
    return dataset


def _settings(spec: PreprocessorSpec) -> dict[str, Any]:
    preprocessor = open_preprocessor(spec)
    encoders = {"encoder": preprocessor.encoder, "selector": preprocessor.selector}
    return {
        "max_claims": spec.max_claims,
        "max_tokens": preprocessor.encoder.max_tokens,
        "selection": spec.selection,
        "frozen": spec.with_vectors,
        "section_tokens": preprocessor.encoder.section_tokens,
        "lower_case": preprocessor.encoder.lower_case,
    } | {role: [e.fingerprint, e.vocabulary_fingerprint, e.prefix] for role, e in encoders.items()}


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def _build(
    folder: Path,
    sources: Sequence[SourceFile],
    spec: PreprocessorSpec,
    labels: Sequence[str] | None,
    recipe: dict[str, Any],
    settings: DataSettings,
    splitting: Splitting,
) -> None:
    """The first host parses and splits, all hosts write records, and the first one publishes."""
    scratch = partial_folder(folder)
    work = scratch / "work"
    with replacing_folder(folder) if is_first_host() else contextlib.nullcontext():
        if is_first_host():
            work.mkdir(0o700)
            reading = ReadOptions.from_setting(settings.columns)
            workers = settings.workers or usable_cores()
            shards = write_shards(sources, reading, splitting, work, workers)
            (work / "shards").write_bytes(pickle.dumps(shards))
        wait_for_all_hosts()
        shards = pickle.loads((work / "shards").read_bytes())  # Written just now, by this build.
        labels = labels or shards.train_subclasses
        jobs = builder.plan_jobs(shards, spec, splitting.scheme, labels, scratch)
        if not settings.beam:
            _run_own_jobs(jobs)
        elif is_first_host():
            builder.run_on_beam(jobs, settings.beam)
        wait_for_all_hosts()
        if is_first_host():
            builder.write_metadata(jobs, scratch, folder.parent.name)
            shutil.rmtree(work)
            np.save(scratch / HELD_OUT_TWINS, np.array(shards.held_out_twins, np.uint64))
            manifest = {
                "format_version": FORMAT_VERSION,
                "recipe": recipe,
                "account": shards.summary,
            }
            write_json(scratch / DATASET_MANIFEST, manifest)


def _run_own_jobs(jobs: Sequence[builder.ShardJob]) -> None:
    own = jobs[jax.process_index() :: jax.process_count()]
    patents = sum(len(job.origins) for job in own)
    with tqdm(
        desc="Building", total=patents, unit="patent", mininterval=1, disable=not is_first_host()
    ) as bar:
        for job in own:
            job.run(open_preprocessor(job.spec), bar.update)
