"""Main groups and subgroups, in the IPC and the CPC."""

import csv
import io
import json
import math

import numpy as np
import pytest
from support import (
    SAMPLE,
    quick_config,
    quick_flags,
    serving,
    sheet_rows,
    train,
    write_csv,
    write_lines,
)

import cspc_jax
from cspc_jax import Classifier, CspcError, Patent, read_patents
from cspc_jax.classifier import decision
from cspc_jax.classifier.predictions import Label, Prediction
from cspc_jax.files.entries import Entry, Location
from cspc_jax.labels.captions import link_to
from cspc_jax.labels.group_tree import GroupTree
from cspc_jax.labels.target import Target
from cspc_jax.labels.titles import read_title_list
from cspc_jax.rendering.sheet import result_sheet
from cspc_jax.rendering.table import write_table
from cspc_jax.training.run import train_and_export
from cspc_jax.training.settings import load_baseline
from cspc_jax.training.workdir import read_results
from cspc_jax.web.app import create_app

TRAIN = list(read_patents(SAMPLE / "train.jsonl"))
BATTERY = Patent("b", "Battery cell", "A lithium cell with a cathode and a solid electrolyte.")
UNSEEN = {"H01M 12/00": "Hybrid cells", "H01M 12/06": "Zinc oxygen membrane"}
CPC_ONLY = "H01M 10/05625"
CODES = "A01D 34/00; Y02E 60/10; H01M 2004/028"


def with_cpc(record):
    cpc = [code.replace("H01M 10/0562", CPC_ONLY) for code in record["ipc"]]
    return record | {"cpc": [*cpc, "Y02E 60/10"]}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """The sample with CPC codes too, and a model-written title list for each scheme."""
    folder = tmp_path_factory.mktemp("groups")
    (folder / "patents").mkdir()
    for file in SAMPLE.iterdir():
        write_lines(folder / "patents" / file.name, map(with_cpc, map(json.loads, file.open())))
    # The sample hardly repeats a code, which would teach the mix that a seen group is wrong.
    alike = [{"id": f"{p.id}b", "claims": p.claims[0].text, "ipc": p.ipc} for p in TRAIN[::2]]
    write_lines(folder / "patents/validation_2.jsonl", (with_cpc(record) for record in alike))
    codes = {code for patent in read_patents(SAMPLE) for code in patent.ipc}
    titles = dict.fromkeys([*codes, *(code.split("/")[0] + "/00" for code in codes)], "Group")
    lines = (SAMPLE.parent / "titles.txt").read_text().splitlines()
    lines += [f"{symbol}\t{title}" for symbol, title in sorted((titles | UNSEEN).items())]
    (folder / "ipc.txt").write_text("\n".join(lines))
    (folder / "cpc.txt").write_text("\n".join([*lines, f"{CPC_ONLY}\t{{Ceramic}}"]))
    return {
        "data.source": folder / "patents",
        "data.titles": folder / "ipc.txt",
        "data.group_titles": folder / "cpc.txt",
    }


@pytest.fixture(scope="module")
def run(bert, files, tmp_path_factory):
    keys = files | {"data.scheme": "both", "data.level": "subgroup"}
    return train(quick_config(bert, "cspc_plus:quick", keys), tmp_path_factory.mktemp("run"))


@pytest.fixture(scope="module")
def deep(run):
    return Classifier.load(run)


def test_one_tree_holds_both_schemes(tmp_path):
    (tmp_path / "cpc.txt").write_text(
        "H01M\t\tCells\nH01M10/00\t0\tSecondary\nH01M10/60\t1\tCooling\nH01M10/61\t2\tControl\n"
        "H01M10/611\t3\t{Ours}\nH01M10/62\t2\tUses\nH01M2004/00\t0\tAspects\nH01M100/00\t0\tLast\n"
    )
    lists = {"ipc": None, "cpc": read_title_list(tmp_path / "cpc.txt")}
    tree = GroupTree.of(
        lists, {"ipc": ["H01M 10/61", "A01B 1/02"], "cpc": []}, ["H01M"], "subgroup"
    )

    def named(nodes):
        return [tree.symbols[node][5:] for node in nodes]

    family, values = tree.family("ipc", "H01M 10/00"), np.array([9.0, 1, 2, 3, 4])
    assert family.dots.tolist() == [0, 2]
    assert family.most_above(values).tolist() == [0, 1]
    assert family.most_below(values).tolist() == [0, 3]
    assert named(tree.main_groups("cpc")) == ["10/00", "100/00"]
    assert named(family.nodes) == ["10/00", "10/61"]
    assert named(tree.parents[1:5]) == ["10/00", "10/60", "10/61", "10/60"]
    assert named(tree.nodes_of(["H01M 10/611", "H01M 99/00"], "ipc")) == ["10/61"]


def test_it_learns_the_subgroups_of_its_training_patents(deep):
    patents = [with_cpc(patent.to_dict()) for patent in TRAIN[1::2]]
    for scheme in deep.schemes:
        figures = cspc_jax.evaluate(deep, patents, level="subgroup", scheme=scheme)
        assert figures["any_in_top_3"] > 80
    assert deep.schemes == ("ipc", "cpc") and deep.levels == ("subclass", "group", "subgroup")


@pytest.mark.parametrize("scheme", ["ipc", "cpc"])
def test_no_score_exceeds_its_parents_and_the_levels_agree(deep, scheme):
    answers = [deep.predict(TRAIN[::9], level=x, scheme=scheme, top=40) for x in deep.levels]
    for subclasses, groups, subgroups in zip(*answers, strict=True):
        above = {label.symbol: label.score for label in subclasses.labels + groups.labels}
        scores = [label.score for label in subgroups.labels]
        assert scores == sorted(scores, reverse=True)
        for label in subgroups.labels:
            subclass, group = label.parents
            assert 0 < label.score <= group.score <= subclass.score <= 1
            assert group.symbol == label.symbol.split("/")[0] + "/00"
            assert [above[x.symbol] for x in label.parents] == [subclass.score, group.score]


def test_each_scheme_gives_its_own_symbols(deep):
    [patent] = [patent for patent in TRAIN if "H01M 10/0562" in patent.ipc]
    ipc, cpc = (deep.predict([patent], level="subgroup", scheme=x, top=99)[0] for x in deep.schemes)
    assert ipc.labels[0].symbol == "H01M 10/0562"
    assert CPC_ONLY not in {label.symbol for label in ipc.labels}
    [own] = [label for label in cpc.labels[:3] if label.symbol == CPC_ONLY]
    assert (own.title, own.link) == ("Group › Ceramic", link_to(CPC_ONLY, "cpc"))


def test_a_group_without_training_patents_is_offered_from_its_title(deep):
    def share(abstract):
        [said] = deep.predict([Patent("", "Battery cell", abstract)], level="group", top=99)
        [label] = [label for label in said.labels if label.symbol == "H01M 12/00"]
        return label.score / label.parents[0].score

    assert share("A hybrid with a zinc oxygen membrane.") > 2 * share("A lithium cathode.")


def test_it_says_how_deep_it_can_be_trusted(ready):
    seen = set()
    for said in ready.predict(TRAIN, level="subgroup"):
        path = [*said.labels[0].parents, said.labels[0]]
        depth = sum(label.score >= 0.5 for label in path) * (not said.unsure)
        if depth:
            assert said.trusted == path[depth - 1].symbol
        seen.add(depth)
    assert seen == {0, 1, 2, 3}


@pytest.mark.parametrize(
    ("own", "other", "trusted", "advice"),
    [
        (0.55, 0.72, "A61K", "Trust the first code down to A61K (55%)."),
        (0.37, 0.45, "", "Trust none of these codes: no subclass scores 50%."),
        (
            *(0.37, 0.72, "C07D"),
            "Trust only C07D (72%). No code within it stands out, "
            "so a code in the less likely A61K (37%) comes first.",
        ),
    ],
)
def test_the_advice_and_where_it_is_shown(ready, own, other, trusted, advice):
    best = Label("A61K 9/00", "", 0.3, True, parents=(Label("A61K", "", own, False),))
    levels = {"subclass": [("C07D", other), ("A61K", own)], "group": [("A61K 9/00", 0.3)]}
    assert decision._trust(best, levels) == (trusted, advice)
    said = Prediction("a", (best,), trusted=trusted, advice=advice)
    write_table([said], text := io.StringIO())
    assert advice in text.getvalue()
    entries, target = [Entry(Location(), BATTERY)], Target("ipc", "group")
    sheet = result_sheet(entries, [said], ready.model.scheme, target, "csv")
    [row] = csv.DictReader(io.StringIO(sheet.decode()))
    assert row["Notes"] == (advice if trusted == "C07D" else "")


def test_subclasses_keep_their_json(deep):
    [said] = deep.predict([BATTERY])
    assert said.to_dict()["labels"][0].keys() == {"symbol", "title", "score", "assigned"}
    assert not {"trusted", "advice"} & said.to_dict().keys()


def test_the_command_and_the_sheet_agree_with_python(run, deep, cspc, tmp_path):
    row = {"id": "b", "title": BATTERY.title, "abstract": BATTERY.abstract, "cpc": CODES}
    file, flags = write_csv(tmp_path / "a.csv", [row]), ["--level=subgroup", "--scheme=CPC"]
    best = deep.predict([BATTERY], level="subgroup", scheme="cpc")[0].labels[0]
    command = ["predict", file, "--model", run, *flags]

    assert best.symbol in cspc(*command, "--explain")[1]
    [line] = csv.DictReader(io.StringIO(cspc(*command, "--format=csv")[1]))
    assert (line["best"], line["link"]) == (best.symbol, best.link)
    assert cspc(*command, "--out", tmp_path / "b.xlsx")[0] == 0
    [cells] = sheet_rows(tmp_path / "b.xlsx")
    assert cells["Best subgroup"] == best.symbol and best.symbol in cells["Suggested CPC"]
    assert cells["In file, not suggested"] == "A01D 34/00"


def test_the_service_agrees_with_python(deep):
    best = deep.predict([BATTERY], level="subgroup", scheme="cpc")[0].labels[0]
    with serving(create_app(deep, 100_000, 64)) as client:
        question = {"patents": [BATTERY.to_dict()], "level": "subgroup", "scheme": "cpc"}
        [answer] = client.post("/v1/classify", json=question).json()["predictions"]
        assert answer["labels"][0]["symbol"] == best.symbol
        refusal = client.post("/v1/classify", json=question | {"level": "section"})
        assert refusal.is_client_error and "subclass, group or subgroup" in refusal.text


def test_a_model_of_subclasses_says_what_it_lacks(classifier):
    with pytest.raises(CspcError, match=r"no IPC main groups.*data\.level=group"):
        classifier.predict([BATTERY], level="group")
    with pytest.raises(CspcError, match="no CPC subclasses"):
        classifier.predict([BATTERY], scheme="cpc")


@pytest.mark.parametrize("scheme", ["ipc", "cpc"])
def test_a_class_scores_the_chance_of_any_of_its_subclasses(deep, scheme):
    [classes], [subclasses] = (
        deep.predict([BATTERY], level=level, scheme=scheme, top=20)
        for level in ("class", "subclass")
    )
    assert {x.symbol for x in classes.labels} == {x.symbol[:3] for x in subclasses.labels}
    for label in classes.labels:
        misses = [1 - x.score for x in subclasses.labels if x.symbol[:3] == label.symbol]
        assert label.score == pytest.approx(1 - math.prod(misses), abs=1e-3) and not label.parents


def test_a_sheet_of_classes(ready, cspc, tmp_path):
    row = {"title": "Lithium battery with a porous separator", "ipc": "H01M 10/05; A01D 34/00"}
    file = write_csv(tmp_path / "a.csv", [row])
    assert cspc("predict", file, "--level=class", "--out", tmp_path / "b.csv")[0] == 0
    [cells] = sheet_rows(tmp_path / "b.csv")
    assert (cells["Best class"], cells["In file, not suggested"]) == ("H01", "A01")
    assert cells["Best class covers"] and "Trusted down to" not in cells
    code, _, messages = cspc("evaluate", file, "--level=class")
    assert code == 0 and "outside the scheme" not in messages
    with pytest.raises(CspcError, match="explained by its subclasses"):
        ready.explain(row, level="class")


def test_the_runs_figures_are_of_its_level(run, deep):
    figures = cspc_jax.evaluate(deep, SAMPLE / "test.jsonl", level="subgroup")
    assert figures.items() >= read_results(run)["figures"]["test"].items()
    assert figures["p_at_1"] < cspc_jax.evaluate(deep, SAMPLE / "test.jsonl")["p_at_1"]


def test_cspc_la_learns_the_cpcs_main_groups_with_none_to_validate_on(bert, files, tmp_path):
    keys = {"data.scheme": "cpc", "data.level": "group", "data.titles": "none"}
    keys |= {"data.source": files["data.source"] / "train.jsonl", "data.group_titles": "none"}
    shallow = [{"title": "Fuel cell", "cpc": "H01M"}]
    keys |= {"data.validation": write_lines(tmp_path / "shallow.jsonl", shallow)}
    model = Classifier.load(train(quick_config(bert, "cspc:frozen", keys), tmp_path / "run"))
    assert model.schemes == ("cpc",) and model.levels == ("subclass", "group")
    assert {"Y02E 60/00", "H01M 10/00"} <= set(model.model.scheme.nodes)
    [said] = model.predict([BATTERY], level="group")
    assert said.labels[0].symbol.endswith("/00") and said.trusted is None


def test_a_baseline_is_judged_at_the_level_too(bert, files, tmp_path):
    config = quick_config(bert, "baselines/tfidf_lr", files | {"data.level": "group"})
    figures = train_and_export(config, tmp_path, load_baseline("baselines/tfidf_lr")).figures
    rows = json.loads((tmp_path / "predictions.json").read_bytes())["test"]
    assert figures["test"]["any_in_top_3"] > 0
    assert all(x.endswith("/00") for row in rows for x in row["symbols"])
    assert all(list(row["above"]) == ["class", "subclass"] for row in rows)


def test_patents_without_the_schemes_codes_are_listed_above_the_error(bert, cspc, tmp_path):
    flags = quick_flags(bert, {"data.scheme": "cpc"})
    code, _, messages = cspc("train", "--config=cspc:frozen", "--workdir", tmp_path, *flags)
    *summary, error = messages.splitlines()
    assert code == 1 and "  96 × skipped, no CPC code" in summary
    assert error == "cspc: error: No patent with a code of the CPC is left to train on."


def test_groups_need_whole_codes(bert, tmp_path):
    records = [p.to_dict() | {"ipc": list(p.subclasses)} for p in TRAIN]
    keys = {"data.source": write_lines(tmp_path / "a.jsonl", records), "data.level": "group"}
    with pytest.raises(CspcError, match="needs whole IPC codes"):
        train(quick_config(bert, "cspc:frozen", keys), tmp_path / "run")
