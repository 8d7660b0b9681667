"""A document's text as plain lines. Markdown is the common form of what has headings or tables."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cspc_jax.files.drafts import tables
from cspc_jax.files.drafts.claim_tables import Row, claim_table
from cspc_jax.files.drafts.headings import part_named
from cspc_jax.files.drafts.wording import hangs
from cspc_jax.files.drafts.wrapping import mended, without_line_numbers

PAGE_BREAK = "\f"
BOLD = 7  # The level of a line in bold, below Markdown's six.

_UNSEEN = re.compile(
    r"[\u200b\ufeff]|!\[[^\[\]]{0,200}\]\([^()]{0,500}\)|~~[^~\n]{1,2000}~~ ?"
    r"|<!--(?s:(?!<!--).){0,2000}?-->|%%[^%]{1,2000}%%|(?m:^\[\^\w{1,20}\]:.*)|\[\^\w{1,20}\]"
    r"|<(del|s)>[^<]{0,2000}</\1> ?|</?(?:u|b|i|ins|em|strong|su[bp]|center)>"
    r"|\x1b\[[\d;]{0,40}[mK]"  # A terminal's colours.
)
_FRONT_MATTER = re.compile(r"\A\s*---\n((?:[\w-]+:.*\n(?:(?:[ \t#].*|- .*)?\n)*)+)(?:---|\.{3})\n")
_SETTING = re.compile(r"^([\w-]+):(?: *[|>][-+]?$)?(.*(?:\n(?:[ \t].*|- .*)?$)*)", re.MULTILINE)
_IN_QUOTES = re.compile(r"""(["'])(.*)\1(?: #.*)?""")
# A letter to the USPTO parts the columns of its caption with brackets.
_BESIDE_A_CAPTION = re.compile(r"(?<=\S)(?: {2}|\t)[ \t]*\)(?:[ \t][^\n]*)?\n[ \t]*")
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\((?:https?:|tel:|#|/)[^()\s]{0,500}\)")
_EMPHASIS = re.compile(r"(\*\*|(?<![^\W_])__(?!_))(?=\S)([^*\n]{1,2000}?)(?<=\S)\1")
_ITALICS = re.compile(r"(?<![\w*])([*_])(?=[^\W_]|[(\[（])([^*_\n]{1,500}?)(?<=\S)\1(?![\w*])")
_ESCAPE = re.compile(r"\\(?=[.()\[\]*_#|-])")
_LINE_MARK = re.compile(r"(?:> ?)*(?:(?P<level>#{1,6}) |[-*+•] (?=\S)(?!\d+ -$))?")
_RULE = re.compile(r"[-=*_•·|:+ \t]{3,}|`{3}\w*|(?:[k*] ){3,}[k*]")
_CONTENTS_LINE = re.compile(r"[^\t]{1,80}?(?:\.{5,}|…{2,}) ?\d{1,3}")
_PARAGRAPH_NUMBER = re.compile(r"[\[【［] ?(?:[0０O]\d{2,4}|\d{4}) ?[\]】］]\s*")
_REFERENCE_SIGN = re.compile(r"\(\d+\)(?:[,.;]| [a-z])")
_WRAPPED = 30  # A shorter line did not reach the margin.
_REMARK = re.compile(
    r">.*|[(（][^()（）]*(?:\([^()]*\)[^()]*)*[)）]\.?|\[[^\[\]]*\]|[<{].*[>}]|※.*"
)
_CELL_END = re.compile(r"(?<!\\)\|")


class Line(NamedTuple):
    text: str  # Never empty. A tab parts a label from its value.
    is_apart: bool = False  # From the line before, by a blank one.
    is_fresh: bool = False  # The first of a page, or of a numbered paragraph.
    level: int = 0  # Of a line that is marked as a heading.
    goes_on: bool = False  # With the sentence of the line before, which the margin broke.
    code: int = 0  # The INID code that it begins with, on a front page.
    is_remark: bool = False  # All in italics, in brackets or quoted, as a template's hints are.


def lines_of(text: str) -> list[Line]:
    text = "\n".join(without_line_numbers(text.replace(PAGE_BREAK, "\n\0\n").splitlines()))
    text = _FRONT_MATTER.sub(_named_parts, text)
    text = _BESIDE_A_CAPTION.sub("\n", re.sub("&(?:nb|e[mn])sp;", " ", text))
    text = mended(_LINK.sub(r"\1", _UNSEEN.sub("", text)))
    lines: list[Line] = []
    is_apart = is_fresh = False
    for raw in _without_tables(text.split("\n")):
        plain, level = _without_marks(raw)
        if number := _PARAGRAPH_NUMBER.match(plain):
            plain = plain[number.end() :]
        is_fresh = is_fresh or bool(number) or raw == "\0"
        if not plain or _RULE.fullmatch(plain) or _CONTENTS_LINE.fullmatch(plain):
            is_apart = True
        elif raw != "\0":
            is_apart = is_apart or bool(level)
            goes_on = bool(lines) and not is_apart and _goes_on(lines[-1].text, plain)
            is_remark = any(
                x.fullmatch(raw.strip().removeprefix("- ")) for x in (_ITALICS, _REMARK)
            )
            lines.append(Line(plain, is_apart, is_fresh, level, goes_on, is_remark=is_remark))
            is_apart, is_fresh = bool(level), False
    return lines


def columns_beside_claims(text: str) -> list[str]:
    groups = itertools.groupby(text.splitlines(), _is_a_row)
    found = (claim_table(_table(group)) for is_table, group in groups if is_table)
    return list(dict.fromkeys(name for table in found if table for name in table.unread))


def table_row(cells: list[str]) -> str:
    return "|{}|".format("|".join(x.replace("|", r"\|").replace("\n", "<br>") for x in cells))


def _named_parts(front_matter: re.Match[str]) -> str:
    """YAML without its quotes, and without a program's settings. By hand, it is often invalid."""
    parts = []
    for name, value in _SETTING.findall(front_matter[1]):
        value = " ".join(value.split())
        if quoted := _IN_QUOTES.fullmatch(value):
            value = quoted[2].replace("''", "'").replace('\\"', '"')
        if value and (part_named(name) or not name.islower()):
            parts.append(f"{name.capitalize()}: {value}\n\n")
    return "".join(parts)


def _goes_on(previous: str, text: str) -> bool:
    is_within = text[0].islower() or hangs(previous) or _REFERENCE_SIGN.match(text)
    return bool(is_within) and len(previous) > _WRAPPED and previous[-1] not in ".?:"


def _without_tables(lines: list[str]) -> Iterator[str]:
    for is_table, group in itertools.groupby(lines, _is_a_row):
        if not is_table:
            yield from group
            continue
        for paragraph in tables.paragraphs_of(_table(group)):
            yield from ["", *paragraph.split("\n"), ""]


def _is_a_row(line: str) -> bool:
    return line.lstrip().startswith("|")


def _table(lines: Iterable[str]) -> list[Row]:
    rows = (_CELL_END.split(line.strip()) for line in lines if not _RULE.fullmatch(line))
    return [[re.sub(r"<br ?/?>", "\n", _EMPHASIS.sub(r"\2", x)) for x in row] for row in rows]


def _without_marks(raw: str) -> tuple[str, int]:
    text = "\t".join(filter(None, (" ".join(cell.split()) for cell in raw.split("\t"))))
    mark = _LINE_MARK.match(text)
    assert mark
    text, level = text[mark.end() :], len(mark["level"] or "")
    if level:
        text = text.rstrip("# ")
    elif _EMPHASIS.fullmatch(text.rstrip(":")):
        level = BOLD
    return _ESCAPE.sub("", _ITALICS.sub(r"\2", _EMPHASIS.sub(r"\2", text))), level
