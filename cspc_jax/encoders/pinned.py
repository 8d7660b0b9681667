"""An encoder that a model names instead of holding, and the proof that it is the same one."""

import contextlib
import dataclasses
import hashlib
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.numpy
from tokenizers import Tokenizer

from cspc_jax.encoders.text_encoder import TextEncoder
from cspc_jax.encoders.upgrade import upgrade_pinned
from cspc_jax.errors import CspcError
from cspc_jax.models import pretrained
from cspc_jax.models.families import architecture_of
from cspc_jax.models.low_rank import merged
from cspc_jax.models.weights import Weights
from cspc_jax.storage.hub import cached_file, local_or_hub
from cspc_jax.storage.paths import user_path

UPDATES, TOKENIZER = "updates.safetensors", "tokenizer.json"

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class PinnedEncoder:
    name: str  # On the hub.
    revision: str  # The hub's commit.
    weights_sha256: str
    vocabulary_fingerprint: str
    bert: dict[str, Any]  # Its architecture.
    max_tokens: int
    prefix: str
    megabytes: int
    weights_file: str
    section_tokens: Mapping[str, int]
    lower_case: bool
    # These two lie in files of the model.
    tokenizer: str = ""  # As JSON, where the hub has no such file.
    updates: Weights = dataclasses.field(default_factory=dict)  # From low-rank fine-tuning.

    @classmethod
    def of(cls, name: str, encoder: TextEncoder) -> "PinnedEncoder":
        """`encoder` is the one of that name, as it was opened for training."""
        files = (cached_file(name, file) for file in pretrained.WEIGHT_FILES)
        if user_path(name).is_dir() or not (weights := next(filter(None, files), None)):
            raise CspcError(
                f"A model can refer only to an encoder on the hub, which {name} is not. "
                "Set encoder.export=whole."
            )
        their_tokens = weights.with_name(TOKENIZER)
        has_same_tokens = their_tokens.exists() and (
            _fingerprint(encoder, their_tokens) == encoder.vocabulary_fingerprint
        )
        return cls(
            name=name.partition("@")[0],
            revision=weights.parent.name,
            weights_sha256=_sha256(weights),
            vocabulary_fingerprint=encoder.vocabulary_fingerprint,
            bert=encoder.transformer.config.to_dict(),
            max_tokens=encoder.max_tokens,
            prefix=encoder.prefix,
            megabytes=round(weights.stat().st_size / 1e6),
            weights_file=weights.name,
            section_tokens=encoder.section_tokens,
            lower_case=encoder.lower_case,
            tokenizer="" if has_same_tokens else encoder.tokenizer.to_str(),
        )

    @property
    def reference(self) -> str:
        return f"{self.name}@{self.revision}" if self.revision else self.name

    @property
    def name_of_copy(self) -> str:
        """By which this machine has it, once it has been opened."""
        return next(filter(self._copy, self._names))

    def save(self, model: Path) -> dict[str, Any]:
        """Write its files into a model's folder, and return the rest for the manifest."""
        if self.tokenizer:
            (model / TOKENIZER).write_text(self.tokenizer, encoding="utf-8")
        if self.updates:
            (model / UPDATES).write_bytes(safetensors.numpy.save(dict(self.updates)))
        return {key: x for key, x in vars(self).items() if key not in ("tokenizer", "updates")}

    @classmethod
    def load(cls, model: Path, manifest: Mapping[str, Any]) -> "PinnedEncoder | None":
        if not (stored := manifest.get("pinned_encoder")):
            return None
        fields = upgrade_pinned(stored)
        if TOKENIZER in manifest["files"]:
            fields["tokenizer"] = (model / TOKENIZER).read_text(encoding="utf-8")
        if UPDATES in manifest["files"]:
            fields["updates"] = safetensors.numpy.load_file(model / UPDATES)
        return cls(**fields)

    def open(self, cache_dir: Path | None, precision: str) -> TextEncoder:
        folder = self._folder()
        transformer = pretrained.read_transformer(folder, architecture_of(self.bert), precision)
        encoder = TextEncoder(
            merged(transformer, self.updates) if self.updates else transformer,
            Tokenizer.from_str(self.tokenizer or (folder / TOKENIZER).read_text(encoding="utf-8")),
            self.max_tokens,
            self.prefix,
            cache_dir,
            self.section_tokens,
            self.lower_case,
        )
        if encoder.vocabulary_fingerprint != self.vocabulary_fingerprint:
            raise self._mismatch("tokens", folder)
        return encoder

    @property
    def _names(self) -> list[str]:
        return [self.reference, self.name] if self.revision else [self.name]

    @property
    def _files(self) -> list[str]:
        return [self.weights_file] if self.tokenizer else [self.weights_file, TOKENIZER]

    def _folder(self) -> Path:
        """The hash decides, so another revision will do: an earlier copy, or a mirror's."""
        for name in self._names:
            if (copy := self._copy(name)) and self._has_my_weights(copy):
                return copy
        folder = self._copy(self.reference) or self._fetched()
        if not self._has_my_weights(folder):
            raise self._mismatch("weights", folder)
        return folder

    def _copy(self, name: str) -> Path | None:
        paths = [cached_file(name, file) for file in self._files]
        return paths[0].parent if paths[0] and all(paths) else None

    def _fetched(self) -> Path:
        _log.warning("Fetching the text encoder %s (%d MB), once.", self.name, self.megabytes)
        for name in self._names:
            with contextlib.suppress(CspcError):
                local_or_hub(name, self._files)
            if copy := self._copy(name):
                return copy
        raise CspcError(
            f"The text encoder {self.name} is not on this machine yet, and the model hub did not "
            "supply it. Run this once with a connection, or copy ~/.cache/huggingface/hub from a "
            "machine that has."
        )

    def _has_my_weights(self, folder: Path) -> bool:
        return _sha256(folder / self.weights_file) == self.weights_sha256

    def _mismatch(self, what: str, folder: Path) -> CspcError:
        return CspcError(
            f"The {what} of {self.name} in {folder} are not those that this model was trained "
            "with. Remove that copy with `hf cache rm` to fetch it again, or upgrade cspc-jax."
        )


def _fingerprint(encoder: TextEncoder, tokenizer: Path) -> str:
    other = Tokenizer.from_file(str(tokenizer))
    return TextEncoder(encoder.transformer, other, encoder.max_tokens).vocabulary_fingerprint


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
