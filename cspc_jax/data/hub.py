"""Open an encoder by hub name, by Hugging Face folder, or from inside an exported model."""

import dataclasses
import json
import re
from pathlib import Path

from flax import nnx

from cspc_jax.data.text_encoder import TextEncoder
from cspc_jax.data.vector_cache import vector_cache_dir
from cspc_jax.errors import CspcError
from cspc_jax.models import pretrained
from cspc_jax.models.bert import Bert
from cspc_jax.models.weights import with_weights
from cspc_jax.storage import local_or_hub, refusing_damage, user_path

_SMALL_FILES = ["config*.json", "*token*.json", "vocab.txt", "1_Pooling/config.json"]


@dataclasses.dataclass(frozen=True)
class EncoderSpec:
    """Enough to open the same encoder in another process."""

    name: str
    max_tokens: int = 256
    pooling: str = "auto"
    prefix: str = "auto"
    precision: str = "auto"

    def open(self, cached: bool = True) -> TextEncoder:
        with refusing_damage(Path(self.name), "encoder"):
            return self._open(vector_cache_dir() if cached else None)

    def _open(self, cache_dir: Path | None) -> TextEncoder:
        exported = user_path(self.name) / "encoder"
        if (exported / "encoder.json").exists():
            return TextEncoder.load(exported, cache_dir, self.max_tokens, self.precision)
        folder = self._folder()
        pooling = _own_pooling(folder) if self.pooling == "auto" else self.pooling
        config = pretrained.read_config(folder, pooling)
        bert = with_weights(
            lambda: Bert(config, precision=self.precision, rngs=nnx.Rngs(0)),
            pretrained.read_weights(folder, config),
        )
        from transformers import BertTokenizer, MPNetTokenizer  # Slow to import.

        family = MPNetTokenizer if config.relative_buckets else BertTokenizer
        tokenizer = family.from_pretrained(folder).backend_tokenizer
        prefix = _own_prefix(self.name, folder) if self.prefix == "auto" else self.prefix
        return TextEncoder(bert, tokenizer, self.max_tokens, prefix, cache_dir)

    def _folder(self) -> Path:
        for weights in pretrained.WEIGHT_FILES:  # Fetch the second only where the first is absent.
            folder = local_or_hub(self.name, [*_SMALL_FILES, weights])
            if (folder / weights).exists():
                break
        vocabulary = (folder / "vocab.txt").exists() or (folder / "tokenizer.json").exists()
        if not (vocabulary and (folder / "config.json").exists()):
            raise CspcError(
                f"{self.name} is not an encoder: it needs config.json, "
                "and vocab.txt or tokenizer.json."
            )
        return folder


def _settings(path: Path) -> dict:
    return json.loads(path.read_bytes()) if path.exists() else {}


def _own_pooling(folder: Path) -> str:
    pooling = _settings(folder / "1_Pooling" / "config.json")
    uses_cls = pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls"
    return "cls" if uses_cls else "mean"


def _own_prefix(name: str, folder: Path) -> str:
    settings = _settings(folder / "config_sentence_transformers.json")
    if prompt := settings.get("prompts", {}).get(settings.get("default_prompt_name")):
        return prompt
    # The E5 family states its prefix only in its model card.
    return "query: " if re.search(r"\be5-", Path(name).name.lower()) else ""
