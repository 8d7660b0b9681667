"""The labels as the encoder sees them: the scheme's texts as examples, and a vector per node."""

import collections
from collections.abc import Sequence

import jax.numpy as jnp
import numpy as np
from jaxtyping import Float

from cspc_jax.chunks import chunks
from cspc_jax.data.dataset import Split
from cspc_jax.data.examples import Preprocessor
from cspc_jax.data.loading import Data
from cspc_jax.data.sizes import Sizes
from cspc_jax.data.text_encoder import TextEncoder
from cspc_jax.labels.scheme import Scheme
from cspc_jax.labels.space import LabelSpace
from cspc_jax.models.heads import LabelNodes
from cspc_jax.models.operations import unit_rows
from cspc_jax.patents.record import Patent

_TEXTS_AT_ONCE = 512
_TITLES_PER_DESCRIPTION = 8


def embed_labels(labels: LabelSpace, data: Data) -> tuple[Split, LabelNodes]:
    scheme, preprocessor = labels.scheme, data.preprocessor
    texts = embed_scheme_texts(labels.short_texts, preprocessor)
    vectors = jnp.asarray(node_vectors(scheme, preprocessor.encoder, texts, data.train))
    return texts, LabelNodes(count=len(scheme.subclasses), vectors=vectors, parents=labels.parents)


def embed_scheme_texts(texts: Sequence[Patent], preprocessor: Preprocessor) -> Split:
    examples = []
    for chunk in chunks(texts, _TEXTS_AT_ONCE, "Embedding the scheme"):
        examples += preprocessor(chunk)
    sizes = Sizes.of(examples, preprocessor.max_claims)
    return Split(examples, sizes, [text.subclasses for text in texts], np.zeros(len(texts), int))


def node_vectors(
    scheme: Scheme, encoder: TextEncoder, scheme_texts: Split, train: Split
) -> Float[np.ndarray, "N D"]:
    """Each node's embedded description. One without takes the mean of its subclasses, and a
    subclass with texts from the scheme the mean of those.
    """
    descriptions = [_description(symbol, scheme, train) for symbol in scheme.nodes]
    vectors = encoder.embed(descriptions)
    of_label = collections.defaultdict(list)
    for example in scheme_texts:
        of_label[example.ipc[0][:4]].append(np.asarray(example.vectors).sum(0))
    for place, symbol in enumerate(scheme.nodes):
        if symbol in of_label:
            vectors[place] = unit_rows(np.stack(of_label[symbol])).mean(0)
        elif not descriptions[place]:
            below = [column for label, column in scheme.columns.items() if label.startswith(symbol)]
            vectors[place] = vectors[below].mean(0)
    return vectors


def _description(symbol: str, scheme: Scheme, train: Split) -> str:
    """A node's title. A subclass without one is described by the titles of its patents."""
    title = scheme.titles.get(symbol, "").capitalize()
    if title or symbol not in scheme.columns:
        return title
    patents = [index for index, truth in enumerate(train.subclasses) if symbol in truth]
    patents.sort(key=lambda index: train.subclasses[index].index(symbol))
    texts = [train[index].texts for index in patents[:_TITLES_PER_DESCRIPTION]]
    return "; ".join(next(filter(None, each), "")[:200] for each in texts) or symbol
