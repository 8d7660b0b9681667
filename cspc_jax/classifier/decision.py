"""From a patent's best codes to its prediction: which are assigned, and how far to trust them."""

import itertools
from collections.abc import Iterable, Mapping

from cspc_jax.classifier.doubts import doubt_about
from cspc_jax.classifier.model import TrainedModel
from cspc_jax.classifier.options import Options
from cspc_jax.classifier.predictions import Label, Prediction
from cspc_jax.evaluation.decision import Candidates
from cspc_jax.labels.editions import is_additional
from cspc_jax.labels.queries import search_queries
from cspc_jax.labels.target import Target
from cspc_jax.patents.record import Patent
from cspc_jax.patents.symbols import SUBCLASS, at_level

_TRUSTED_FROM = 0.5

Levels = Mapping[str, Candidates]  # The best codes of each level, from the top down.


def decide(
    model: TrainedModel, patent: Patent, language: str, ranked: Levels, options: Options
) -> Prediction:
    """`ranked` may go deeper than the level that is asked for. Only the queries use that."""
    target = model.target(options)
    levels = {step.level: ranked[step.level] for step in target.path}
    if not levels[target.level]:
        reason = f"the model knows no {target.noun} of the likely subclasses"
        return refusal(patent.id, reason, options, language)
    probability = ranked[SUBCLASS][0][1] if model.blend.mix else None
    unsure = doubt_about(patent, probability, None if model.reads(language) else language)
    labels = _labels(model, levels, target, options.top, is_sure=not unsure)
    best, review, trusted, advice = labels[0], None, None, None
    if options.min_precision is not None:
        least = model.rules[target].accepted_from(options.min_precision)
        review = bool(unsure) or best.score < least
    if best.parents and probability is not None:
        trusted, advice = ("", None) if unsure else _trust(best, levels)
    assigned = model.rules[Target(target.scheme)].decide(ranked[SUBCLASS]).assigned
    searched = _to_search(assigned, ranked if probability is not None else {})
    return Prediction(
        patent.id,
        labels,
        review,
        unsure=unsure,
        language=language,
        trusted=trusted,
        edition=model.scheme.edition(target.scheme),
        queries=search_queries(searched, target.scheme) if searched and not unsure else None,
        advice=f"Too unsure to assign: {unsure}." if unsure else advice,
    )


def _to_search(subclasses: Iterable[str], levels: Levels) -> list[str]:
    """Each code gives way to those below it that can be trusted, if any can."""
    codes = [code for code in subclasses if not is_additional(code)]
    for above, level in itertools.pairwise(levels):
        likely = [code for code, score in levels[level] if score >= _TRUSTED_FROM]
        codes = [
            kept
            for code in codes
            for kept in [x for x in likely if at_level([x], above) == (code,)] or [code]
        ]
    return codes


def _trust(best: Label, levels: Levels) -> tuple[str, str]:
    """The code to trust, and the advice that says so."""
    path = (*(best.parents or ()), best)
    for label in reversed(path):
        if label.score >= _TRUSTED_FROM:
            return label.symbol, f"Trust the first code down to {label.symbol} ({label.score:.0%})."
    for (code, score), *_ in reversed([*levels.values()]):
        if score >= _TRUSTED_FROM:
            return code, (
                f"Trust only {code} ({score:.0%}). No code within it stands out, "
                f"so a code in the less likely {path[0].symbol} ({path[0].score:.0%}) comes first."
            )
    return "", f"Trust none of these codes: no subclass scores {_TRUSTED_FROM:.0%}."


def refusal(id: str, reason: str, options: Options, language: str | None = None) -> Prediction:
    review = None if options.min_precision is None else True
    return Prediction(id, (), review, reason, language=language)


def _labels(
    model: TrainedModel, levels: Levels, target: Target, top: int, is_sure: bool
) -> tuple[Label, ...]:
    rules = {step.level: model.rules[step] for step in target.path}
    assigned = {level: rules[level].decide(best).assigned for level, best in levels.items()}
    scores = {level: dict(best) for level, best in levels.items()}

    def label(code: str, level: str, parents: tuple[Label, ...] | None = None) -> Label:
        [symbol] = at_level([code], level)
        title, source, link = model.captions[target.scheme][symbol]
        is_assigned = is_sure and symbol in assigned[level]
        return Label(symbol, title, scores[level][symbol], is_assigned, source, link, parents)

    *above, level = levels
    return tuple(
        label(code, level, tuple(label(code, step) for step in above) or None)
        for code, _ in levels[level][:top]
    )
