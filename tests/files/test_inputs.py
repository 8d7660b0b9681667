"""Tables and JSON, as people save them."""

import csv
import gzip
import io
import json
import lzma
import subprocess
import sys

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from support import SHARED, needs_shared, write_lines

from cspc_jax import CspcError, Patent, read_patents

CLAIMS = ["1. A stool, with “legs”.", "2. The stool of claim 1."]
RECORDS = [
    dict(
        id="1001",
        title="Café stool",
        abstract='It folds; a 5" seat, too.',
        claims=CLAIMS,
        ipc=["A47C 9/10", "B25H 5/00"],
    ),
    dict(id="1002", title="Kite", abstract="", claims=[], ipc=["A63H 27/08"]),
]
PATENTS = [Patent(**record) for record in RECORDS]
HEADER = ["Publication Number", "TITLE ", "Abstract", "Claims", "I P C"]
ROWS = [
    [r["id"], r["title"], r["abstract"], "\n".join(r["claims"]), ";;".join(r["ipc"])]
    for r in RECORDS
]


def as_csv(rows, separator=",", ending="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue().replace("\n", ending)


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_table_as_it_is_saved(read, separator, ending, encoding):
    rows = [
        ["search URL:", "https://example.org"],
        ["Title", "My search"],
        [],
        HEADER,
        *ROWS,
        [""] * 5,
    ]
    assert read("a.csv", as_csv(rows, separator, ending).encode(encoding)) == PATENTS


def test_a_table_named_like_a_draft(read):
    assert read("a.txt", as_csv([HEADER, *ROWS], "\t")) == PATENTS


def test_a_workbook_with_a_cover_sheet_and_numbers(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Title"])
    book.active.append(["Notes on my search"])
    sheet = book.create_sheet("Results")
    for row in [[], HEADER, *([int(row[0]), *row[1:]] for row in ROWS)]:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert list(read_patents(tmp_path / "a.xlsx")) == PATENTS


def test_parquet(tmp_path):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(RECORDS), tmp_path / "a.parquet")
    assert list(read_patents(tmp_path / "a.parquet")) == PATENTS


LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        LINES.encode("utf-16"),
        f"# A comment\n{LINES}",
        gzip.compress(LINES.encode()),
        lzma.compress(LINES.encode()),
        json.dumps(RECORDS),
        json.dumps({"patents": RECORDS}, indent=2),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    ],
    ids=range(9),
)
def test_json_as_it_is_saved(read, content):
    assert read("a.jsonl", content) == PATENTS


def test_hupd(read):
    record = dict(
        application_number="13817165",
        publication_number="US20180000001A1-20180104",
        title="Stool",
        claims=" ".join(CLAIMS),
        main_ipcr_label="G06F30484",
        ipcr_labels=["A47C910", "G06F30484"],
    )
    [patent] = read("a.json", json.dumps(record))
    assert (patent.ipc, patent.claims) == (("G06F 3/0484", "A47C 9/10"), PATENTS[0].claims)


def test_columns_can_be_named_and_are_listed_when_not_found(read):
    table = "Nr,Thing\n7,Kite\n"
    with pytest.raises(CspcError, match=r"the columns are Nr, Thing.*--column"):
        read("a.csv", table)
    with pytest.raises(CspcError, match="no column 'Name'"):
        read("a.csv", table, columns={"title": "Name"})
    assert read("a.csv", table, columns={"title": "thing", "id": "Nr"}) == [Patent("7", "Kite")]


def test_numbered_and_qualified_columns(read):
    rows = [
        [
            "Title (Original language)",
            "Title (English)",
            "Claim 1",
            "Claim 2",
            "Claim 3",
            "IPC",
            "IPC",
            "DWPI Abstract",
        ],
        ["Hocker", "Stool", *CLAIMS, "", "A47C", "B25H", "It folds."],
    ]
    assert read("a.csv", as_csv(rows)) == [Patent("#1", "Stool", "It folds.", CLAIMS, "A47C B25H")]


def test_rows_swallowed_by_a_quote_are_reported(tmp_path, cspc):
    (tmp_path / "a.csv").write_text(
        'id,title,abstract\n1,Stool,"A stool\n2,Kite,A kite 5"\n3,Lamp,Lit\n'
    )
    assert "seems to hold further rows" in cspc("read", tmp_path / "a.csv")[2]


def test_placeholders_and_us_classes_are_not_content(read):
    table = "Document Number,Title,Abstract,Primary Class\n1,Kite,Abstract not available for US1,376/272\n"
    assert read("a.csv", table) == [Patent("1", "Kite")]
    borrowed = table.replace("US1", "EP1 Abstract of corresponding document: US2 It flies.")
    assert read("a.csv", borrowed) == [Patent("1", "Kite", "It flies.")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", 'id,title\n1,"Kite\n2,Lamp\n', "row 2 has a quotation mark"),
        ("a.csv", "", "empty"),
        ("a.csv", "id,title\n", "no patents"),
        ("a.jsonl.gz", gzip.compress(LINES.encode())[:-20], "damaged"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.xlsx", b"PK\x03\x04 and no more", "damaged"),
        ("a.txt", "Title: Stool\nAbstract: A.\nTitle: Kite", "a second title"),
        ("a.txt", "title\nStool\nKite\nLamp", "a list of titles"),
        ("a.json", '{"title": ["Stool", "Kite"]}', "several titles"),
        ("a.pdf", "%PDF-1.7", "not a readable PDF"),
        ("a.jsonl", '{"name": "Kite"}', "the columns are name"),
    ],
    ids=range(11),
)
def test_broken_files_name_the_cause(read, name, content, cause):
    with pytest.raises(CspcError, match=cause):
        read(name, content)


def test_every_row_is_accounted_for(tmp_path, cspc):
    (tmp_path / "a.csv").write_text(
        "id,title,ipc\n1,Kite,A63H\n2,,A63H\n3,Lamp, red,F21S\n1,Kite,X99Z 1/00\n"
        "4,Verfahren zur Herstellung von Folien aus einem Gemisch,B29C\n"
    )
    code, out, err = cspc("read", tmp_path / "a.csv", tmp_path / "a.csv")
    assert (code, len(out.splitlines())) == (0, 6)
    for line in [
        "Read 6 patents, skipped 4",
        "2 × skipped, no title",
        "a.csv, row 4",
        "4 × duplicate",
        "X99Z",
        "2 × not English",
    ]:
        assert line in err


def test_a_bad_line_costs_only_itself(tmp_path, cspc):
    lines = [
        b'{"title": "A"}',
        b'{"title": "\xe9"}',
        b"{oops",
        b'{"title": "B", "claims": [3]}',
        b"7",
        b"{}",
    ]
    (tmp_path / "a.jsonl").write_bytes(b"\n".join(lines))
    code, out, err = cspc("read", tmp_path / "a.jsonl")
    assert (code, len(out.splitlines())) == (0, 1)
    assert all(f"line {n}" in err for n in (2, 3, 4, 5, 6)) and "not UTF-8" in err


def test_a_folder_goes_on_after_a_broken_file(tmp_path, cspc):
    (tmp_path / "a.xml").write_text("<list>")
    (tmp_path / "c.png").write_text("")
    write_lines(tmp_path / "b.jsonl", RECORDS)
    code, out, err = cspc("read", tmp_path)
    assert (code, len(out.splitlines())) == (1, 2)
    assert "a.xml: not a USPTO" in err and "c.png" in err


def test_what_read_prints_is_input_and_needs_no_jax():
    program = "import sys; from cspc_jax.cli.main import main; main(['read', '-']); assert 'jax' not in sys.modules"

    def through(data):
        return subprocess.run(
            [sys.executable, "-c", program], input=data, capture_output=True, check=True
        ).stdout

    printed = through(as_csv([HEADER, *ROWS]).encode())
    assert [Patent(**json.loads(line)) for line in printed.splitlines()] == PATENTS
    assert through(printed) == printed


@needs_shared
def test_real_exports():
    folder = SHARED / "data" / "exports"
    for row in csv.DictReader(
        (folder / "INDEX.tsv").open(), delimiter="\t", quoting=csv.QUOTE_NONE
    ):
        patents = list(read_patents(folder / row["file"]))
        assert len(patents) == int(row["data_rows"])
        assert all(patent.title and not patent.id.startswith("#") for patent in patents)
        assert not any("not available" in patent.abstract for patent in patents)
        has_codes = not row["file"].startswith(("google", "sumobrain"))
        assert sum(bool(patent.ipc) for patent in patents) >= (len(patents) - 3) * has_codes
        assert has_codes or not any(patent.ipc for patent in patents)
