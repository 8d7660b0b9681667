"""A tokenizer and its transformer: texts in, vectors out, with static shapes."""

import functools
import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
from flax import nnx
from jaxtyping import Array, Float
from tokenizers import Tokenizer

from cspc_jax.devices.backend import compiler_options
from cspc_jax.devices.replicas import Replicas
from cspc_jax.encoders.packing import Row, Tokens, assign_rows, fill_rows
from cspc_jax.encoders.upgrade import earlier_transformer, upgrade
from cspc_jax.encoders.vector_cache import VectorCache
from cspc_jax.errors import CspcError
from cspc_jax.models.families import architecture_of
from cspc_jax.models.pretrained import read_transformer, write_transformer
from cspc_jax.models.transformer import PackedTokens, Transformer
from cspc_jax.models.weights import weights_of

ABSTRACT, CLAIM = "abstract", "claim"  # Titles, and all other texts, count as abstracts.

_SHORTEST_TEXT = 3  # [CLS], one token, [SEP].
_MULTILINGUAL_VOCABULARY = 100_000  # Encoders of one language have half as many tokens or fewer.
_CHARACTERS_PER_TOKEN = 16  # Well above any real average. Tokenizing the rest would be waste.


class _Call(NamedTuple):
    rows: list[Row]
    shape: tuple[int, int]


class TextEncoder:
    def __init__(
        self,
        transformer: Transformer,
        tokenizer: Tokenizer,
        max_tokens: int,
        prefix: str = "",
        cache_dir: Path | None = None,
        section_tokens: Mapping[str, int] | None = None,
        lower_case: bool = False,
    ):
        """`section_tokens` say what kind of text follows, to an encoder that was trained so."""
        if not _SHORTEST_TEXT <= max_tokens <= transformer.config.positions:
            raise CspcError(
                f"This encoder reads {_SHORTEST_TEXT} to {transformer.config.positions} tokens, "
                f"not {max_tokens}. Change data.max_tokens."
            )
        self.transformer, self.max_tokens, self.prefix = transformer, max_tokens, prefix
        self.tokenizer, self.section_tokens = tokenizer, dict(section_tokens or {})
        self.lower_case = lower_case
        tokenizer.no_padding()
        tokenizer.enable_truncation(max_tokens - bool(section_tokens))
        tokenizer.encode_special_tokens = True  # A "[SEP]" in a patent is text.
        self._graph, state = nnx.split(transformer)
        self._replicas = Replicas(state)
        self._cache = cache_dir and VectorCache(
            cache_dir / f"{self.fingerprint}-{transformer.dtype}.sqlite"
        )
        # Attention costs the square of the row, so short texts get short rows.
        self._row_lengths = (max_tokens // 2, max_tokens * 3 // 4, max_tokens)

    def with_weights(self, transformer: Transformer) -> "TextEncoder":
        """One that reads texts in the same way, and has no cache."""
        reading = self.tokenizer, self.max_tokens, self.prefix
        return TextEncoder(transformer, *reading, None, self.section_tokens, self.lower_case)

    @property
    def width(self) -> int:
        return self.transformer.config.width

    @property
    def is_multilingual(self) -> bool:
        return self.transformer.config.vocabulary >= _MULTILINGUAL_VOCABULARY

    @functools.cached_property
    def fingerprint(self) -> str:
        """Equal for encoders that turn the same tokens into the same vectors, but for rounding."""
        config = self.transformer.config
        digest = hashlib.sha256(
            f"{config.pooling} {config.heads} {self.transformer.words.embedding.dtype}".encode()
        )
        for _, weight in sorted(weights_of(self.transformer).items()):
            digest.update(weight.data)
        return digest.hexdigest()[:16]

    @functools.cached_property
    def vocabulary_fingerprint(self) -> str:
        """Equal for encoders that turn the same text into the same tokens."""
        vocabulary = sorted(self.tokenizer.get_vocab().items())
        cased_and_accented = self.tokenizer.encode("Café").ids
        return hashlib.sha256(json.dumps([vocabulary, cased_and_accented]).encode()).hexdigest()[
            :16
        ]

    def tokenize(self, texts: Sequence[str], section: str = ABSTRACT) -> list[Tokens]:
        """An empty text has no tokens at all, which marks it as missing."""
        heads = [self.prefix + text[: self.max_tokens * _CHARACTERS_PER_TOKEN] for text in texts]
        heads = [head.casefold() for head in heads] if self.lower_case else heads
        mark = [self.section_tokens[section]] if self.section_tokens else []
        encoded = (encoding.ids for encoding in self.tokenizer.encode_batch_fast(heads))
        return [
            np.array(ids[:1] + mark + ids[1:] if text else [], np.int32)
            for text, ids in zip(texts, encoded, strict=True)
        ]

    def embed(self, texts: Sequence[str]) -> Float[np.ndarray, "S D"]:
        return self.embed_tokens(self.tokenize(texts))

    def embed_tokens(self, texts: Sequence[Tokens]) -> Float[np.ndarray, "S D"]:
        # Equal texts must get the very same vector, as they will once it is cached.
        distinct = {text.tobytes(): text for text in texts if len(text)}
        keys, unique = list(distinct), list(distinct.values())
        known = self._cache.get(unique) if self._cache and unique else {}
        if new := [index for index in range(len(unique)) if index not in known]:
            new_texts = [unique[index] for index in new]
            computed = self._compute(new_texts)
            known |= dict(zip(new, computed, strict=True))
            if self._cache:
                self._cache.put(new_texts, computed)
        vectors = {keys[index]: vector for index, vector in known.items()}
        zeros = np.zeros(self.width, np.float32)
        return np.array([vectors.get(t.tobytes(), zeros) for t in texts]).reshape(-1, self.width)

    def compile(self) -> None:
        """Compile every shape now, so that no later call has to."""
        for length in self._row_lengths:
            for count in _rows_per_call(length):
                calls = [_Call([], (count, length))] * jax.local_device_count()
                self._replicas.map(functools.partial(self._run, []), calls)

    def release_devices(self) -> None:
        """Free the copies of the weights that embedding left on the other devices."""
        self._replicas.release()

    def _compute(self, texts: Sequence[Tokens]) -> Float[np.ndarray, "S D"]:
        vectors = np.zeros((len(texts), self.width), np.float32)
        rows = assign_rows([len(text) for text in texts], self._row_lengths)
        calls = [call for length in self._row_lengths for call in _calls(rows, length)]
        for members, pooled in self._replicas.map(functools.partial(self._run, texts), calls):
            vectors[members] = pooled[: len(members)]
        return vectors

    def _run(
        self, texts: Sequence[Tokens], state: nnx.State, call: _Call
    ) -> tuple[Tokens, Float[np.ndarray, "S D"]]:
        packed = fill_rows(texts, call.rows, call.shape)
        members = np.unique(packed.owners[packed.owners >= 0])
        owners = np.where(packed.owners < 0, -1, np.searchsorted(members, packed.owners))
        packed = packed._replace(owners=owners.astype(np.int32))
        return members, np.asarray(_compiled_pool()(self._graph, state, packed))

    def save(self, folder: Path) -> None:
        """As `transformers` opens it, and with how we read texts in encoder.json."""
        folder.mkdir(parents=True, exist_ok=True)
        settings = {
            "bert": self.transformer.config.to_dict(),
            "max_tokens": self.max_tokens,
            "prefix": self.prefix,
            "section_tokens": self.section_tokens,
            "lower_case": self.lower_case,
        }
        (folder / "encoder.json").write_text(json.dumps(settings, indent=2))
        (folder / "tokenizer.json").write_text(self.tokenizer.to_str(), encoding="utf-8")
        (folder / "tokenizer_config.json").write_text(json.dumps(self._hub_tokenizer, indent=2))
        write_transformer(folder, self.transformer)

    @property
    def _hub_tokenizer(self) -> dict[str, Any]:
        known = (x for x in ("[PAD]", "<pad>") if self.tokenizer.token_to_id(x) is not None)
        return {
            "tokenizer_class": "PreTrainedTokenizerFast",
            "model_input_names": ["input_ids", "attention_mask"],
            "model_max_length": self.max_tokens,
            "pad_token": next(known, None),
            "split_special_tokens": True,
        }

    @classmethod
    def load(
        cls,
        folder: Path,
        cache_dir: Path | None = None,
        max_tokens: int | None = None,
        precision: str = "auto",
    ) -> "TextEncoder":
        settings = upgrade(json.loads((folder / "encoder.json").read_bytes()))
        config = architecture_of(settings["bert"])
        earlier = earlier_transformer(folder, config, precision)
        transformer = earlier or read_transformer(folder, config, precision)
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        max_tokens = max_tokens or settings["max_tokens"]
        return cls(
            transformer,
            tokenizer,
            max_tokens,
            settings["prefix"],
            cache_dir,
            settings["section_tokens"],
            settings["lower_case"],
        )


def _rows_per_call(length: int) -> tuple[int, int]:
    """Many, for fast matrix products; and few, so that the last rows waste little."""
    many, few = (1024, 256) if jax.default_backend() == "cpu" else (32768, 4096)
    return max(1, many // length), max(1, few // length)


def _calls(rows: Sequence[Row], length: int) -> Iterator[_Call]:
    waiting, (many, few) = [row for row in rows if row.length == length], _rows_per_call(length)
    while waiting:
        count = many if len(waiting) >= many else few
        yield _Call(waiting[:count], (count, length))
        del waiting[:count]


@functools.cache
def _compiled_pool() -> Callable[..., Float[Array, "S D"]]:
    return jax.jit(_pool, static_argnums=0, compiler_options=compiler_options())


def _pool(graph: nnx.GraphDef, state: nnx.State, tokens: PackedTokens) -> Float[Array, "S D"]:
    return nnx.merge(graph, state)(tokens, tokens.ids.size // _SHORTEST_TEXT)
