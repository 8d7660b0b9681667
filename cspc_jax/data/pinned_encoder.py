"""An encoder that a model names instead of holding, and the proof that it is the same one."""

import dataclasses
import hashlib
import logging
from pathlib import Path
from typing import Any

from flax import nnx
from huggingface_hub import try_to_load_from_cache
from tokenizers import Tokenizer

from cspc_jax.data.text_encoder import TextEncoder
from cspc_jax.errors import CspcError
from cspc_jax.models import pretrained
from cspc_jax.models.bert import Bert, BertConfig
from cspc_jax.models.weights import with_weights
from cspc_jax.storage import local_or_hub, user_path

_WEIGHTS, _TOKENIZER = "model.safetensors", "tokenizer.json"

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class PinnedEncoder:
    name: str  # On the hub.
    weights_sha256: str
    vocabulary_fingerprint: str
    bert: dict[str, Any]
    max_tokens: int
    prefix: str
    megabytes: int

    @classmethod
    def of(cls, name: str, encoder: TextEncoder) -> "PinnedEncoder":
        """`encoder` is the one of that name, as it was opened for training."""
        weights = _folder(name) / _WEIGHTS
        return cls(
            name=name,
            weights_sha256=_sha256(weights),
            vocabulary_fingerprint=encoder.vocabulary_fingerprint,
            bert=dataclasses.asdict(encoder.bert.config),
            max_tokens=encoder.max_tokens,
            prefix=encoder.prefix,
            megabytes=round(weights.stat().st_size / 1e6),
        )

    def open(self, cache_dir: Path | None, precision: str) -> TextEncoder:
        if not (_cached(self.name) or user_path(self.name).is_dir()):
            _log.warning("Fetching the text encoder %s (%d MB), once.", self.name, self.megabytes)
        folder = _folder(self.name)
        if _sha256(folder / _WEIGHTS) != self.weights_sha256:
            raise self._mismatch("weights", folder)
        config = BertConfig(**self.bert)
        bert = with_weights(
            lambda: Bert(config, precision=precision, rngs=nnx.Rngs(0)),
            pretrained.read_weights(folder, config),
        )
        tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
        encoder = TextEncoder(bert, tokenizer, self.max_tokens, self.prefix, cache_dir)
        if encoder.vocabulary_fingerprint != self.vocabulary_fingerprint:
            raise self._mismatch("tokens", folder)
        return encoder

    def _mismatch(self, what: str, folder: Path) -> CspcError:
        return CspcError(
            f"The {what} of {self.name} in {folder} are not those that this model was trained "
            "with. Remove that copy with `hf cache rm` to fetch it again, or upgrade cspc-jax."
        )


def _cached(name: str) -> Path | None:
    paths = [try_to_load_from_cache(name, file) for file in (_WEIGHTS, _TOKENIZER)]
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


def _folder(name: str) -> Path:
    """With a copy in the cache, the hub is not asked: the hash says whether it is the right one."""
    if cached := _cached(name):
        return cached
    try:
        folder = local_or_hub(name, [_WEIGHTS, _TOKENIZER])
    except CspcError as error:
        raise _absent(name) from error
    if not ((folder / _WEIGHTS).exists() and (folder / _TOKENIZER).exists()):
        raise _absent(name)  # Offline, the client hands back what a broken download left.
    return folder


def _absent(name: str) -> CspcError:
    return CspcError(
        f"The text encoder {name} is not on this machine yet, and the model hub did not supply "
        "it. Run this once with a connection, or copy ~/.cache/huggingface from a machine that has."
    )


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
