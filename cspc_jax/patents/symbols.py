"""IPC and CPC symbols: every spelling in, one spelling out (`A21D 13/00`, or `A21D`)."""

import re
import unicodedata
from collections.abc import Iterable

SCHEMES = ("ipc", "cpc")
LEVELS = ("class", "subclass", "group", "subgroup")  # H01, H01M, H01M 10/00, H01M 10/613.
CLASS, SUBCLASS, GROUP, SUBGROUP = LEVELS
GROUP_LEVELS = (GROUP, SUBGROUP)

_CODE = re.compile(
    r"""(?<![A-Z0-9])(?P<subclass>[A-HY]\ ?\d\d\ ?[A-Z])(?![A-Z])
    (?: (?:(?P<dash>-)|[\ -]{0,8})(?P<group>\d{1,4})\ {0,3}[/:]\ {0,3}
        (?P<subgroup>\d{1,6}(?(dash)(?:/\d{1,4})?))(?!\d)  # Orbit writes A63C-009/088/5.
      | (?P<digits>\ {0,4}\d{1,10})(?![./:-]?\d) )?""",
    re.VERBOSE | re.ASCII,
)
_OUR_SPELLING = re.compile(r"[A-HY]\d\d[A-Z](?: [1-9]\d{0,3}/\d{2,6})?", re.ASCII)
_DERWENT = re.compile(r"[A-Z]000\d{3}|[A-Z]\d{6,9} \| ")  # It pads groups to four places.
_REMARK = re.compile(r"\([^()]{0,200}\)")  # "(EP,US)", "(2006.01)"
_TAIL = re.compile(r"(?<=\d)(?:[/.:-]?\d|[A-Z])[\w/.]*|[ -]\d+[./:-]\d+")
_CODE_LIKE = re.compile(r"[A-Z]\d[\w/]*|\b\d[\w/]*/\w+|\b\d\d[A-Z]\w*")


def parse_codes(text: str) -> list[str]:
    """The codes in a cell, in order, whatever separates them."""
    places = 4 if _DERWENT.search(text) else 3
    return list(dict.fromkeys(_spell(match, places) for match in _CODE.finditer(_plain(text))))


def is_spelt_out(code: str) -> bool:
    """Whether it is one code, as `parse_codes` gives it."""
    return bool(_OUR_SPELLING.fullmatch(code))


def unreadable_codes(text: str) -> list[str]:
    """What `parse_codes` passed over, or read in part, although it looks meant as a code."""
    text, cut = _plain(text), []
    for code in _CODE.finditer(text):
        if tail := _TAIL.match(text, code.end()):
            cut.append(code[0] + tail[0])
    passed_over = _CODE_LIKE.findall(_REMARK.sub(" ", _CODE.sub(" ", text)))
    return cut + [x for x in passed_over if not any(code.endswith(x) for code in cut)]


def subclasses_of(codes: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(code[:4] for code in codes))


def main_group_of(code: str) -> str | None:
    return code.partition("/")[0] + "/00" if "/" in code else None


def is_indexing_code(group: str) -> bool:
    """Those of the CPC's 2000 series describe aspects, not kinds, of inventions."""
    return int(group[5:].partition("/")[0]) >= 2000


def at_level(codes: Iterable[str], level: str) -> tuple[str, ...]:
    """In order. A code that stops at its subclass has nothing at the levels below."""
    if level == CLASS:
        return tuple(dict.fromkeys(code[:3] for code in codes))
    if level == SUBCLASS:
        return subclasses_of(codes)
    whole = (code for code in codes if "/" in code)
    return tuple(
        dict.fromkeys(filter(None, map(main_group_of, whole) if level == GROUP else whole))
    )


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).upper()


def _spell(match: re.Match[str], places: int) -> str:
    subclass, digits = match["subclass"].replace(" ", ""), match["digits"]
    group, subgroup = match["group"], match["subgroup"]
    if digits:
        bare = digits.strip()
        if len(bare) == 10:  # WIPO: four digits of group, six of subgroup.
            group, subgroup = bare[:4], bare[4:].rstrip("0")
        elif len(bare) >= 5:  # The group is padded, with zeros...
            group, subgroup = bare[:places], bare[places:]
        elif len(digits) >= 5:  # ...or with spaces.
            group, subgroup = bare[:-2], bare[-2:]
        elif len(bare) <= 3:
            group, subgroup = bare, ""
        # Four bare digits could be split in two ways, so only the subclass is kept.
    if not group or not int(group):
        return subclass
    return f"{subclass} {int(group)}/{subgroup.replace('/', '').ljust(2, '0')}"
