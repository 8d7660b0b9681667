"""The trained classifier, as programs use it."""

import collections
import copy
import dataclasses
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from jaxtyping import Float

from cspc_jax.chunks import chunks
from cspc_jax.classifier.decision import decide, refusal
from cspc_jax.classifier.explain.explanation import explain_example
from cspc_jax.classifier.fields import technologies_of
from cspc_jax.classifier.model import TrainedModel
from cspc_jax.classifier.options import Options
from cspc_jax.classifier.predictions import Prediction
from cspc_jax.classifier.ready import ENGLISH_HEAD, multilingual_head
from cspc_jax.classifier.storage.loading import load_model
from cspc_jax.devices.backend import start_backend
from cspc_jax.encoders.vector_cache import vector_cache_dir
from cspc_jax.files.entries import NO_TEXT, Entry
from cspc_jax.files.objects import Patents, entries_from, frame_of
from cspc_jax.labels.target import Target
from cspc_jax.models.operations import unit_rows
from cspc_jax.patents.language import language_of, name_of
from cspc_jax.patents.record import UNNUMBERED, Patent, with_abstract
from cspc_jax.patents.symbols import CLASS, GROUP_LEVELS, SUBCLASS
from cspc_jax.storage.hub import local_or_hub

_PATENTS_AT_ONCE = 64


class Classifier:
    """Assigns IPC or CPC codes to patents. Get one from `Classifier.load`."""

    def __init__(
        self, model: TrainedModel, multilingual: Callable[[], TrainedModel | None] | None = None
    ):
        """`multilingual` opens a second model, for the languages that `model` does not read."""
        self.model, self._open_multilingual = model, multilingual
        self._multilingual: TrainedModel | None = model

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] | None = None,
        *,
        cache: bool = False,
        trust_code: bool = False,
    ) -> "Classifier":
        """Open the ready model, or an exported one by its folder or its name on the hub.

        With `cache`, text vectors are kept on disk and reused; without, nothing is written.
        `trust_code` lets a model that has code of its own run it.
        """
        start_backend()
        cache_dir = vector_cache_dir() if cache else None
        if model is None:
            return cls(load_model(ENGLISH_HEAD, cache_dir), lambda: multilingual_head(cache_dir))
        return cls(load_model(local_or_hub(model), cache_dir, trust_code))

    @property
    def labels(self) -> tuple[str, ...]:
        """The subclasses that it can assign."""
        return tuple(self.model.scheme.subclasses)

    @property
    def schemes(self) -> tuple[str, ...]:
        """Those that `predict` takes, the default first."""
        return tuple(dict.fromkeys(target.scheme for target in self.model.rules))

    @property
    def levels(self) -> tuple[str, ...]:
        """Those that `predict` takes, the default first. Any model also answers for the class."""
        return tuple(dict.fromkeys(x.level for x in self.model.rules if x.level != CLASS))

    def describe(self) -> dict[str, Any]:
        """The labels with their titles, the scheme's version, the config and the scores."""
        labels = []
        for symbol in self.labels:
            title, source, link = self.model.captions[self.schemes[0]][symbol]
            marks = {"title_source": source, "link": link} if source else {}
            labels.append({"symbol": symbol, "title": title, **marks})
        about = copy.deepcopy(self.model.about)
        editions = {name: self.model.scheme.edition(name) for name in self.schemes}
        choices = {"schemes": list(self.schemes), "levels": list(self.levels), "editions": editions}
        return {"scheme": self.model.scheme.version, **choices, **about, "labels": labels}

    def warm_up(self) -> None:
        """Compile everything now, so that no later call waits for it."""
        self.model.preprocessor.encoder.compile()
        self.model.preprocessor.selector.compile()
        self.predict([Patent(title="Kite")], explain=True)

    def waits_for_other_languages(self, entries: Iterable[Entry]) -> bool:
        """Whether predicting these would first `open_other_languages`."""
        languages = (language_of(entry.patent) for entry in entries if entry.patent)
        return bool(self._open_multilingual) and not all(map(self.model.reads, languages))

    def open_other_languages(self) -> None:
        """Once. It may take minutes, to fetch an encoder."""
        if self._open_multilingual:
            self._multilingual = self._open_multilingual()
            self._open_multilingual = None

    def was_trained_on(self, patent: Patent) -> bool:
        """Or on a twin: the head that answers for it, that is."""
        model = self._model_for(language_of(with_abstract(patent)))
        return model is not None and patent in model.seen

    def reload_titles(self) -> None:
        """For official titles that were downloaded after it was opened."""
        for model in filter(None, (self.model, self._multilingual)):
            vars(model).pop("captions", None)

    def predict(
        self,
        patents: Patents,
        *,
        top: int = 5,
        min_precision: float | None = None,
        explain: bool = False,
        level: str = SUBCLASS,
        scheme: str | None = None,
        columns: Mapping[str, str] | None = None,
        as_frame: bool = False,
    ) -> Any:
        """A list of one prediction per patent, in order, with its `top` best labels.

        `patents` is a DataFrame, or `Patent`s, dicts, drafts or paths. `level` is one of
        `levels`, and `scheme` one of `schemes`. With `min_precision`, such as 0.9, `review` marks
        the patents whose best label scores below those that were that precise on validation.
        `unsure` gives the reason where the labels should not be used.
        """
        options = Options(top, min_precision, explain, level, scheme)
        predictions = list(self.stream(entries_from(patents, columns), options))
        if not as_frame:
            return predictions
        headings = list(Prediction("", ()).to_row())  # A frame of no patents has them too.
        return frame_of([x.to_row() for x in predictions], patents, headings)

    def stream(self, patents: Patents, options: Options) -> Iterator[Prediction]:
        """One result or one reason for each patent, in order, a few patents at a time."""
        self.model.target(options)  # A refusal should not wait for the first patent.
        batches = chunks(entries_from(patents), _PATENTS_AT_ONCE)
        return (each for batch in batches for each in self._predict_batch(batch, options))

    def explain(
        self, patent: Patents, *, top: int = 5, level: str = SUBCLASS, scheme: str | None = None
    ) -> Prediction:
        """A prediction whose `explanation` is filled in."""
        return self.predict(patent, top=top, explain=True, level=level, scheme=scheme)[0]

    def embed(
        self, patents: Patents, *, columns: Mapping[str, str] | None = None, as_frame: bool = False
    ) -> Any:
        """An array with a row of length 1 per patent: the vector that the model classifies.

        A patent without text has a row of NaN.
        """
        rows = [vector for _, vector in self.stream_vectors(entries_from(patents, columns))]
        vectors = np.array(rows or np.zeros((0, self.model.preprocessor.encoder.width)), np.float32)
        return frame_of(vectors, patents) if as_frame else vectors

    def stream_vectors(
        self, entries: Iterable[Entry]
    ) -> Iterator[tuple[str, Float[np.ndarray, " D"]]]:
        """Each patent's id and its row of `embed`, in order, a few patents at a time."""
        for patents in chunks((x.patent or Patent(x.id) for x in entries), _PATENTS_AT_ONCE):
            examples = self.model.preprocessor(patents)
            vectors = unit_rows(self.model.features(examples).vectors).astype(np.float32)
            for patent, example, vector in zip(patents, examples, vectors, strict=True):
                yield patent.id, vector if any(example.texts) else vector * np.nan

    def _predict_batch(self, entries: Sequence[Entry], options: Options) -> Iterator[Prediction]:
        by_language = collections.defaultdict[str, dict[int, Patent]](dict)
        for row, entry in enumerate(entries):
            if entry.patent:
                patent = with_abstract(entry.patent)
                by_language[language_of(patent)][row] = patent
        predictions: dict[int, Prediction] = {}
        for language, patents in by_language.items():
            own = self._predict_language([*patents.values()], language, options)
            predictions.update(zip(patents, own, strict=True))
        for row, entry in enumerate(entries):
            place = str(entry.location)
            prediction = predictions.get(row) or refusal(
                entry.id or place, str(entry.reason), options
            )
            needs_place = entry.location.file and prediction.id.startswith(UNNUMBERED)
            yield dataclasses.replace(prediction, place=place) if needs_place else prediction

    def _predict_language(
        self, patents: Sequence[Patent], language: str, options: Options
    ) -> Iterator[Prediction]:
        if not (model := self._model_for(language)):
            reason = f"it is in {name_of(language)}, and the multilingual encoder is not at hand"
            yield from (refusal(patent.id, reason, options, language) for patent in patents)
            return
        target = model.target(options)
        deepest = Target(target.scheme, self.levels[-1]) if options.explain else target
        scored = model.score(patents, target.level not in GROUP_LEVELS and not options.explain)
        ranked = list(model.ranker(scored, deepest, options.top))
        placed = technologies_of(model, patents, ranked, target.scheme) if options.fields else []
        rows = zip(patents, scored.features.examples, ranked, strict=True)
        for row, (patent, example, levels) in enumerate(rows):
            if not any(example.texts):
                yield refusal(patent.id, str(NO_TEXT), options)
                continue
            prediction = decide(model, patent, language, levels, options)
            if placed and not prediction.unsure:
                prediction = dataclasses.replace(prediction, technology=placed[row])
            if options.explain and prediction.labels:
                explanation = explain_example(
                    model, patent, example, prediction.labels, target.scheme
                )
                prediction = dataclasses.replace(prediction, explanation=explanation)
            yield prediction

    def _model_for(self, language: str) -> TrainedModel | None:
        if self.model.reads(language):
            return self.model
        self.open_other_languages()
        return self._multilingual
