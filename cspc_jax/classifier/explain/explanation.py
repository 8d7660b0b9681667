"""Why a patent got its labels: its words, each part alone, and its neighbours."""

import dataclasses
from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from cspc_jax.classifier.explain.key_words import KeyWords
from cspc_jax.classifier.model import TrainedModel
from cspc_jax.classifier.parts.blend import NetworkFeatures
from cspc_jax.classifier.parts.group_evidence import Views
from cspc_jax.classifier.predictions import (
    Explanation,
    Group,
    Heading,
    Label,
    Part,
    SimilarPatent,
    Subclass,
)
from cspc_jax.data.claim_graph import independent_among, reconstruct_edges
from cspc_jax.data.examples import Example
from cspc_jax.labels.scheme import lineage
from cspc_jax.labels.target import Target
from cspc_jax.patents.claims import Claim
from cspc_jax.patents.language import language_of
from cspc_jax.patents.record import Patent
from cspc_jax.patents.symbols import GROUP, SUBGROUP

_SIMILAR = _GROUPS = 5
_NOISE = 4  # Doublings of the odds. A part seldom does more for an unrelated subclass.


def explain_example(
    model: TrainedModel, patent: Patent, example: Example, labels: Sequence[Label], scheme: str
) -> Explanation:
    of_labels = dict.fromkeys(label.parents[0] if label.parents else label for label in labels)
    labels = sorted(of_labels, key=lambda label: -label.score)
    ranked = [label.symbol for label in labels]
    claims = model.preprocessor.candidates(patent)
    selected = _places_of(example.texts[2:], claims)
    read = selected
    if model.blend.words and model.blend.reads_all_claims:
        read = sorted({*selected, *_places_of(example.all_claims, claims)})
    features, columns = model.features([example]), [model.scheme.columns[x] for x in ranked]
    evidence = [
        dict(zip(ranked, own.tolist(), strict=True))
        for own in _evidence(model, example, claims, selected, read)[:, columns]
    ]
    headed = zip(("title", "abstract"), example.texts, evidence, strict=False)
    parts = [Part(kind, text, True, own) for kind, text, own in headed if text]
    of_claim = dict(zip(read, evidence[2:], strict=True))
    for place, (number, text, parents) in enumerate(claims):
        parts.append(
            Part("claim", text, place in of_claim, of_claim.get(place, {}), number, parents)
        )

    key_words, captions = KeyWords.of(model, example, language_of(patent)), model.captions[scheme]
    subclasses = [
        Subclass(
            symbol,
            tuple(Heading(step, captions[step].title) for step in lineage(symbol)),
            groups,
            words := key_words.words(column),
            key_words.phrases(words),
        )
        for symbol, column, groups in zip(
            ranked, columns, _main_groups(model, features, labels, scheme), strict=True
        )
    ]
    return Explanation(tuple(subclasses), tuple(parts), _similar(model, features.vectors[0]))


def _main_groups(
    model: TrainedModel, features: NetworkFeatures, labels: Sequence[Label], scheme: str
) -> list[tuple[Group, ...]]:
    """The likeliest of each subclass."""
    if model.groups:
        [views] = model.groups.views(features)
        return [_below(model, (x.symbol, x.score), Target(scheme, GROUP), views) for x in labels]
    vector = features.vectors[0]
    return [_hints(model, x.symbol, vector, scheme) if x.assigned else () for x in labels]


def _hints(
    model: TrainedModel, subclass: str, vector: Float[np.ndarray, " D"], scheme: str
) -> tuple[Group, ...]:
    def captioned(group: Group) -> Group:
        title, source, _ = model.captions[scheme][group.symbol]
        return dataclasses.replace(group, title=title, title_source=source)

    groups = model.main_groups.likeliest(subclass, vector, model.neighbours, scheme)
    return tuple(group if group.title else captioned(group) for group in groups)


def _below(
    model: TrainedModel, parent: tuple[str, float], target: Target, views: Views
) -> tuple[Group, ...]:
    assert model.groups
    groups, deeper = [], Target(target.scheme, SUBGROUP)
    goes_deeper = target != deeper and deeper in model.rules
    for symbol, score in model.groups.below([parent], target, views, _GROUPS):
        title, source, link = model.captions[target.scheme][symbol]
        subgroups = _below(model, (symbol, score), deeper, views) if goes_deeper else None
        groups.append(Group(symbol, title, score, target.scheme.upper(), link, subgroups, source))
    return tuple(groups)


def _evidence(
    model: TrainedModel,
    example: Example,
    claims: Sequence[Claim],
    selected: list[int],
    read: Sequence[int],
) -> Float[np.ndarray, "parts C"]:
    """The odds given one part alone, against those given none.

    Parts repeat each other, so leaving one out says little about it.
    """
    claimless = _with_claims(example, claims, selected, [], [])
    nothing = _without_text(_without_text(claimless, 0), 1)
    alone = [_without_text(claimless, 1), _without_text(claimless, 0)]
    for place in read:
        kept = [place] if place in selected else []
        only = _with_claims(example, claims, selected, kept, [claims[place].text])
        alone.append(_without_text(_without_text(only, 0), 1))
    odds = model.blend.log_odds(model.features([nothing, *alone]), example)
    evidence = odds[1:] - odds[0]
    return np.where(np.abs(evidence) > _NOISE, evidence, 0)


def _places_of(texts: Sequence[str], claims: Sequence[Claim]) -> list[int]:
    remaining = iter(enumerate(claims))
    return [next(place for place, claim in remaining if claim.text == text) for text in texts]


def _without_text(example: Example, slot: int) -> Example:
    texts, tokens, vectors = list(example.texts), list(example.tokens), np.array(example.vectors)
    texts[slot], tokens[slot], vectors[slot] = "", tokens[slot][:0], 0
    return dataclasses.replace(example, texts=texts, tokens=tokens, vectors=vectors)


def _with_claims(
    example: Example,
    claims: Sequence[Claim],
    selected: list[int],
    kept: list[int],
    all_claims: Sequence[str],
) -> Example:
    slots = [0, 1, *(2 + selected.index(other) for other in kept)]
    return dataclasses.replace(
        example,
        texts=[example.texts[slot] for slot in slots],
        claim_numbers=[claims[other].number for other in kept],
        tokens=[example.tokens[slot] for slot in slots],
        edges=reconstruct_edges(claims, kept),
        independent=independent_among(claims, kept),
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
