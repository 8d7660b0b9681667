"""The one path from a patent to model input, for training and prediction alike."""

import dataclasses
from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from cspc_jax.data.claim_graph import ClaimEdges, reconstruct_edges
from cspc_jax.data.packing import Tokens
from cspc_jax.data.text_encoder import TextEncoder
from cspc_jax.models.bert import Bert
from cspc_jax.patents.claims import Claim
from cspc_jax.patents.record import Patent, summary_of

Vectors = dict[str, Float[np.ndarray, " D"]]


@dataclasses.dataclass(frozen=True)
class Example:
    id: str
    ipc: tuple[str, ...]
    texts: list[str]  # The title, the abstract, then the selected claims.
    claim_numbers: list[int]
    tokens: list[Tokens]
    edges: ClaimEdges
    vectors: Float[np.ndarray, "S D"] | None


@dataclasses.dataclass(frozen=True)
class ExampleMaker:
    encoder: TextEncoder
    selector: TextEncoder  # Never fine-tuned. The same object as `encoder` where that is frozen.
    max_claims: int
    selection: str

    def __call__(self, patents: Sequence[Patent], embed: bool = True) -> list[Example]:
        claims = [self.candidates(patent) for patent in patents]
        to_rank = {
            index: [summary_of(patent) or patent.claims[0].text, *(c.text for c in patent.claims)]
            for index, patent in enumerate(patents)
            if self.selection == "similarity" and len(patent.claims) > self.max_claims > 0
        }
        known = _embed(self.selector, [text for texts in to_rank.values() for text in texts], {})
        examples = []
        for index, patent in enumerate(patents):
            selected = list(range(min(len(claims[index]), self.max_claims)))
            if index in to_rank:
                query, *vectors = (known[text] for text in to_rank[index])
                selected = most_similar(query, np.stack(vectors), self.max_claims)
            examples.append(self._example(patent, claims[index], selected))
        if not embed:
            return examples
        texts = [text for example in examples for text in example.texts]
        known = _embed(self.encoder, texts, known if self.selector is self.encoder else {})
        return [
            dataclasses.replace(example, vectors=np.stack([known[t] for t in example.texts]))
            for example in examples
        ]

    def with_encoder(self, bert: Bert) -> "ExampleMaker":
        """The same, reading with fine-tuned weights. Claims are still selected as before."""
        frozen = self.encoder
        tuned = TextEncoder(bert, frozen.tokenizer, frozen.max_tokens, frozen.prefix)
        return dataclasses.replace(self, encoder=tuned)

    def candidates(self, patent: Patent) -> Sequence[Claim]:
        if self.selection == "similarity":
            return patent.claims
        claims = list(patent.claims)  # "first": as printed, canceled ones included.
        for canceled in patent.canceled_claims:
            claims.insert(sum(claim.number < canceled.number for claim in claims), canceled)
        return claims

    def _example(self, patent: Patent, claims: Sequence[Claim], selected: list[int]) -> Example:
        texts = [patent.title, patent.abstract, *(claims[place].text for place in selected)]
        return Example(
            id=patent.id,
            ipc=patent.ipc,
            texts=texts,
            claim_numbers=[claims[place].number for place in selected],
            tokens=self.encoder.tokenize(texts),
            edges=reconstruct_edges(claims, selected),
            vectors=None,
        )


def most_similar(
    query: Float[np.ndarray, " D"], claims: Float[np.ndarray, "N D"], count: int
) -> list[int]:
    """The positions of the `count` claims nearest the query by cosine, in document order."""
    similarity = claims @ query / np.linalg.norm(claims, axis=1)
    return sorted(np.argsort(-similarity, kind="stable")[:count].tolist())


def _embed(encoder: TextEncoder, texts: Sequence[str], known: Vectors) -> Vectors:
    new = [text for text in dict.fromkeys(texts) if text not in known]
    return known | dict(zip(new, encoder.embed(new), strict=True))
