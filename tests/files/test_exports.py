"""The layouts of search services and offices. All of it is model-written."""

import io
import json
import tracemalloc
import zipfile

import openpyxl
import pytest
from support import SHARED, needs_shared

from cspc_jax import Patent, read_patents
from cspc_jax.files.entries import ReadOptions
from cspc_jax.files.reading import read_bytes
from cspc_jax.patents.dates import year_of

CLAIMS = ["1. A lamp.", "2. The lamp of claim 1."]
CODES = ["F21V 1/00", "A47G 33/06"]
LAMP = Patent("XX5000001", "Lamp", "It glows.", CLAIMS, CODES)


def entries(content, name="a.csv"):
    return list(read_bytes(content.encode(), name, ReadOptions()))


def notes(content):
    return " ".join(str(note) for entry in entries(content) for note in entry.notes)


@pytest.mark.parametrize(
    "content",
    [
        "Number,Title,Title (English),Abstract,Abstract (English),Claims,IPC\n"
        "XX5000001,Lampe,Lamp,It glows.,,1. A lamp. 2. The lamp of claim 1.,F21V000100 | A47G003306",
        "Number,Title,Abstract,Claim No,Claim Text,IPC\n"
        "XX5000001,Lamp,It glows.,2,The lamp of claim 1.,F21V 1/00\n"
        "XX5000001,Lamp,It glows.,1,A lamp.,A47G 33/06",
        """{"XX5000001": {"title": "Lamp", "abstract": "It glows.",
        "closest_prior_art": {"cpc": ["A01K 89/01"]},
        "claims": [{"claim_number": "2", "claim_text": "The lamp of claim 1."},
                   {"claim_number": "1", "claim_text": "A lamp."}],
        "ipc": [{"sequence": 1, "symbol": "A47G33/06"}, {"sequence": 0, "symbol": "F21V1/00"}]}}""",
    ],
)
def test_stated_languages_numbers_and_orders_count(content):
    assert [entry.patent for entry in entries(content) if entry.patent] == [LAMP]


@pytest.mark.parametrize("date", ["2021-01-14", "20210114", "14.01.2021", "Jan 14, 2021"])
def test_a_date_beside_a_number_and_among_others(read, date):
    table = f'id,title\n"XX7000001 A1 {date}",Bell\n'
    assert [(x.id, x.date) for x in read("a.csv", table)] == [("XX7000001A1", date)]
    assert [x.date for x in read("b.csv", f'title,date\nBell,"05-Mar-22; {date}"\n')] == [date]


@pytest.mark.parametrize("cell", ["(54) [EN] Bell", "[EN] Title: Bell", "[EN] N/A [DE] Bell"])
def test_a_label_and_a_tag_in_either_order(read, cell):
    assert [x.title for x in read("a.csv", f"title,abstract\n{cell},It rings.\n")] == ["Bell"]


def test_orbit():
    table = (
        "Publication data,Questel unique family ID (FAN),Current assignees,Title,Claims,IPC - International classification\n"
        '"XX5000001    B1 2019-04-02 [XX5000001]\nYY77777 A 2018-01-01",81,LAMPS,"(XX5000001)\nLamp\n(YY77777)\nLampe",'
        '"(XX5000001)\nA lamp.\nThe lamp of claim 1.","A47G-033/06\nF21V-001/00"'
    )
    [entry] = entries(table)
    claims = ["A lamp.", "The lamp of claim 1."]
    assert entry.patent == Patent("XX5000001B1", "Lamp", "", claims, CODES[::-1], date="2019-04-02")
    assert (entry.fields["family"], entry.fields["applicant"]) == ("81", "LAMPS")
    assert "primary code unknown" in notes(table)


@pytest.mark.parametrize(
    "content",
    [
        "PN\tTI\tIP\tPD\n"
        + "XX5000001-A; YY77777-U\tBrass lamp\tA47G-033/06; F21V-001/00\tXX5000001-A 02 Apr 2019 F21V-001/00 201930\n"
        * 2,
        "FN Index\nVR 1.0\n"
        + "PT P\nPN XX5000001-A; YY77777-U\nTI Brass\n   lamp\nIP A47G-033/06; F21V-001/00\nPD XX5000001-A 02 Apr 2019 F21V-001/00 201930\nER\n\n"
        * 2
        + "EF",
    ],
    ids=["columns", "tags"],
)
def test_derwent(read, content):
    assert (
        read("a.txt", content)
        == [Patent("XX5000001-A", "Brass lamp", ipc=CODES, date="02 Apr 2019")] * 2
    )


@pytest.mark.parametrize(
    "title", ["DWPI Title", "Title of Invention", "Title - DWPI", "biblio.title"]
)
def test_names_of_a_title(read, title):
    assert read("a.csv", f"Basic Patent Number,{title}\n7,Lamp") == [Patent("7", "Lamp")]


def test_patent_public_search():
    table = (
        "Application Number,Document ID,DocDB Family ID,Title,CPCA,CPCI,Pages,Inventor,Filed,Gist,Other\n"
        "99/000002,US 2099 A1,81,Lamp,A47G33/06,F21V1/00,12,Nobody,2019-04-02,A lamp that glows in the dark all night,H05B 45/10"
    )
    entry = entries(table)[0]
    gist = "A lamp that glows in the dark all night"
    assert entry.patent == Patent("US 2099 A1", "Lamp", gist, cpc=CODES, date="2019-04-02")
    assert (entry.family, notes(table)) == ("81", "")


def test_html_in_cells(read):
    [patent] = read(
        "a.tsv",
        "title\tabstract\tclaims\nLamp &amp; shade\t<p num='1'>H<sub>2</sub>O, 0<x and y>1, <Formula>, R&D</p>\t"
        "<b>1</b>. A lamp.<br/><b>2</b>. The lamp of <claim-ref idref='c1'>claim 1</claim-ref>.",
    )
    assert patent == Patent("#1", "Lamp & shade", "H2O, 0<x and y>1, <Formula>, R&D", CLAIMS)


NESTED = {
    "citations": {"title": "Candle"},
    "doc_number": "XX5000001",
    "biblio": {
        "invention_title": [{"text": "Lampe", "lang": "de"}, {"text": "Lamp", "lang": "en"}],
        "classifications_ipcr": {"classifications": [{"symbol": code} for code in CODES]},
    },
    "abstract": {"en": "It glows."},
    "claims": [{"claims": [{"claim_text": claim.split(" ", 1)} for claim in CLAIMS], "lang": "en"}],
}
FLAT = {
    "id": "XX5000001",
    "title": "Lamp",
    "document": {"abstract": "It glows.", "claims_text": " ".join(CLAIMS)},
}


@pytest.mark.parametrize(
    "record",
    [
        NESTED,
        {"title": "My search", "result": {"total": 1, "documents": [NESTED]}},
        FLAT | {"ipc": [{"code": CODES[1], "first": False}, {"code": CODES[0], "first": True}]},
        FLAT
        | {
            "ipcs": [
                {
                    "ipc_section": c[0],
                    "ipc_class": c[1:3],
                    "ipc_subclass": c[3],
                    "ipc_main_group": c[5:-3],
                    "ipc_subgroup": c[-2:],
                }
                for c in CODES
            ]
        },
    ],
)
def test_nested_json(read, record):
    assert read("a.json", json.dumps(record)) == [LAMP]


@pytest.mark.parametrize("failed", [None, {}, {"error": 404}])
@pytest.mark.parametrize("is_keyed", [False, True])
def test_a_failed_look_up_costs_only_itself(failed, is_keyed):
    records = {"XX5000000": failed, LAMP.id: {"id": LAMP.id, "title": "Lamp"}}
    reply = records if is_keyed else {"results": list(records.values())}
    skipped, lamp = entries(json.dumps(reply), "a.json")
    assert skipped.reason and lamp.patent == Patent(LAMP.id, "Lamp")


def test_a_dotted_path_names_a_column(read):
    record = json.dumps({"a": {"b": [{"c": "Lamp"}], "d": ["x", "7"]}})
    assert read("a.json", record, columns={"title": "a.b.c", "id": "a.d.1"}) == [
        Patent("7", "Lamp")
    ]


@pytest.mark.parametrize(
    "rows",
    [
        "XX5000001,Lamp,It glows.,2. The lamp of claim 1.,F21V 1/00\nXX5000001,Lamp,It glows.,1. A lamp.,A47G 33/06",
        "XX5000001,Lamp,It glows.,1. A lamp.,F21V 1/00\n,,,2. The lamp of claim 1.,\n,,,,A47G 33/06",
    ],
)
def test_a_patent_over_several_rows(read, rows):
    assert read("a.csv", f"id,title,abstract,claim,ipc\n{rows}\n8,Kite,,,") == [
        LAMP,
        Patent("8", "Kite"),
    ]


def test_repeated_rows_and_versions_stay_apart(read):
    assert len(read("a.csv", "id,claims\n7,1. A lamp.\n7,1. A lamp.\n7,1. A brass lamp.")) == 3


@pytest.mark.parametrize(
    ("separator", "title"), [("\t", '"Lazy" lamp'), ("\t", '"Lazy lamp'), (",", '"Lazy" lamp')]
)
def test_a_cell_that_starts_with_a_quote(read, separator, title):
    table = f"id,title\n1,Kite\n2,{title}\n3,Reel\n".replace(",", separator)
    assert [patent.title for patent in read("a.csv", table)] == ["Kite", title, "Reel"]


def peak_memory(path):
    tracemalloc.start()
    count = sum(1 for _ in read_patents(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return count, peak


def test_a_table_is_streamed(tmp_path):
    (tmp_path / "a.csv").write_text("title,notes\n" + f"The lamp,{'é' * 10_000}\n" * 1000)
    count, peak = peak_memory(tmp_path / "a.csv")
    assert count == 1000 and peak < (tmp_path / "a.csv").stat().st_size


@pytest.mark.parametrize("stray", ["XFD5000", "XFD1", "XFD2"])
def test_a_stray_far_cell(tmp_path, stray):
    book = openpyxl.Workbook()
    for row in (["id", "title"], [7, "Lamp"]):
        book.active.append(row)
    book.active[stray] = "x"
    book.save(tmp_path / "a.xlsx")
    count, peak = peak_memory(tmp_path / "a.xlsx")
    assert count == 1 and peak < 20e6


def test_an_opendocument_spreadsheet_with_a_stray_far_cell(tmp_path):
    spaces = " ".join(
        f'xmlns:{x}="urn:oasis:names:tc:opendocument:xmlns:{x}:1.0"'
        for x in ("office", "table", "text")
    )
    text = "<table:table-cell><text:p>{}</text:p></table:table-cell>".format
    rows = [
        text("id") + text("title") + text("date"),
        '<table:table-cell office:value="7"/>'
        + text("Brass<text:s/>lamp")
        + '<table:table-cell office:date-value="2019-04-02"/>',
        '</table:table-row><table:table-row table:number-rows-repeated="5000">',
        '<table:table-cell table:number-columns-repeated="16383"/>' + text("x"),
    ]
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as file:
        file.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="A">{table}</table:table></office:spreadsheet></office:body></office:document-content>',
        )
    assert list(read_patents(tmp_path / "a.ods")) == [Patent("7", "Brass lamp", date="2019-04-02")]
    assert peak_memory(tmp_path / "a.ods")[1] < 20e6


def test_each_result_can_be_traced_to_its_row(tmp_path, cspc, plus_run):
    (tmp_path / "a.csv").write_text("Ref,Title\nA,Gear\nB,\n,\nC,Lamp, red\nD,Kite\n")
    out = cspc("predict", "--model", plus_run, tmp_path / "a.csv", "--format=jsonl")[1]
    traces = [(line["id"], line["place"][-5:]) for line in map(json.loads, io.StringIO(out))]
    assert traces == [("#1", "row 2"), ("#2", "row 3"), ("#3", "row 5"), ("#4", "row 6")]


def test_no_escape_character_reaches_the_terminal(tmp_path, cspc):
    (tmp_path / "a.csv").write_text("x\x1b[31m,y\n1,2")
    code, _, err = cspc("read", tmp_path / "a.csv")
    assert code == 1 and "[31m" in err and "\x1b" not in err


def test_names_that_start_with_a_tilde(tmp_path, cspc, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "~a.csv").write_text("title\nLamp")
    (tmp_path / "~$a.xlsx").write_bytes(b"\x05owner")
    code, out, _ = cspc("read", "~a.csv", "~$a.xlsx")
    assert (code, len(out.splitlines())) == (0, 1)


@pytest.mark.parametrize(
    ("date", "year"),
    [
        ("43557", 2019),
        ("4/2/19", 2019),
        ("02-Apr-19", 2019),
        ("11/11/97", 1997),
        ("20190402", 2019),
        ("02.04.2019", 2019),
        ("02-Okt-19", 2019),
        ("4.13.19", 2019),
        ("20190000", 2019),
        ("19-04-02", None),
        ("", None),
    ],
)
def test_years(date, year):
    assert year_of(date) == year


def test_epo_full_text(read):
    document = """<?xml version="1.0"?><ep-patent-document country="XX" doc-number="5000001"><SDOBI><B500><B510EP>
    <classification-ipcr><text>A47G  33/06        20060101ALI20190402BHEP</text></classification-ipcr>
    <classification-ipcr><text>F21V   1/00        20060101AFI20190402BHEP</text></classification-ipcr></B510EP>
    <B540><B541>de</B541><B542>Lampe</B542><B541>en</B541><B542>Lamp</B542></B540></B500></SDOBI>
    <abstract lang="en"><p>It glows.</p></abstract>
    <claims lang="de"><claim num="0001"><claim-text>Lampe.</claim-text></claim></claims>
    <claims lang="en"><claim num="0001"><claim-text>A lamp.</claim-text></claim>
    <claim num="0002"><claim-text>The lamp of claim 1.</claim-text></claim></claims></ep-patent-document>"""
    assert read("a.xml", document) == [LAMP]


def test_docdb_with_several_documents_and_a_broken_one():
    document = """<exch:exchange-document country="XX" doc-number="{}" family-id="81"><exch:bibliographic-data>
    <exch:invention-title lang="en">Lamp{}</exch:invention-title></exch:bibliographic-data></exch:exchange-document>"""
    three = document.format(1, "") + document.format(2, "<b>") + document.format(3, "")
    read = entries(f"<exch:exchange-documents>{three}</exch:exchange-documents>", "a.xml")
    assert [entry.patent for entry in read] == [Patent("XX1", "Lamp"), None, Patent("XX3", "Lamp")]
    assert (read[0].fields["family"], read[1].id) == ("81", "2")


@needs_shared
def test_real_documents_of_the_epo():
    patents = list(read_patents((SHARED / "data" / "xml-other").glob("*.xml")))
    assert len(patents) == 8 and sum(bool(patent.claims) for patent in patents) == 5
    assert all(patent.ipc for patent in patents if patent.title)
