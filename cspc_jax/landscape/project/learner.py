"""How a project learns: its estimator, the encoder's copy, the texts' vectors, and the model."""

import dataclasses
import functools
import logging
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from cspc_jax.errors import CspcError
from cspc_jax.landscape.estimators import check_fine_tuning, make_estimator
from cspc_jax.landscape.estimators.base import Estimator
from cspc_jax.landscape.estimators.default import Finder
from cspc_jax.landscape.estimators.features import DEFAULT_ENCODER, Resources
from cspc_jax.landscape.estimators.model import Model
from cspc_jax.landscape.project.options import IntakeOptions
from cspc_jax.landscape.project.project import Project
from cspc_jax.landscape.project.stored_model import STATE, StoredModel
from cspc_jax.landscape.project.upgrade import upgrade_model
from cspc_jax.patents.record import Patent
from cspc_jax.storage.atomic import replacing_file, replacing_folder
from cspc_jax.storage.manifests import refusing_damage
from cspc_jax.storage.paths import user_path

KIND = "landscape project"
ENCODER, CODE_TITLES, VECTORS = "encoder", "code_titles", "vectors.safetensors"

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Settings:
    """As in the manifest."""

    method: str = "default"
    hub_encoder: str = DEFAULT_ENCODER  # Empty for a folder, whose content may change.
    max_tokens: int = 256
    fine_tune: bool = False

    @classmethod
    def of(cls, manifest: dict[str, Any]) -> "Settings":
        names = (field.name for field in dataclasses.fields(cls))
        return cls(**{name: manifest[name] for name in names if name in manifest})


class Learner:
    """It keeps the model that it fitted last, and caches, so one thread does all its work."""

    def __init__(self, folder: Path, old: Settings, choices: IntakeOptions):
        self._folder, self._choices, self._encoder = folder, choices, str(choices.encoder or "")
        self._model: Model | None = None
        name = self._encoder or old.hub_encoder
        self.settings = Settings(
            choices.method or old.method,
            "" if user_path(name).exists() else name,
            choices.max_tokens or old.max_tokens,
            choices.fine_tune or (old.fine_tune and not choices.method),
        )
        if self.settings.fine_tune:
            check_fine_tuning([self.settings.method])
        is_same = self._encoder in ("", old.hub_encoder)
        self._has_encoder = is_same and (folder / ENCODER).exists()
        self._has_vectors = self._has_encoder and self.settings.max_tokens == old.max_tokens
        self.is_changed = self.settings != old or not self._has_encoder or bool(choices.code_titles)
        self._saved_vectors = 0
        self._old_choice = "" if old.hub_encoder == DEFAULT_ENCODER else old.hub_encoder

    @functools.cached_property
    def estimator(self) -> Estimator:
        folder, settings = self._folder, self.settings
        titles = folder / CODE_TITLES if (folder / CODE_TITLES).exists() else None
        resources = Resources(
            str(folder) if self._has_encoder else self._encoder or self._old_choice,
            settings.max_tokens,
            self._choices.code_titles or titles,
            settings.fine_tune,
        )
        if self._has_vectors and (folder / VECTORS).exists():  # New labels need not wait for JAX.
            resources.vectors = safetensors.numpy.load_file(folder / VECTORS)
            self._saved_vectors = len(resources.vectors)
        return make_estimator(settings.method, resources)

    @functools.cached_property
    def finder(self) -> Estimator:
        return Finder(self.resources)

    @property
    def resources(self) -> Resources:
        return self.estimator.resources

    def model(self, project: Project) -> Model | None:
        """Of the labels as they stand, if there is anything to learn from them."""
        if not project.labelled.can_be_learned:
            return None
        if not self._model and not self.is_changed:
            with refusing_damage(self._folder, KIND):
                stored = StoredModel.load(self._folder)
                stored = stored or upgrade_model(self._folder, project, self.settings.method)
                self._model = stored and stored.model(self.estimator, project)
        if self._model and self._model.has_learned(project.labelled):
            return self._model
        if self._model and self.settings.fine_tune:
            _log.warning("Warning: labels have changed. Only `train` fine-tunes on them again.")
            return self._model
        return self._fit(project)

    def needed_model(self, project: Project) -> Model:
        if not (model := self.model(project)):
            raise CspcError(
                f"The project in {self._folder} has nothing to learn from yet. Label relevant and "
                "other patents with `cspc landscape label` or `next`."
            )
        return model

    def train(self, project: Project) -> None:
        StoredModel.of(self._fit(project), project).save(self._folder)
        self.save_vectors()

    def _fit(self, project: Project) -> Model:
        self.resources.known = list(project.patents.values())
        self._model = model = Model.fit(self.estimator, project.labelled)
        return model

    def embed_all(self, project: Project) -> None:
        self.resources.summary_vectors(list(project.patents.values()))
        self.save_vectors()

    def forget(self, patents: Iterable[Patent]) -> None:
        """The model goes too, since it may have learned from them."""
        (self._folder / STATE).unlink(missing_ok=True)
        self.resources.forget(patents)
        self._model, self._saved_vectors = None, -1
        self.save_vectors()

    def prepare(self, project: Project) -> None:
        """Open all that may be missing or misnamed, before anything is saved."""
        resources = self.resources
        resources.known = list(project.patents.values())
        if not self._has_encoder:
            _ = resources.encoder
            if not self._encoder:
                self.settings = dataclasses.replace(
                    self.settings, hub_encoder=resources.encoder_name
                )
        self.estimator.check_code_titles()

    def save(self) -> None:
        folder, resources = self._folder, self.resources
        if self.is_changed:
            (folder / STATE).unlink(missing_ok=True)
        if not self._has_vectors:
            (folder / VECTORS).unlink(missing_ok=True)
        if not self._has_encoder:
            with replacing_folder(folder / ENCODER) as scratch:
                resources.encoder.save(scratch)
        if self.estimator.reads_code_titles:
            _copy(resources.titles_path, folder / CODE_TITLES)
        self._has_encoder, self._has_vectors, self.is_changed = True, True, False

    def save_vectors(self) -> None:
        vectors = self.resources.vectors
        if len(vectors) > self._saved_vectors:
            arrays = {key: np.ascontiguousarray(vector) for key, vector in vectors.items()}
            with replacing_file(self._folder / VECTORS) as scratch:
                scratch.write_bytes(safetensors.numpy.save(arrays))
            self._saved_vectors = len(vectors)


def _copy(source: Path, target: Path) -> None:
    if source.resolve() == target.resolve():
        return
    if target.is_dir():
        shutil.rmtree(target)
    else:
        target.unlink(missing_ok=True)
    if source.is_dir():
        with replacing_folder(target) as scratch:
            shutil.copytree(source, scratch, dirs_exist_ok=True)
    else:
        with replacing_file(target) as scratch:
            shutil.copyfile(source, scratch)
