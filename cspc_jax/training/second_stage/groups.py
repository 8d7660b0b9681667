"""A group model: its evidence from the training patents, then its mixes from validation."""

import dataclasses
import logging
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from cspc_jax.classifier.parts.blend import Mix, Scored
from cspc_jax.classifier.parts.group_evidence import Signals
from cspc_jax.classifier.parts.groups import GroupFeatures, GroupModel
from cspc_jax.classifier.parts.terms import Terms
from cspc_jax.config_schema import Settings
from cspc_jax.evaluation.decision import MOST_ASSIGNED, best_of
from cspc_jax.labels.space import LabelSpace
from cspc_jax.labels.target import Target
from cspc_jax.models.operations import unit_rows
from cspc_jax.patents.symbols import SUBCLASS, at_level
from cspc_jax.training.second_stage.calibration import (
    UNCALIBRATED_GROUPS,
    fit_calibration,
    fit_rescaling,
    fit_weights,
    sample_of,
)
from cspc_jax.training.second_stage.corpus import Corpus
from cspc_jax.training.second_stage.group_evidence import learn_evidence

_AXES = 48
_PARENTS = 4  # Of each validation patent. The groups of later ones hardly ever come first.
_ENOUGH_TO_FIT = 4000  # Validation patents. Each takes a quarter of a megabyte.
_FAMILIES_FOR_A_MIX = 400  # With fewer, patents with claims share the mix of all.
_USUAL_WEIGHTS = {"frequency": 0.5, "likeness": 1.5, "title": 4.0, "network": 0.5}

_log = logging.getLogger(__name__)


class _Family(NamedTuple):
    """The groups of one parent, for one patent."""

    signals: Signals
    truth: Bool[np.ndarray, " nodes"]
    parent_score: float
    has_claims: bool


def rows_to_fit_groups(validation_patents: int) -> list[int]:
    return sample_of(validation_patents, _ENOUGH_TO_FIT)


def fit_groups(
    labels: LabelSpace,
    corpus: Corpus,
    settings: Settings,
    terms: Terms | None,
    vectors: Float[np.ndarray, "N D"],
    validation: Scored | None,
) -> GroupModel:
    """`vectors` are the training patents'. They have no columns where `terms` stand in."""
    _log.info("Fitting the groups.")
    tree, wanted = labels.group_tree, settings.blend
    assert tree
    views = _group_features(terms, wanted.word_claims == "all", vectors)
    features = views.features(corpus, vectors)
    levels = [step.level for step in Target("", settings.data.level).path[1:]]
    evidence = {
        level: learn_evidence(corpus, features, tree, level, terms, wanted.group_weights)
        for level in levels
    }
    return _with_mixes(GroupModel(labels.scheme, tree, views, evidence, {}, {}), validation)


def _group_features(
    terms: Terms | None, all_claims: bool, vectors: Float[np.ndarray, "N D"]
) -> GroupFeatures:
    vectors = unit_rows(vectors.astype(np.float32))
    mean = vectors.mean(0)
    _, axes = np.linalg.eigh((vectors - mean).T @ (vectors - mean))
    return GroupFeatures(terms, all_claims, mean, axes[:, -_AXES:])


def _with_mixes(model: GroupModel, validation: Scored | None) -> GroupModel:
    others = [scheme for scheme in model.tree.members if scheme != model.scheme.name]
    rescalings = {scheme: _fit_rescaling(model, scheme, validation) for scheme in others}
    model = dataclasses.replace(model, rescalings=rescalings)
    for deepest in model.deepest_targets:
        for target in deepest.path[1:]:
            families = list(_families(model, target, validation)) if validation else []
            whole = [family for family in families if family.has_claims]
            mix = _fit_mix(families)
            own = _fit_mix(whole) if _FAMILIES_FOR_A_MIX <= len(whole) < len(families) else mix
            model = dataclasses.replace(model, mixes={**model.mixes, target: (mix, own)})
    return model


def _families(model: GroupModel, target: Target, validation: Scored) -> Iterator[_Family]:
    """Those of each patent's likeliest parents. The levels above must have their mixes by now."""
    features = validation.features
    likeliest = best_of(validation.subclasses, model.scheme.subclasses, _PARENTS)
    for example, best, views in zip(
        features.examples, likeliest, model.views(features), strict=True
    ):
        if not (codes := at_level(example.codes(target.scheme), target.level)):
            continue
        parents = model.in_scheme(target.scheme, best)
        for step in target.path[1:-1]:
            parents = model.below(parents, step, views, _PARENTS)
        true_nodes = list(model.tree.nodes_of(codes, target.scheme))
        for parent, score in parents:
            family = model.tree.family(target.scheme, parent)
            if len(nodes := family.nodes):
                signals = model.signals(family, target, views)
                yield _Family(signals, np.isin(nodes, true_nodes), score, views.has_claims)


def _fit_mix(families: Sequence[_Family]) -> Mix:
    if not families:
        return Mix(_USUAL_WEIGHTS, UNCALIBRATED_GROUPS)
    names = list(families[0].signals)
    signals = [np.stack(list(x.signals.values()), axis=-1, dtype=np.float32) for x in families]
    truths, parents = [x.truth for x in families], [x.parent_score for x in families]
    weights = fit_weights(signals, truths, [_USUAL_WEIGHTS.get(name, 0.0) for name in names])
    logits = (own @ np.array(weights) for own in signals)
    calibration = fit_calibration(logits, truths, MOST_ASSIGNED, parents)
    return Mix(dict(zip(names, weights, strict=True)), calibration)


def _fit_rescaling(model: GroupModel, scheme: str, validation: Scored | None) -> list[float]:
    scores, truths = [], []
    if validation:
        likeliest = best_of(validation.subclasses, model.scheme.subclasses)
        for example, best in zip(validation.features.examples, likeliest, strict=True):
            if truth := at_level(example.codes(scheme), SUBCLASS):
                scores += [score for _, score in best]
                truths += [symbol in truth for symbol, _ in best]
    return fit_rescaling(np.array(scores), np.array(truths, bool))
