"""Text copied out of PDFs and web pages, with their debris. All of it is model-written."""

import pytest

from cspc_jax import Patent
from cspc_jax.files.drafts.doubts import doubts_about
from cspc_jax.files.drafts.lines import lines_of
from cspc_jax.files.entries import ReadOptions
from cspc_jax.files.reading import read_bytes
from cspc_jax.patents.language import language_of

TEXT = "An umbrella stand has a drip tray that slides out."
CLAIMS = "1. A stand comprising a tray.\n2. The stand of claim 1, with a handle (3)."
FRONT = f"(11) EP 9 123 456 A1\n(54) UMBRELLA STAND\n(57) {TEXT}\nClaims\n"


def entry_of(text, name="a.txt"):
    [entry] = read_bytes(text.encode(), name, ReadOptions())
    return entry


CHINESE = """(19)中华人民共和国国家知识产权局
(12)实用新型专利
(10)授权公告号
(45)授权公告日
(21)申请号 209920123456 .7
(22)申请日 2099 .03 .01
(73)专利权人 示例公司
(51)Int.Cl.
A47G 25/12(2006.01)
(54)实用新型名称
一种伞架
(57)摘要
本实用新型公开了一种伞架，包括底座和接
水盘，接水盘可以抽出，便于倒水。
权利要求书2页 说明书3页 附图1页
CN 299123456 U
2099.10.01
CN 299123456 U
1 .一种伞架，其特征在于，包括底座(1)和接水盘(2)。
2 .根据权利要求1所述的伞架，其特征在于，所述接水盘(2)设有把手，所述把手的外
权　利　要　求　书 1/2 页
2
CN 299123456 U
2
表面包覆有橡胶。
3 .根据权利要求2所述的伞架的使用方法，其特征在于，包括：
步骤一，放入雨伞。
步骤二，抽出接水盘。
权　利　要　求　书 2/2 页
3
CN 299123456 U
3
一种伞架
技术领域
[0001] 本实用新型涉及日用品。
说　明　书 1/3 页
4
CN 299123456 U
4
"""
OLDER_CHINESE = """(19)中华人民共和国国家知识产权局
(12)发明专利申请
(10)申请公布号 CN 199123456 A
(51)Int.Cl.
A47G 25/12 (2006.01)
(54) 发明名称
伞架
(57) 摘要
本发明公开了一种伞架，接水盘可以抽出。
CN 199123456 A
1/1 页
2
1. 一种伞架，其特征在于，包括底座和接水盘。
权 利 要 求 书
CN 199123456 A
1/2 页
3
伞架
技术领域
[0001] 本发明涉及日用品。
说 明 书
"""
JAPANESE = """JP 2099-12345 A 2099.1.26
10
(57)【要約】
【課題】傘の水滴が床に落ちるのを防ぐ。
【解決手段】傘立て１は、引き出し可能な受け皿２を備
える。
【選択図】図１
(2) JP 2099-12345 A 2099.1.26
10
20
30
40
50
【特許請求の範囲】
【請求項１】
 台座と、前記台座から引き出し可能な受け皿と、を備える傘立て。
【請求項２】
 前記受け皿は取っ手を有する、請求項１に記載
(3) JP 2099-12345 A 2099.1.26
10
20
の傘立て。
【発明の詳細な説明】
【技術分野】
【０００１】
 本発明は、傘立てに関する。
(4) JP 2099-12345 A 2099.1.26
フロントページの続き
(72)発明者 山田 花子
"""
INTERNATIONAL = """(12) INTERNATIONAL APPLICATION PUBLISHED UNDER THE PATENT COOPERATION TREATY (PCT)
(19) World Intellectual Property
Organization
International Bureau
(43) International Publication Date
04 March 2099 (04.03.2099)
(10) International Publication Number
WO 2099/012345 A1
(51) International Patent Classification:
A47G 25/12 (2006.01)
(21) International Application Number:
PCT/GB2098/050123
(54) Title: UMBRELLA STAND
(57) Abstract: An umbrella stand has a drip tray that slides out. [Figure 1]
WO 2099/012345 PCT/GB2098/050123
1
UMBRELLA STAND
The invention relates to stands.
WO 2099/012345 PCT/GB2098/050123
7
CLAIMS
1. An umbrella stand comprising a base and a
drip tray that slides out of the base.
2. A stand as claimed in claim 1, wherein the tray
SUBSTITUTE SHEET (RULE 26)
WO 2099/012345 PCT/GB2098/050123
8
has a handle.
3. A stand as claimed in claim 2, dried at 40 °C.
SUBSTITUTE SHEET (RULE 26)
WO 2099/012345 PCT/GB2098/050123
1/2
"""
DRAFT = """Attorney Docket No. 77-001US
UMBRELLA STAND
BACKGROUND
[0001] Umbrellas drip on the floor.
Page 1 of 4
Attorney Docket No. 77-001US
CLAIMS
1. An umbrella stand comprising a base and a drip tray that slides
Page 2 of 4
Attorney Docket No. 77-001US
out of the base.
2. The stand of claim 1, wherein the tray has a handle.
Page 3 of 4
Attorney Docket No. 77-001US
ABSTRACT
Umbrella Stand
Disclosed is a stand with a drip tray that slides out.
(Fig. 1)
Page 4 of 4
"""
GOOGLE = """Patents

Umbrella stand with drip tray
Abstract
translated from Chinese
The utility model discloses an umbrella stand whose drip tray slides out.

Images (2)
CN299123456U
China

Download PDF
Find Prior Art
Similar
Other languages
Chinese
Inventor
张三
Current Assignee
Example Co Ltd
Worldwide applications
2099 CN
Application CN209920123456.7U events
2099-03-01
Application filed by Example Co Ltd
2099-03-01
Priority to CN209920123456.7U
2099-10-01
Publication of CN299123456U
Status
Active
Info
Cited by (1)
Legal events
Similar documents
Description
translated from Chinese
Umbrella stand with drip tray
Technical Field
The utility model relates to stands.
Claims (2)
Hide Dependent
translated from Chinese
1. An umbrella stand, characterized by comprising a base (1) and a tray (2).
2. The umbrella stand according to claim 1, wherein: the tray (2) has a handle (3).
Cited By (1)
Publication number Priority date Publication date Assignee Title
CN199000001A * 2099-11-01 2100-01-01 Sample Stand
"""
J_PLATPAT = """(19) [Publication country] JP
(12) [Kind of official gazette] A
(11) [Publication number] 2099012345
(43) [Date of publication of application] 20990126
(54) [Title of the invention] UMBRELLA STAND
(51) [International Patent Classification]
A47G 25/12 (2006.01)
(21) [Application number] 2097123456
(71) [Applicant]
[Name] EXAMPLE KK
(57) [Overview]
PROBLEM TO BE SOLVED: To keep a floor dry.
SOLUTION: An umbrella stand 1 has a drip tray 2 that slides out.
SELECTED DRAWING: Figure 1
[Claims]
[Claim 1]
An umbrella stand comprising a base and a tray.
[Claim 2]
The umbrella stand according to claim 1, wherein the tray has a handle.
[Detailed description of the invention]
[Technical field]
[0001]
The invention relates to stands.
"""
KIPRIS = """물받이가 있는 우산꽂이
Umbrella stand with drip tray
상세정보 공개전문 공고전문 등록사항
서지정보 인명정보 행정처리 청구항 지정국 인용/피인용 패밀리정보
(51) Int. CL A47G 25/12(2006.01.01)
(52) CPC A47G 25/12(2013.01)
(21) 출원번호/일자 1020980012345 (2098.02.01)
(71) 출원인 주식회사 예시
(11) 등록번호/일자 1099123450000 (2099.02.26)
(65) 공개번호/일자 1020990001234 (2099.01.05)
(11) 공고번호/일자 (2099.03.04)
법적상태 등록
심사청구항수 2
요약
본 발명은 물받이를 당겨 뺄 수 있는 우산꽂이에 관한 것이다.
청구항
번호 청구항
1 받침대 및 물받이를 포함하는 우산꽂이.
2 제1항에 있어서, 상기 물받이는 손잡이를 구비하는 우산꽂이.
"""


@pytest.mark.parametrize(
    ("text", "number", "abstract", "second", "count"),
    [
        (CHINESE, "CN299123456U", "本实用新型公开了一种伞架，包括底座和接水盘，接水盘可以抽出，便于倒水。", "把手的外表面包覆有橡胶。", 3),
        (OLDER_CHINESE, "CN199123456A", "本发明公开了一种伞架，接水盘可以抽出。", "和接水盘。", 1),
        (JAPANESE, "JP209912345A", "【課題】傘の水滴が床に落ちるのを防ぐ。【解決手段】傘立て１は、引き出し可能な受け皿２を備える。", "に記載の傘立て。", 2),
        (INTERNATIONAL, "WO2099012345A1", TEXT, "the tray has a handle.", 3),
        (DRAFT, "a", "Disclosed is a stand with a drip tray that slides out.", "has a handle.", 2),
        (GOOGLE, "CN299123456U", "The utility model discloses an umbrella stand whose drip tray slides out.", "a handle (3).", 2),
        (J_PLATPAT, "JP2099012345A", "PROBLEM TO BE SOLVED: To keep a floor dry. SOLUTION: An umbrella stand 1 has a drip tray 2 that slides out.", "has a handle.", 2),
        (KIPRIS, "KR1099123450000", "본 발명은 물받이를 당겨 뺄 수 있는 우산꽂이에 관한 것이다.", "구비하는 우산꽂이.", 2),
    ],
    ids=["CN", "older CN", "JP", "WO", "draft", "Google", "J-PlatPat", "KIPRIS"],
)  # fmt: skip
def test_copied_pages(text, number, abstract, second, count):
    entry = entry_of(text)
    patent = entry.patent
    assert (patent.id, patent.abstract, len(patent.claims)) == (number, abstract, count)
    assert patent.claims[:2][-1].text.endswith(second)
    assert {note.kind for note in entry.notes} <= {"no title is marked as one"}


def test_a_line_that_claims_repeat_is_no_head():
    claims = [f"{n}. A dye chosen from\nDY1094308, DY2094308, DY3\nand salts." for n in (1, 2)]
    patent = entry_of(FRONT + "\n".join(claims)).patent
    assert [claim.text for claim in patent.claims] == [" ".join(x.split()) for x in claims]


def test_a_timeline_gives_no_number_and_a_rival_is_noted():
    entry = entry_of(GOOGLE.replace("Publication of CN299123456U", "Publication of CN199000009A"))
    assert (entry.patent.id, entry.notes) == ("CN299123456U", ())
    [note] = entry_of(GOOGLE.replace("China", "CN199000009A")).notes
    assert note.details == "took CN299123456U, not CN199000009A"


@pytest.mark.parametrize(
    "end", ["a handle (3).", "the shape of a U.", "a pH of 6.8.", "a grip as in Fig.\n3a."]
)
@pytest.mark.parametrize(
    "rest",
    ["RIFERIMENTI CITATI\nQuesto elenco aiuta.", "Literatuur\n1. A book on rain.\n2. A paper."],
)
def test_the_last_claim_ends_with_its_sentence(end, rest):
    claims = CLAIMS.replace("a handle (3).", end)
    entry = entry_of(f"{FRONT}{claims}\n{rest}")
    assert " ".join(claim.text for claim in entry.patent.claims) == " ".join(claims.split())
    assert not entry.notes


@pytest.mark.parametrize(
    "abstract",
    [
        "(57)【要約】（修正有）{}【選択図】図１",
        "(57) Abstract: {} (Fig. 1)",
        "ABSTRACT UMBRELLA STAND {} FIG. 1",
        "UMBRELLA STAND. {} Figure à publier avec l'abrégé : Figure 2.",
        "Umbrella Stand {} COPYRIGHT: (C)2099,JPO&INPIT",
        "Title: Umbrella stand\n{} To be published with Figure 1",
    ],
)
def test_cells_and_drafts_lose_the_same_debris(abstract):
    abstract = abstract.format(TEXT)
    row = entry_of(f'Title,Abstract\nUmbrella stand,"{abstract}"', "a.csv")
    draft = entry_of(f"Umbrella stand\n\nClaims\n{CLAIMS}\n\nAbstract\n{abstract}")
    assert row.patent.abstract == draft.patent.abstract == TEXT


def test_a_draft_saved_from_a_terminal_loses_its_colours():
    clean = f"Umbrella stand\n\nAbstract\n{TEXT}\n\nClaims\n{CLAIMS}"
    coloured = clean
    for word in ("Umbrella", "Claims", "tray", "1. "):
        coloured = coloured.replace(word, f"\x1b[01;31m\x1b[K{word}\x1b[m\x1b[K")
    assert entry_of(coloured).patent == entry_of(clean).patent


@pytest.mark.parametrize(
    "abstract",
    [
        "Umbrella stand with a tray. It is shown in FIG. 1.",
        "Umbrella stand. It has a tray.",
        "Abstract art adorns it.",
    ],
)
def test_an_abstracts_own_words_stay(abstract):
    assert (
        entry_of(f"Title,Abstract\nUmbrella stand,{abstract}", "a.csv").patent.abstract == abstract
    )


@pytest.mark.parametrize(
    ("claims", "doubt"),
    [
        (CLAIMS, ""),
        ("1. A stand comprising a tray.", "not among the claims"),
        ("Umbrella stand", "does not read like one"),
        (f"{CLAIMS} This list helps the reader.", "after its full stop"),
        (f"{CLAIMS[:-1]} LIST OF DOCUMENTS It helps.", "after its full stop"),
        (CLAIMS[:-12], "cut short"),
        (CLAIMS.replace("with", "EP 9 123 456 A1 with"), "header"),
    ],
)
def test_a_wrong_reading_is_doubted(claims, doubt):
    patent = Patent("EP9123456A1", "Umbrella stand", TEXT, claims)
    kinds = " ".join(note.kind for note in doubts_about(patent, lines_of(FRONT + CLAIMS)))
    assert doubt in kinds if doubt else not kinds


def test_a_cover_makes_no_form():
    cover = "PROVISIONAL APPLICATION\n\nUMBRELLA STAND\n\nInventors:\nAnn Example\n\nEntity status: Small"
    entry = entry_of(f"{cover}\n\nFIELD\nStands.\nBACKGROUND\nUmbrellas drip.\nSUMMARY\n{TEXT}")
    assert [note.kind for note in entry.notes] == [
        "no abstract, so the description stands in for it"
    ]


def test_the_office_tells_the_language_of_a_title_in_chinese_characters():
    assert language_of(Patent("特許9999001", "遊技機")) == "ja"
    assert language_of(Patent("JP9999001B2", "一种伞架的制造设备")) == "zh"


@pytest.mark.parametrize(
    ("top", "numbers", "expected"),
    [
        ("", ["20999123456"], ("US20999123456", "Oct 1, 2099")),
        ("US20999123456A1", ["20999123456"], ("US20999123456A1", "Oct 1, 2099")),
        ("US20999123456A1", ["20989000001"], ("US20999123456A1", "")),
        ("", ["20989000001", "20989000002"], ("a", "")),
    ],
)
def test_a_number_and_date_after_the_claims_are_read_unless_anothers(top, numbers, expected):
    records = "".join(f"Publication number: {x}\nPublication Date: Oct 1, 2099\n" for x in numbers)
    head = f"Justia Patents\nUS Patent Application\n{top}\nUMBRELLA STAND\nAbstract\n{TEXT}"
    patent = entry_of(f"{head}\nClaims\n{CLAIMS}\n\nPatent History\n{records}").patent
    assert (patent.id, patent.date) == expected


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("that\nex-\npands", "that expands"),
        ("that is in-\nter-\nchangeable", "that is interchangeable"),
        ("that is\nwater-\nsoluble", "that is water-soluble"),
        ("that is in-\nsoluble", "that is insoluble"),
    ],
)
def test_a_broken_word_is_mended_even_if_it_begins_its_line(broken, whole):
    patent = entry_of(f"Abstract\nA stand has a pad {broken}.").patent
    assert patent.abstract == f"A stand has a pad {whole}."


def test_a_bar_between_claims_is_dropped_but_not_one_within_a_claim():
    claims = ["1. A stand whose tilt | t | is small.", "3. The stand of claim 1, with a tray."]
    patent = Patent(claims=" | ".join([claims[0], "2. (canceled)", claims[1]]))
    assert [claim.text for claim in patent.claims] == claims


def test_a_claim_whose_name_ends_like_a_plural_is_no_group_of_claims():
    text = (
        "## Claims\n### Claim 1 — Apparatus\nA stand comprising a tray.\n\n> Note: too broad?\n\n"
        "### Claim 2 — Stiffness\nThe stand of claim 1, wherein the tray is rigid."
    )
    claims = entry_of(text, "a.md").patent.claims
    assert [(claim.number, claim.parents) for claim in claims] == [(1, ()), (2, (1,))]
