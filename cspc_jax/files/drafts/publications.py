"""A published patent, as its office prints it or as a search service shows it."""

import itertools
import re
from collections.abc import Iterator, Sequence

from cspc_jax.files.debris import without_closing
from cspc_jax.files.drafts import front_page
from cspc_jax.files.drafts.bibliography import has_code
from cspc_jax.files.drafts.blocks import Block, of_part
from cspc_jax.files.drafts.headings import Heading, label_and_value
from cspc_jax.files.drafts.lines import Line
from cspc_jax.files.drafts.titles import is_a_sentence, is_cover_line
from cspc_jax.files.drafts.wording import (
    PUBLICATION_NUMBER,
    ends_sentence,
    hangs,
    has_words,
    is_in_capitals,
    is_prose,
    is_unspaced,
    overlap,
    stems_of,
)
from cspc_jax.patents.claim_wording import FIRST_CLAIM
from cspc_jax.patents.dates import DATE_IN_TEXT

# The labels of search services, which stand with or without a colon before their values.
_LABELS = {
    "date": r"publication date|date (?:of patent|published)|pub\W+date",
    "number": r"(?:publication|patent|pub\.) (?:number|no\b\.?)|document id|bibliographic data(?=:)"
    r"|(?:united states )?patent(?: application(?: publication)?)?(?=\W*$|\W+\d)"
    r"|publication(?! [a-z]+ | c)",
    "kind": r"kind code",
    "ipc": r"ipc\d?|int\W+c[l1I]\b\.?|(?:current )?international(?: (?:patent )?class\w*)?(?=\W*$"
    r"|\W+[A-H]\d)",
    "cpc": r"(?:current )?cpc[ia]?(?: current| class)?|cooperative(?=\W*$|\W+[A-HY]\d)"
    r"|classifications?(?=\W*$)",
    "other": r"(?:current |original )?(?:inventor|applicant|assignee)(?:s|\(s\))?|family id|filed"
    r"|appl\W+no|application (?:number|no\b)|priorit(?:y (?:number|date)|ies)"
    r"|(?:also )?published as|other versions"
    r"|u\W*s\W+cl(?:ass)?\b|field of (?:classification )?search|(?:primary|assistant) examiner"
    r"|landscapes|definitions|prior art keywords|worldwide applications|application(?=\W*$)",
}
_LABEL = re.compile(
    "(?:{})(?![a-z])".format("|".join(f"(?P<{part}>{words})" for part, words in _LABELS.items())),
    re.IGNORECASE,
)
_VALUE = re.compile(r"\.?[:\t]|$| [\d,/]{7,}$")
_SERVICE = re.compile(
    r"google patents|espacenet|patentscope|patent public search|find prior art|justia", re.I
)
_BESIDE_A_TITLE = re.compile(
    r"^\W*(?:page bookmark\W*|\d\. (?=[A-Z]{2}\d))|\W{0,5}(?:google patents|download pdf)$", re.I
)
_BUTTON = re.compile(
    r"(?:\W*(?:translated? (?:from|this text|with)[\w ]{0,20}|tooltip|select language"
    r"|powered by.{0,20}"
    r"|(?:hide|show) dependent|patent ?translate|修正有|EN|DE|FR|(?:continued|suite"
    r"|fortsetzung)[\w ]{0,25}"
    r"|뒷면에 계속|最終頁に続く|続葉有))+\W*",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"\W*(?:fig(?:ure|ur|ura)?\b[^:.\d]{0,25}[:.]?\W*){1,2}\d+[a-z]?\W*", re.I)
_AFTER_AN_ABSTRACT = re.compile(
    r"\d+ ?cla\w+,? ?(?:\d+|no) ?draw|权利要求书 ?\d+ ?页|printed by|note: within|the epo does not"
    r"|at least one drawing originally|this print (?:takes|incorporates)",
    re.I,
)
_CLAIM_COUNT = re.compile(
    r"^(\d+) ?claims?, ?(?:\d+|no) ?draw|^claims \((\d+)\)|請求項の数\W*(\d+)|청구항 ?수\W*총 ?"
    r"(\d+)",
    re.I,
)
_MISREADINGS = [
    (re.compile(pattern), right)
    for pattern, right in [
        (r"\b([cC])[l1I]a[il1](?:m|rn)(?=s?\b)", r"\1laim"),
        (r"(?<=claim )[lI]\b", "1"),
        (r"^[lI] ?\. ?(?=An? [a-z])", "1. "),
        (r"^[~^] |(?<=[a-z]{4}[.;]) [1-6]?[05]$|^[1-6]?[05] (?=\d+\. [A-Z])", ""),  # Margins.
        (r"^(\d{1,3}), (?=(?:An?|The) [a-z])", r"\1. "),
    ]
]
_HEAD, _TOP = 10, 150  # Lines.
_LONGEST_LABEL = 25


def is_search_page(lines: Sequence[Line]) -> bool:
    """A draft's cover may name its inventors too, but has no publication's number."""
    texts = [line.text for line in lines[:_TOP]]
    labels = [label for text in texts if (label := _LABEL.match(text))]
    has_number = any(
        (number := PUBLICATION_NUMBER.search(text[:45]))
        and number["kind"]
        and not is_prose(text[: number.start()])
        for text in texts
    ) or any(label["kind"] or label["date"] or _is_a_grants_number(label) for label in labels)
    return (has_number and len({label[0].lower() for label in labels}) > 1) or (
        any(_SERVICE.search(text) and not is_prose(text) for text in texts[:_HEAD])
        and (has_number or bool(labels))
    )


def _is_a_grants_number(label: re.Match[str]) -> bool:
    return bool(
        label["number"] and re.match(r"\W*\d\d?,\d{3},\d{3}\b", label.string[label.end() :])
    )


def cleaned(lines: Sequence[Line]) -> Iterator[Line]:
    """Without buttons, and with OCR's usual slips in claims put right."""
    for line in lines:
        text = line.text
        for pattern, right in _MISREADINGS:
            text = pattern.sub(right, text)
        if line.code or not _is_a_button(line):
            yield line._replace(text=text)


def label_of(line: Line, block: Block) -> Heading | None:
    if line.code:
        return front_page.field_of(line)
    label = _LABEL.match(line.text)
    if (
        not label
        or line.goes_on
        or (line.text[0].islower() and not line.text.startswith(("inter", "coop")))
    ):
        return None
    rest = line.text[label.end() :]
    is_in_text = block.part in ("abstract", "description", "claims", "title") and block.lines
    if is_in_text and not (_VALUE.match(rest) or (label["ipc"] and has_code(rest))):
        return None
    if block.part == "title" and not block.lines:
        return None
    if not block.name and block.part == label.lastgroup:  # It is the label of an INID code.
        return None
    if label["cpc"] and (block.name == "58" or block.name.lower().endswith("search")):
        return None  # Where the examiner searched.
    return Heading(str(label.lastgroup), label[0], rest.lstrip(":. \t"))


def with_ends_found(blocks: Sequence[Block]) -> Iterator[Block]:
    """Nothing marks where a title or an abstract ends, and a drawing's labels often follow."""
    for block in blocks:
        if block.part in ("title", "abstract") and block.lines:
            own, end = (_title if block.part == "title" else _abstract)(block.lines)
            yield Block(block.part, block.name, own)
            yield Block("other", "", block.lines[end:])
        else:
            yield block


def sole_record(lines: Sequence[Line]) -> list[Block]:
    """A number and a date beside their labels, wherever they stand. Several are other patents'."""
    fields = (label_of(line, Block("opening")) for line in lines if ":" in line.text)
    blocks = [Block(x.part, x.name, [Line(x.rest)]) for x in fields if x and x.rest]
    numbers = {block.texts[0] for block in of_part(blocks, "number")}
    return of_part(blocks, "number", "date") if len(numbers) == 1 else []


def stated_claims(lines: Sequence[Line]) -> int | None:
    found = next(filter(None, (_CLAIM_COUNT.search(line.text) for line in lines)), None)
    return int(found[found.lastindex or 0]) if found else None


def unlabelled_title(blocks: Sequence[Block], text: str) -> tuple[str, bool]:
    """The line above the text that is likeliest, and whether there is reason to trust it."""
    top = itertools.takewhile(lambda x: not (x.part == "abstract" and x.lines), blocks)
    lines = [
        (block, line)
        for block in top
        if block.part != "claims" and (block.part != "description" or len(block.lines) < 12)
        for line in block.lines
    ][:_TOP]
    stems, best, previous = stems_of(text), (0.0, "", False), ""
    for at, (block, line) in enumerate(lines):
        plain = _BESIDE_A_TITLE.sub("", line.text)
        number = PUBLICATION_NUMBER.match(plain)
        title = plain[number.end() :].lstrip(" \t-–—―:·") if number else plain
        is_value = block.part in ("other", "cpc", "ipc") and block.name and line is block.lines[0]
        if not _may_be_a_title(title) or (is_value and not number):
            previous = ""
            continue
        signs = hangs(previous), previous.isupper() and title.isupper(), overlap(previous, stems)
        if is_wrapped := sum(map(bool, signs)) > 1:
            title = f"{previous} {title}"
        is_last = at == len(lines) - 1 and bool(of_part(blocks, "abstract"))
        is_about_a_code = block.part == "cpc" and not is_last
        echo = overlap(title, stems)
        points = echo + bool(number) + 0.5 * is_last + 0.2 * (not at)
        points -= is_about_a_code + ends_sentence(title) / 2
        if points > best[0] or (is_wrapped and best[1] == previous):
            best = (points, title, bool(echo or number))
        previous = title
    return best[1:]


def _may_be_a_title(text: str) -> bool:
    return has_words(text) and not (
        is_cover_line(text)
        or has_code(text)
        or DATE_IN_TEXT.search(text)
        or PUBLICATION_NUMBER.search(text)
        or _SERVICE.search(text)
        or re.search(r"\d,\d{3},\d{3}", text)
        or is_a_sentence(text)
    )


def _title(lines: Sequence[Line]) -> tuple[list[Line], int]:
    own = [_without_labels(lines[0])]
    for at, line in enumerate(lines[1:], start=1):
        last, text = own[-1].text, _without_labels(line).text
        is_alike = is_in_capitals(text) or not is_in_capitals(last) or is_unspaced(text + last)
        is_whole = len(lines) <= 6 and all(
            has_words(x.text) and not _FIGURE.fullmatch(x.text) for x in lines
        )
        goes_on = hangs(last) or is_whole or (is_alike and not line.is_apart)
        is_other = (
            line.is_fresh or _FIGURE.fullmatch(text) or (label_and_value(text)[1] and ":" in text)
        )
        if not (goes_on and any(map(str.isalpha, text))) or is_other or _is_text(text, last):
            return own, at
        own.append(line._replace(text=text))
    return own, len(lines)


def _is_text(text: str, title: str) -> bool:
    return title.isupper() and is_prose(text) and (ends_sentence(text) or len(text) > 100)


def _abstract(lines: Sequence[Line]) -> tuple[list[Line], int]:
    own: list[Line] = []
    end = 0
    for at, line in enumerate(map(_without_labels, lines)):
        is_between_sentences = bool(own) and ends_sentence(without_closing(own[-1].text))
        if _AFTER_AN_ABSTRACT.match(line.text) or (
            is_between_sentences and FIRST_CLAIM.match(line.text)
        ):
            break
        is_ending = ends_sentence(line.text) and not is_between_sentences
        if _FIGURE.fullmatch(line.text) or not (any(map(str.isalpha, line.text)) or is_ending):
            continue
        if _is_a_button(line) or (own and not is_between_sentences and _is_a_label(line)):
            continue
        is_text = (
            is_prose(line.text) or line.text[0] == "【" or (hangs(line.text) and not line.is_apart)
        )
        if is_between_sentences and (line.is_fresh or not (is_text or own[-1].text.isupper())):
            break
        own.append(line)
        end = at + 1
    while len(own) > 1 and not (ends_sentence(own[-1].text) or is_prose(own[-1].text)):
        if own[-1].text[0].islower() and is_prose(own[-2].text):
            break
        own.pop()
    return own, end


def _is_a_button(line: Line) -> bool:
    return not line.goes_on and bool(_BUTTON.fullmatch(line.text))


def _is_a_label(line: Line) -> bool:
    """Of a drawing, which may stand between an abstract's two columns."""
    is_short = len(line.text) < _LONGEST_LABEL and not (
        ends_sentence(line.text) or hangs(line.text)
    )
    return is_short and line.is_apart and line.text[0].isupper() and not is_prose(line.text)


def _without_labels(line: Line) -> Line:
    """A drawing's reference numbers, which stand apart on the same line."""
    cells = [cell for cell in line.text.split("\t") if any(map(str.isalpha, cell))]
    return line._replace(text=" ".join(x for x in cells if not _FIGURE.fullmatch(x)) or line.text)
