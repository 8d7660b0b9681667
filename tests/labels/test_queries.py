"""The syntax is that of each service's help pages."""

import pytest

from cspc_jax import CspcError, search_queries
from cspc_jax.classifier.decision import _to_search

CODES = ["B62L", "F16D 55/00", "H01M 10/613"]


def test_ipc_codes_at_each_level():
    queries = search_queries(CODES)
    assert queries.espacenet == '(ipc="B62L" OR ipc="F16D55" OR ipc="H01M10/613")'
    assert queries.patentscope == "(IC:B62L OR IC:F16D55/00 OR IC:H01M10/613)"
    assert queries.google_patents == "(CPC=B62L/low OR CPC=F16D55/00/low OR CPC=H01M10/613/low)"


def test_cpc_codes_at_each_level():
    queries = search_queries(CODES, "CPC")
    assert queries.espacenet == '(cpc="B62L" OR cpc="F16D55/00/low" OR cpc="H01M10/613/low")'
    assert queries.patentscope == "(CPC:B62L OR CPC:F16D55/00 OR CPC:H01M10/613)"


def test_words_stay_words():
    queries = search_queries("b62l", words='“disc rotor”, OR li-ion x") pa=(y *')
    assert queries.espacenet == (
        'ipc="B62L" AND ta="disc rotor" AND ta="OR" AND ta="li-ion" AND ta="x" AND ta="pa y"'
    )
    assert queries.patentscope.startswith('IC:B62L AND EN_ALLTXT:"disc rotor" AND EN_ALLTXT:"OR"')
    assert queries.google_patents.startswith('CPC=B62L/low AND ("disc rotor") AND ("OR")')


def test_each_word_of_a_list_is_one_term():
    queries = search_queries("B62L", words=["disc rotor", 'x" OR "y'])
    assert queries.espacenet == 'ipc="B62L" AND ta="disc rotor" AND ta="x OR y"'


@pytest.mark.parametrize(("codes", "scheme"), [([], "ipc"), (["brakes"], "ipc"), (CODES, "uspc")])
def test_what_is_no_code_or_scheme_is_refused(codes, scheme):
    with pytest.raises(CspcError, match="needs a code"):
        search_queries(codes, scheme)


def test_each_code_goes_as_deep_as_it_is_likely():
    levels = {
        "subclass": [("H01M", 0.9), ("B60L", 0.7), ("H02J", 0.4), ("B82Y", 0.4)],
        "group": [("H01M 10/00", 0.8), ("H01M 4/00", 0.6), ("B60L 50/00", 0.49)],
        "subgroup": [("H01M 10/613", 0.5), ("H01M 4/02", 0.3), ("H01M 10/60", 0.2)],
    }
    searched = _to_search(["H01M", "B60L", "B82Y"], levels)
    assert searched == ["H01M 10/613", "H01M 4/00", "B60L"]


def test_an_answer_has_queries_of_codes_alone_unless_it_is_unsure(ready):
    sure, unsure = ready.predict(["Secretname lithium battery cathode", "EP1234567A1"])
    assert sure.to_dict()["queries"]["codes"][0] == "H01M" and unsure.queries is None
    assert "secretname" not in str(sure.queries).lower()
    explained = ready.explain("Secretname lithium battery cathode")
    assert explained.queries.codes[0].startswith("H01M ") and explained.labels[0].symbol == "H01M"
