"""How a project learns: the method and its settings, the encoder's copy, and the texts' vectors."""

import dataclasses
import functools
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from cspc_jax.errors import CspcError
from cspc_jax.landscape.features import DEFAULT_ENCODER, Resources
from cspc_jax.landscape.methods import make_method
from cspc_jax.landscape.methods.base import Method
from cspc_jax.landscape.methods.default import Finder
from cspc_jax.patents.record import Patent
from cspc_jax.storage import replacing_file, replacing_folder, user_path

ENCODER, CODE_TITLES, VECTORS = "encoder", "code_titles", "vectors.safetensors"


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


@dataclasses.dataclass(frozen=True)
class Choices:
    """A command's flags. What it leaves open stays as the project has it."""

    method: str | None = None
    encoder: str | None = None
    max_tokens: int | None = None
    fine_tune: bool = False
    code_titles: Path | None = None


class Learner:
    def __init__(
        self, folder: Path, old: Settings, choices: Choices, known: Callable[[], Sequence[Patent]]
    ):
        self._folder, self._choices, self._known = folder, choices, known
        name = choices.encoder or old.hub_encoder
        self.settings = Settings(
            choices.method or old.method,
            "" if user_path(name).exists() else name,
            choices.max_tokens or old.max_tokens,
            choices.fine_tune or (old.fine_tune and not choices.method),
        )
        if self.settings.fine_tune and "tmm" not in self.settings.method:
            raise CspcError("--fine-tune goes with --method tmm.")
        is_same = not choices.encoder or choices.encoder == old.hub_encoder
        self._has_encoder = is_same and (folder / ENCODER).exists()
        self._has_vectors = self._has_encoder and self.settings.max_tokens == old.max_tokens
        self.is_changed = self.settings != old or not self._has_encoder or bool(choices.code_titles)
        self._saved_vectors = 0
        self._old_choice = "" if old.hub_encoder == DEFAULT_ENCODER else old.hub_encoder

    @functools.cached_property
    def method(self) -> Method:
        folder, settings = self._folder, self.settings
        titles = folder / CODE_TITLES if (folder / CODE_TITLES).exists() else None
        resources = Resources(
            str(folder) if self._has_encoder else self._choices.encoder or self._old_choice,
            settings.max_tokens,
            self._choices.code_titles or titles,
            settings.fine_tune,
            self._known(),
        )
        if self._has_vectors and (folder / VECTORS).exists():  # New labels need not wait for JAX.
            resources.vectors = safetensors.numpy.load_file(folder / VECTORS)
            self._saved_vectors = len(resources.vectors)
        return make_method(settings.method, resources)

    @functools.cached_property
    def finder(self) -> Method:
        return Finder(self.method.resources)

    def prepare(self) -> None:
        """Open all that may be missing or misnamed, before anything is saved."""
        resources = self.method.resources
        if not self._has_encoder:
            _ = resources.encoder
            if not self._choices.encoder:
                self.settings = dataclasses.replace(
                    self.settings, hub_encoder=resources.encoder_name
                )
        if self.method.reads_code_titles and not resources.titles_path.exists():
            raise CspcError(f"There is no title list {resources.titles_path}. Check the path.")

    def save(self) -> None:
        folder, resources = self._folder, self.method.resources
        if not self._has_vectors:
            (folder / VECTORS).unlink(missing_ok=True)
        if not self._has_encoder:
            with replacing_folder(folder / ENCODER) as scratch:
                resources.encoder.save(scratch)
        if self.method.reads_code_titles:
            _copy(resources.titles_path, folder / CODE_TITLES)
        self._has_encoder, self._has_vectors, self.is_changed = True, True, False

    def save_vectors(self) -> None:
        vectors = self.method.resources.vectors
        if len(vectors) > self._saved_vectors:
            arrays = {key: np.ascontiguousarray(vector) for key, vector in vectors.items()}
            with replacing_file(self._folder / VECTORS) as scratch:
                scratch.write_bytes(safetensors.numpy.save(arrays))
            self._saved_vectors = len(vectors)


def _copy(source: Path, target: Path) -> None:
    if source.resolve() == target.resolve():
        return
    shutil.rmtree(target) if target.is_dir() else target.unlink(missing_ok=True)
    if source.is_dir():
        with replacing_folder(target) as scratch:
            shutil.copytree(source, scratch, dirs_exist_ok=True)
    else:
        with replacing_file(target) as scratch:
            shutil.copyfile(source, scratch)
