import math

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import expit
from scipy.stats import beta
from sklearn.metrics import ndcg_score

from cspc_jax.classifier.parts.calibration import UNCALIBRATED, probabilities
from cspc_jax.evaluation.bootstrap import OF_A_GAP, bootstrap, interval
from cspc_jax.evaluation.decision import DecisionRule, best_of
from cspc_jax.evaluation.metrics import LabelCounts, Ranking, calibration_error, score_rankings
from cspc_jax.evaluation.tables import WIPO, figures_table
from cspc_jax.training.second_stage.calibration import fit_calibration, fit_weights
from cspc_jax.training.second_stage.ridge import ridge


def test_the_best_score_comes_first():
    [ranking] = map(DecisionRule().decide, best_of(np.array([[0.2, 0.9]]), ["B60K", "A01B"]))
    precision = [
        LabelCounts.of([ranking.symbols[:k]], [["A01B"]]).micro()["precision"] for k in (1, 2)
    ]
    assert precision == [100, 50]


def test_truth_and_prediction_are_not_swapped():
    figures = LabelCounts.of([{"A01B", "B60K"}], [{"A01B"}]).micro()
    assert (figures["precision"], figures["recall"]) == (50, 100)


def test_figures_worked_by_hand():
    rankings = [
        Ranking(["a", "b", "c"], [0.9, 0.6, 0.1], ["a", "b"]),
        Ranking(["z", "a", "b"], [0.4, 0.3, 0.1], ["z"]),
    ]
    figures = score_rankings(rankings, [["b", "a"], ["c", "a"]])
    assert figures["p_at_1"] == figures["primary_in_top_3"] == 50
    assert figures["micro_f1"] == pytest.approx(100 * 4 / 7)
    assert figures["macro_f1"] == pytest.approx(100 * (2 / 3 + 1 + 0) / 3)
    assert figures["top1_macro_recall"] == pytest.approx(100 * 0.5 / 3)
    assert figures["top5_macro_precision"] == pytest.approx(100 * 2 / 3)


def test_the_fields_figures_worked_by_hand():
    cases = [  # The ranking, and the true codes with the primary first. Hits are at these places:
        ("abcde", "ad"),  # 1 and 4.
        ("abcde", "cax"),  # 1 and 3.
        ("abcde", "e"),  # 5.
        ("ab", "xbyz"),  # 2.
        ("", "a"),
    ]
    rankings = [Ranking(list(best), [0.1] * len(best), []) for best, _ in cases]
    figures = score_rankings(rankings, [list(truth) for _, truth in cases])
    second, third, fourth, fifth = 0.630930, 0.5, 0.430677, 0.386853  # 1 / log2(place + 1)
    two, three, four = 1.630930, 2.130930, 2.561606  # Their sums from the first.
    expected = {
        "p_at_1": 2 / 5,
        "pooled_r_at_1": 2 / 11,
        "f1_at_1": 4 / 17,
        "r_at_1": (1 / 2 + 1 / 3) / 5,
        "ndcg_at_1": 2 / 5,
        "p_at_3": 4 / 15,
        "pooled_r_at_3": 4 / 11,
        "f1_at_3": 136 / 495,
        "r_at_3": (1 / 2 + 2 / 3 + 1 / 4) / 5,
        "ndcg_at_3": (1 / two + (1 + third) / three + second / three) / 5,
        "p_at_5": 6 / 25,
        "pooled_r_at_5": 6 / 11,
        "f1_at_5": 84 / 247,
        "r_at_5": (1 + 2 / 3 + 1 + 1 / 4) / 5,
        "ndcg_at_5": ((1 + fourth) / two + (1 + third) / three + fifth + second / four) / 5,
        "top_prediction": 1 / 5,
        "three_guesses": 2 / 5,
        "all_categories": 2 / 5,
        "any_in_top_3": 3 / 5,
    }
    assert {key: figures[key] / 100 for key in expected} == pytest.approx(expected, abs=1e-6)


def test_wipos_three_measures_differ():
    truths = [["a"], ["b", "a"], ["c"], ["c"], ["d", "b"]]
    figures = score_rankings([Ranking(list("abcd"), [0.1] * 4, [])] * 5, truths)
    measures = {name: figures[key] for key, name in WIPO.items()}
    assert measures == {"Top prediction": 20, "Three guesses": 80, "All categories": 40}


def test_the_printed_table_has_every_figure_and_no_empty_row():
    keys = DecisionRule(0.5, [(0, 1)]).figures([Ranking(["a"], [0.9], ["a"])], [["a"]])
    figures = {key: 10.5 + n for n, key in enumerate(keys)}
    table = figures_table({"test": figures})
    assert all(str(value) in table for value in figures.values()) and table.count("\n") < 20
    [row] = [line for line in table.splitlines() if line.startswith("| R@1 / 3 / 5 ")]
    assert "{r_at_1} / {r_at_3} / {r_at_5}".format(**figures) in row
    assert figures_table({"test": {"p_at_1": 0.0}}).splitlines()[2:] == ["| P@1 | 0.0  |"]


@pytest.mark.parametrize("k", [1, 3, 5])
def test_ndcg_is_scikit_learns(k):
    scores, chances = np.random.default_rng(0).random((2, 50, 9))
    truth, labels = chances <= chances[:, :1], np.array(list("abcdefghi"))
    rankings = list(map(DecisionRule().decide, best_of(scores, labels.tolist())))
    figures = score_rankings(rankings, [labels[row].tolist() for row in truth])
    assert figures[f"ndcg_at_{k}"] == pytest.approx(100 * ndcg_score(truth, scores, k=k))


@pytest.mark.parametrize(("right", "wrong"), [(12, 0), (0, 12), (11, 1), (6, 6), (700, 300)])
def test_an_interval_of_p_at_1_is_the_binomial_one(right, wrong):
    truths = [["A"]] * right + [["B"]] * wrong
    draws = bootstrap([Ranking(["A"], [0.9], ["A"])] * len(truths), truths)["p_at_1"]
    low, high = interval(draws, figure := 100 * right / len(truths), len(truths))
    exact = 100 * np.array(beta(right + 1, wrong + 1).interval(0.95))
    assert (low, high) == pytest.approx(exact, abs=(exact[1] - exact[0]) / 10)
    assert low <= figure <= high


def test_systems_that_agree_on_few_patents_may_still_differ():
    (low, high), (_, of_many) = (interval(np.zeros(1000), 0, n, OF_A_GAP) for n in (12, 1200))
    assert low < -10 and high > 10 and 0 < of_many < 0.3


def test_calibration_error():
    confidence, correct = np.array([0.95, 0.95, 0.25, 0.25]), np.array([True, True, True, False])
    assert calibration_error(confidence, correct) == pytest.approx((5 + 25) / 2)


def test_the_tuned_cut_separates_true_runners_up():
    candidates = best_of(np.array([[0.9, 0.3, 0.01], [0.9, 0.1, 0.02]] * 10), "abc")
    rule = DecisionRule.tuned(candidates, [["a", "b"], ["a"]] * 10)
    assert [list(rule.decide(own).assigned) for own in candidates[:2]] == [["a", "b"], ["a"]]


def test_acceptance_stops_where_precision_falls_short():
    best = np.linspace(0.99, 0.5, 50)
    rule = DecisionRule.tuned(best_of(best[:, None], "a"), [["a"]] * 27 + [["b"]] * 23)
    assert rule.accepted_from(0.9) == best[29]
    assert DecisionRule().accepted_from(0.9) == math.inf


def test_calibration_recovers_probabilities_from_overconfident_logits():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(3000, 8)) * 2
    truth = rng.random(logits.shape) < expit(logits - 3)
    best = np.arange(len(logits)), logits.argmax(1)
    raw, fitted = (
        probabilities(3 * logits, c) for c in (UNCALIBRATED, fit_calibration(3 * logits, truth))
    )
    assert (
        calibration_error(fitted[best], truth[best]) < calibration_error(raw[best], truth[best]) / 2
    )
    assert (fitted.argsort(1) == logits.argsort(1)).all()


def test_calibrating_the_best_labels_ignores_the_rest():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(200, 8))
    truth = rng.random(logits.shape) < expit(logits - 1)
    other_truth = truth ^ (logits == logits.min(1, keepdims=True))
    assert fit_calibration(logits, truth, top=5) == fit_calibration(logits, other_truth, top=5)
    assert fit_calibration(logits, truth) != fit_calibration(logits, other_truth)


def test_blend_weights_favour_the_signal_that_tells():
    rng = np.random.default_rng(0)
    truth = np.eye(5, dtype=bool)[rng.integers(5, size=500)]
    signals = rng.normal(size=(500, 5, 2)) + truth[..., None] * [0, 1.5]
    noise, telling = fit_weights(signals, truth, [1, 0])
    assert abs(noise) < 0.2 and telling == pytest.approx(1.5, abs=0.2)


def test_the_word_models_ridge_converges_on_a_large_corpus():
    rng = np.random.default_rng(0)
    columns = rng.zipf(1.3, (20_000, 8)) % 300
    x = csr_array((np.full(columns.size, 8**-0.5), columns.ravel(), np.arange(20_001) * 8))
    y = (columns == 7).any(1, keepdims=True).astype(float)
    exact = np.linalg.solve((x.T @ x).toarray() + np.eye(x.shape[1]), x.T @ y)
    assert np.linalg.norm(x @ (ridge(x, y, np.ones(20_000)) - exact)) < 0.02 * np.linalg.norm(y)


def test_groups_are_calibrated_for_the_product_with_their_parents():
    rng = np.random.default_rng(0)
    logits, parents = rng.normal(size=(4000, 6)), rng.uniform(0.2, 1, 4000)

    def scores(calibration):
        pairs = zip(logits, parents, strict=True)
        return np.array([p * probabilities(own, calibration, p) for own, p in pairs])

    true = scores([1.5, 0.5, 0, 1, 1])
    truth = rng.random(true.shape) < true
    fitted = scores(fit_calibration(logits, truth, parents=parents.tolist()))
    assert np.abs(fitted - true).mean() < 0.01
