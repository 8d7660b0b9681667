"""Why a patent got its labels: measured by leaving each part out, and shown by its neighbours."""

import dataclasses
from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from cspc_jax.data.claim_graph import reconstruct_edges
from cspc_jax.data.examples import Example, Preprocessor
from cspc_jax.evaluation.metrics import Ranking
from cspc_jax.inference.predictions import Explanation, Heading, Part, SimilarPatent, Subclass
from cspc_jax.inference.trained import TrainedModel
from cspc_jax.labels.scheme import lineage
from cspc_jax.patents.claims import Claim
from cspc_jax.patents.record import Patent

_SIMILAR = 5


def explain_example(
    model: TrainedModel, patent: Patent, example: Example, ranking: Ranking
) -> Explanation:
    ranked, assigned = ranking.symbols, ranking.assigned
    claims = model.preprocessor.candidates(patent)
    selected = _places_of(example.texts[2:], claims)
    read = selected
    if model.blend.words and model.blend.reads_all_claims:
        read = sorted({*selected, *_places_of(example.all_claims, claims)})
    lacking = [
        _without_text(example, 0),
        _without_abstract(example, patent, model.preprocessor),
        *(_without_claim(example, claims, selected, place) for place in read),
    ]
    features = model.features([example, *lacking])
    scores = model.blend(features)[:, [model.scheme.columns[symbol] for symbol in ranked]]
    influence = [dict(zip(ranked, (scores[0] - row).tolist(), strict=True)) for row in scores[1:]]
    of_claim = dict(zip(read, influence[2:], strict=True))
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
            tuple(Heading(step, model.captions[step].title) for step in lineage(symbol)),
            model.groups.likeliest(symbol, vector, model.neighbours) if symbol in assigned else (),
        )
        for symbol in ranked
    ]
    return Explanation(tuple(subclasses), tuple(parts), _similar(model, vector))


def _places_of(texts: Sequence[str], claims: Sequence[Claim]) -> list[int]:
    remaining = iter(enumerate(claims))
    return [next(place for place, claim in remaining if claim.text == text) for text in texts]


def _without_text(example: Example, slot: int) -> Example:
    texts, tokens, vectors = list(example.texts), list(example.tokens), np.array(example.vectors)
    texts[slot], tokens[slot], vectors[slot] = "", tokens[slot][:0], 0
    return dataclasses.replace(example, texts=texts, tokens=tokens, vectors=vectors)


def _without_abstract(example: Example, patent: Patent, preprocessor: Preprocessor) -> Example:
    if preprocessor.selection != "if_no_abstract":
        return _without_text(example, 1)
    # A claim takes its place, as the blend for such an input expects.
    return preprocessor([Patent(title=patent.title, claims=patent.claims)])[0]


def _without_claim(
    example: Example, claims: Sequence[Claim], selected: list[int], place: int
) -> Example:
    """Its children move up to its parents, and no other claim is selected for it."""
    kept = [other for other in selected if other != place]
    slots = [0, 1, *(2 + selected.index(other) for other in kept)]
    all_claims = list(example.all_claims)
    if claims[place].text in all_claims:  # A canceled one is not.
        all_claims.remove(claims[place].text)
    return dataclasses.replace(
        example,
        texts=[example.texts[slot] for slot in slots],
        claim_numbers=[claims[other].number for other in kept],
        tokens=[example.tokens[slot] for slot in slots],
        edges=reconstruct_edges(claims, kept),
        vectors=np.asarray(example.vectors)[slots],
        all_claims=tuple(all_claims),
    )


def _similar(model: TrainedModel, vector: Float[np.ndarray, " D"]) -> tuple[SimilarPatent, ...]:
    known = model.neighbours
    if not known.ids:
        return ()
    [indices], [cosines] = known.index.nearest(vector[None], _SIMILAR)
    return tuple(
        SimilarPatent(
            known.ids[index], known.titles[index], tuple(known.codes[index]), float(cosine)
        )
        for index, cosine in zip(indices, cosines, strict=True)
    )
