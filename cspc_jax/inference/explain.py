"""Why a patent got its labels: measured by leaving each part out, and shown by its neighbours."""

import dataclasses
from collections.abc import Callable, Sequence

import numpy as np
from jaxtyping import Float

from cspc_jax.data.claim_graph import reconstruct_edges
from cspc_jax.data.examples import Example
from cspc_jax.evaluation.metrics import Ranking
from cspc_jax.inference.blend import NetworkFeatures
from cspc_jax.inference.predictions import Explanation, Heading, Part, SimilarPatent, Subclass
from cspc_jax.inference.trained import TrainedModel
from cspc_jax.labels.scheme import lineage
from cspc_jax.patents.claims import Claim
from cspc_jax.patents.record import Patent

_SIMILAR = 5


def explain_example(
    model: TrainedModel,
    features_of: Callable[[Sequence[Example]], NetworkFeatures],
    patent: Patent,
    example: Example,
    ranking: Ranking,
) -> Explanation:
    ranked, assigned = ranking.symbols, ranking.assigned
    claims = model.preprocessor.candidates(patent)
    remaining = iter(enumerate(claims))
    selected = [
        next(p for p, claim in remaining if claim.text == text) for text in example.texts[2:]
    ]
    slots = range(len(example.texts))
    features = features_of(
        [example, *(_without(example, claims, selected, slot) for slot in slots)]
    )
    scores = model.blend(features)[:, [model.scheme.columns[symbol] for symbol in ranked]]
    influence = [dict(zip(ranked, (scores[0] - row).tolist(), strict=True)) for row in scores[1:]]
    of_claim = dict(zip(selected, influence[2:], strict=True))
    parts = [
        Part(kind, example.texts[slot], True, influence[slot])
        for slot, kind in enumerate(("title", "abstract"))
        if example.texts[slot]
    ] + [
        Part(
            "claim",
            claim.text,
            place in of_claim,
            of_claim.get(place, {}),
            claim.number,
            claim.parents,
        )
        for place, claim in enumerate(claims)
    ]
    vector = features.vectors[0]
    subclasses = [
        Subclass(
            symbol,
            tuple(Heading(step, model.scheme.titles[step]) for step in lineage(symbol)),
            model.groups.likeliest(symbol, vector, model.neighbours) if symbol in assigned else (),
        )
        for symbol in ranked
    ]
    return Explanation(tuple(subclasses), tuple(parts), _similar(model, vector))


def _without(example: Example, claims: Sequence[Claim], selected: list[int], slot: int) -> Example:
    """The example less one text. A claim's children move up to its parents; none replaces it."""
    texts, tokens, vectors = list(example.texts), list(example.tokens), np.array(example.vectors)
    if slot < 2:
        texts[slot], tokens[slot], vectors[slot] = "", tokens[slot][:0], 0
        return dataclasses.replace(example, texts=texts, tokens=tokens, vectors=vectors)
    del texts[slot], tokens[slot]
    kept = selected[: slot - 2] + selected[slot - 1 :]
    numbers, edges = [claims[place].number for place in kept], reconstruct_edges(claims, kept)
    return dataclasses.replace(
        example,
        texts=texts,
        claim_numbers=numbers,
        tokens=tokens,
        edges=edges,
        vectors=np.delete(vectors, slot, 0),
    )


def _similar(model: TrainedModel, vector: Float[np.ndarray, " D"]) -> tuple[SimilarPatent, ...]:
    known = model.neighbours
    [indices], [cosines] = known.index.nearest(vector[None], _SIMILAR)
    return tuple(
        SimilarPatent(
            known.ids[index], known.titles[index], tuple(known.codes[index]), float(cosine)
        )
        for index, cosine in zip(indices, cosines, strict=True)
    )
