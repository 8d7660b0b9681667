"""The paper's model: summed text vectors beside a code vector, under one head per category."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx
from jaxtyping import Array, Float
from scipy.special import expit

from cspc_jax.data.packing import Tokens, assign_rows, fill_rows
from cspc_jax.errors import CspcError
from cspc_jax.landscape.corpus import Labelled
from cspc_jax.landscape.features import Resources
from cspc_jax.landscape.methods.base import Fitted, Method, Scores, State
from cspc_jax.landscape.methods.tmm_inputs import CODES, TEXTS, code_features, graph_state
from cspc_jax.landscape.metrics import figures_of
from cspc_jax.models.bert import Bert, PackedTokens
from cspc_jax.models.category_heads import CategoryHeads
from cspc_jax.models.dropout import Key, split_key
from cspc_jax.models.operations import unit
from cspc_jax.models.weights import weights_of, with_weights
from cspc_jax.patents.record import Patent
from cspc_jax.training.trainer import Trainer

_EPOCHS, _PATIENCE = 50, 7
_FINE_TUNED, _FROZEN = (4, 3e-5), (16, 1e-3)  # Patents per device, learning rate.
_PROJECTED_WIDTH = 768
_ENCODER_DROPOUT = 0.1


class Features(NamedTuple):
    tokens: list[list[Tokens]] | None  # Of each patent's texts, where the encoder is fine-tuned.
    texts: Float[np.ndarray, "N D"]  # Otherwise their summed vectors.
    codes: Float[np.ndarray, "N E"]


class TmmBatch(NamedTuple):
    tokens: PackedTokens | None
    texts: Float[np.ndarray, "B D"]
    codes: Float[np.ndarray, "B E"]
    targets: Float[np.ndarray, "B C"]
    weights: Float[np.ndarray, " B"]


class TmmModel(nnx.Module):
    def __init__(
        self, encoder: Bert | None, widths: tuple[int, int], project: bool, categories: int
    ):
        rngs = nnx.Rngs(0)
        self.encoder = encoder and nnx.clone(encoder)
        self.projection = nnx.Linear(widths[1], _PROJECTED_WIDTH, rngs=rngs) if project else None
        width = widths[0] + (_PROJECTED_WIDTH if project else widths[1])
        self.heads = CategoryHeads(width, categories, rngs=rngs)

    def infer(self, batch: TmmBatch, key: Key | None = None) -> Float[Array, "B C"]:
        encoder_key, heads_key = split_key(key, 2)
        texts, codes = jnp.asarray(batch.texts), jnp.asarray(batch.codes)
        if self.encoder and batch.tokens:
            each = self.encoder(batch.tokens, len(batch.tokens.ids), encoder_key, _ENCODER_DROPOUT)
            texts = each.reshape(len(texts), -1, each.shape[-1]).sum(1)
        codes = self.projection(codes) if self.projection else codes
        # Each patent is normalised by itself, so that its batch mates can't change its scores.
        return self.heads(jnp.concatenate([unit(texts), unit(codes)], axis=1), heads_key)

    def loss(self, batch: TmmBatch, key: Key) -> Float[Array, ""]:
        losses = optax.sigmoid_binary_cross_entropy(self.infer(batch, key), batch.targets)
        return losses.sum(1) @ batch.weights


class Tmm(Method):
    needs_tuning_rows = True

    def __init__(self, resources: Resources, parts: Sequence[str]):
        super().__init__(resources)
        self.texts = [TEXTS[part] for part in TEXTS if part in parts]
        self.codes = next((part for part in parts if part in CODES), "")
        if len(self.texts) + bool(self.codes) != len(parts):
            raise CspcError(f"tmm takes any of {', '.join(TEXTS)}, and one of {', '.join(CODES)}.")
        self.reads_code_titles = self.codes in ("text", "tfidf")
        self.fine_tune = resources.fine_tune and bool(self.texts)
        self.batch_size, self.rate = _FINE_TUNED if self.fine_tune else _FROZEN

    def fit(self, train: Labelled, tuning: Labelled) -> State:
        fitted = Fitted(train, graph_state(self.resources) if self.codes == "graph" else {})
        features = self._features(fitted, [*train.patents, *tuning.patents])
        trainer = Trainer(self._model(features, train), optax.adam(self.rate), seed=0)
        best, best_epoch, weights = -1.0, 0, {}
        for epoch in range(_EPOCHS):
            order = np.random.default_rng(epoch).permutation(len(train))
            for batch in self._batches(features, order, train.truth):
                trainer.update(batch)
            logits = self._logits(trainer, features, len(train) + np.arange(len(tuning)))
            merit = figures_of(logits > 0, tuning.truth)["macro_f1"]
            # Patience starts with the first label given.
            if merit > best or not (best or (logits > 0).any()):
                best, best_epoch, weights = merit, epoch, weights_of(trainer.model())
            elif epoch - best_epoch >= _PATIENCE:
                break
        return fitted.state | {f"model.{name}": weight for name, weight in weights.items()}

    def scores(self, fitted: Fitted, patents: Sequence[Patent]) -> Scores:
        features = self._features(fitted, patents)
        weights = {k[len("model.") :]: w for k, w in fitted.state.items() if k.startswith("model.")}
        model = with_weights(lambda: self._model(features, fitted.train), weights)
        trainer = Trainer(model, optax.identity(), seed=0)
        return expit(self._logits(trainer, features, np.arange(len(patents))))

    def _model(self, features: Features, train: Labelled) -> TmmModel:
        encoder = self.resources.encoder.bert if self.fine_tune else None
        widths = features.texts.shape[1], features.codes.shape[1]
        return TmmModel(encoder, widths, self.codes == "tfidf", len(train.categories))

    def _features(self, fitted: Fitted, patents: Sequence[Patent]) -> Features:
        tokens, texts, codes = None, np.zeros((len(patents), 1)), np.zeros((len(patents), 1))
        if self.fine_tune:
            encoder = self.resources.encoder
            tokens = [encoder.tokenize([text(patent) for text in self.texts]) for patent in patents]
            texts = np.zeros((len(patents), encoder.width))
        elif self.texts:
            texts = np.sum(
                [self.resources.embed(list(map(text, patents))) for text in self.texts], 0
            )
        if self.codes:
            codes = code_features(self.codes, self.resources, fitted, patents)
        return Features(tokens, texts.astype(np.float32), codes.astype(np.float32))

    def _logits(self, trainer: Trainer, features: Features, rows: np.ndarray) -> Scores:
        batches = self._batches(features, rows, np.zeros((len(features.texts), 0), bool))
        return np.concatenate(list(map(np.concatenate, trainer.infer(batches))))[: len(rows)]

    def _batches(
        self, features: Features, rows: np.ndarray, truth: np.ndarray
    ) -> Iterator[TmmBatch]:
        """The last is filled up with rows of no weight."""
        shape = (
            -(-len(rows) // (jax.local_device_count() * self.batch_size)),
            jax.local_device_count(),
            self.batch_size,
        )
        real = np.arange(np.prod(shape)).reshape(shape) < len(rows)
        for step, weights in zip(np.resize(rows, shape), real, strict=True):
            shares = [
                TmmBatch(
                    self._packed(features, share),
                    features.texts[share],
                    features.codes[share],
                    truth[share].astype(np.float32),
                    (weight / weights.sum()).astype(np.float32),
                )
                for share, weight in zip(step, weights, strict=True)
            ]
            yield jax.tree.map(lambda *xs: np.stack(xs)[:, None], *shares)

    def _packed(self, features: Features, share: np.ndarray) -> PackedTokens | None:
        if features.tokens is None:
            return None
        texts = [text for row in share for text in features.tokens[row]]
        length = self.resources.encoder.max_tokens
        return fill_rows(texts, assign_rows(list(map(len, texts)), [length]), (len(texts), length))
