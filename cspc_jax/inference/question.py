"""What is asked about each patent, and how one model answers it."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence

from cspc_jax.data.examples import Example
from cspc_jax.evaluation.decision import Candidates
from cspc_jax.inference.doubts import doubt_about
from cspc_jax.inference.explain import explain_example
from cspc_jax.inference.predictions import Label, Prediction
from cspc_jax.inference.trained import TrainedModel
from cspc_jax.labels.target import Target
from cspc_jax.patents.record import NO_TEXT, Patent
from cspc_jax.patents.symbols import SUBCLASS, at_level

_TRUSTED_FROM = 0.5


@dataclasses.dataclass(frozen=True)
class Question:
    target: Target
    top: int
    min_precision: float | None
    explain: bool

    def answers(
        self, model: TrainedModel, patents: Sequence[Patent], language: str
    ) -> Iterator[Prediction]:
        examples = model.preprocessor(patents)
        ranked = model.ranker(model.scored(model.features(examples)), self.target, self.top)
        for patent, example, levels in zip(patents, examples, ranked, strict=True):
            if not any(example.texts):
                yield self.refusal(patent.id, NO_TEXT)
            elif not levels[self.target.level]:
                reason = f"the model knows no {self.target.noun} of the likely subclasses"
                yield self.refusal(patent.id, reason, language)
            else:
                yield self._answer(model, patent, example, levels, language)

    def refusal(self, id: str, reason: str | None, language: str | None = None) -> Prediction:
        review = None if self.min_precision is None else True
        return Prediction(id, (), review, reason, language=language)

    def _answer(
        self,
        model: TrainedModel,
        patent: Patent,
        example: Example,
        levels: Mapping[str, Candidates],
        language: str,
    ) -> Prediction:
        labels = self._labels(model, levels)
        best, review, explanation, trusted = labels[0], None, None, None
        probability = levels[SUBCLASS][0][1] if model.blend.mix else None
        unsure = doubt_about(patent, probability, None if model.reads(language) else language)
        if self.min_precision is not None:
            least = model.rules[self.target].accepted_from(self.min_precision)
            review = bool(unsure) or best.score < least
        if best.parents and probability is not None:
            likely = [x.symbol for x in (*best.parents, best) if x.score >= _TRUSTED_FROM]
            trusted = likely[-1] if likely and not unsure else ""
        if self.explain:
            subclasses = dict.fromkeys(x.parents[0] if x.parents else x for x in labels)
            explanation = explain_example(model, patent, example, [*subclasses], self.target.scheme)
        return Prediction(
            patent.id, labels, review, None, explanation, unsure, language=language, trusted=trusted
        )

    def _labels(self, model: TrainedModel, levels: Mapping[str, Candidates]) -> tuple[Label, ...]:
        rules = {step.level: model.rules[step] for step in self.target.path}
        assigned = {level: rules[level].decide(best).assigned for level, best in levels.items()}
        scores = {level: dict(best) for level, best in levels.items()}

        def label(code: str, level: str, parents: tuple[Label, ...] | None = None) -> Label:
            [symbol] = at_level([code], level)
            title, source, link = model.captions[self.target.scheme][symbol]
            is_assigned = symbol in assigned[level]
            return Label(symbol, title, scores[level][symbol], is_assigned, source, link, parents)

        *above, level = levels
        return tuple(
            label(code, level, tuple(label(code, step) for step in above) or None)
            for code, _ in levels[level][: self.top]
        )
