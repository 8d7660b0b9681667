"""The figures that only the ready model's card has."""

import dataclasses

from ready_model_card import field_accuracy
from support import SAMPLE

from cspc_jax import Patent, read_patents
from cspc_jax.classifier.options import Options
from cspc_jax.labels.technology_fields import field_of


def test_how_often_the_first_field_is_one_of_the_offices(ready):
    patent = next(iter(read_patents(SAMPLE / "train.jsonl")))
    [prediction] = ready.stream([patent], Options(fields=True))
    right = prediction.technology.subclasses[0]
    wrong = next(x for x in ("A01B", "H01M") if field_of(x) != field_of(right))
    codes = [(wrong, right), (right,), (wrong,), ()]
    patents = [dataclasses.replace(patent, ipc=each) for each in codes]
    figures = field_accuracy(ready, [*patents, Patent(title="?!", ipc=[right])])
    assert figures == {"patents": 4, "first_field_right": 50, "without_field": 25}
