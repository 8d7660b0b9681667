"""The heads and feet of pages, in text that no longer shows where on its page a line stood."""

import collections
import itertools
import re
from collections.abc import Iterator, Sequence

from cspc_jax.files.drafts import front_page
from cspc_jax.files.drafts.headings import heading_of
from cspc_jax.files.drafts.lines import Line
from cspc_jax.files.drafts.titles import is_cover_line
from cspc_jax.files.drafts.wording import PUBLICATION_NUMBER, has_words, is_prose
from cspc_jax.patents.claim_wording import FIRST_CLAIM, claim_number_of
from cspc_jax.patents.dates import DATE_IN_TEXT

_PAGE = re.compile(
    r"\b(?:page|seite|sheet|p[áa]g(?:ina|\.)) \d+(?: ?(?:/|of|von|de|sur) ?\d+)?\b|^- ?\d+ ?-$"
    r"|^[A-Z ]{5,30}\((?:rule|regel|r[èe]gle|article) \d+\)"  # A replaced sheet's stamp.
    r"|第? ?\d+ ?(?:/ ?\d+ ?)?[页頁](?:\W{0,3}共 ?\d+ ?[页頁].{0,12})?",
    re.IGNORECASE,
)
_SERIAL = re.compile(r"\d(?:[,/ -]?\d){5,}")  # Of a publication, an application or a docket.
_BARE_NUMBERS = re.compile(r"[-(/ ]*\d[\d\s/]*[-) ]*")
_ENDS_A_CLAUSE = re.compile(r"[.,;。，；]\Z")
_LONGEST = 90


def without_running_heads(lines: Sequence[Line], is_published: bool) -> list[Line]:
    """A head counts the page, or gives a number again. It may name the page's part too."""
    fronts = list(_on_the_front(lines, is_published))
    front = (x.text for x in itertools.compress(lines, fronts) if not is_prose(x.text))
    own = {serial for text in front for serial in _serials(text)}
    forms = {x.text: _form(x.text) for x in lines if _may_be_a_head(x.text)}
    counts = collections.Counter(forms.get(line.text) for line in lines)

    def is_head(text: str) -> bool:
        rest, is_repeated = _rest(text), counts[forms[text]] > 1
        is_all = not any(map(str.isalpha, rest)) or bool(heading_of(rest))
        if _PAGE.search(text):
            return is_all or is_cover_line(rest) or bool(_serials(text))
        if rest != text and is_all:
            return is_published or is_repeated
        is_reference = is_repeated and (is_cover_line(text) or bool(DATE_IN_TEXT.search(text)))
        return (is_reference and has_words(text)) or bool(own & _serials(text))

    heads = [not fronts[at] and x.text in forms and is_head(x.text) for at, x in enumerate(lines)]
    kept, is_fresh = [], False
    for at, line in enumerate(lines):
        is_fresh = is_fresh or line.is_fresh
        # In a draft, a number on a line of its own may be a claim's.
        may_count_pages = not fronts[at] and (is_published or any(heads[max(at - 1, 0) : at + 2]))
        is_number = may_count_pages and _BARE_NUMBERS.fullmatch(line.text)
        if heads[at] and (heading := heading_of(_rest(line.text))) and not heading.rest:
            line = line._replace(text=_rest(line.text))
        elif heads[at] or is_number:
            continue
        kept.append(line._replace(is_fresh=is_fresh))
        is_fresh = False
    return kept


def _on_the_front(lines: Sequence[Line], is_published: bool) -> Iterator[bool]:
    """There, numbers and dates are what a publication says of itself."""
    is_front, has_codes = is_published, any(line.code for line in lines)
    for line in lines:
        if line.code:
            is_front = line.code != front_page.ABSTRACT
        elif is_front:  # On a web page, "Description" may be a tab.
            heading = heading_of(line.text) if has_codes else None
            is_claim = FIRST_CLAIM.match(line.text) and not PUBLICATION_NUMBER.match(line.text[3:])
            is_front = not (is_claim or (heading and heading.part == "description"))
        yield is_front or bool(line.code)


def _may_be_a_head(text: str) -> bool:
    """It is short, has a number, and is no part of a sentence."""
    if len(text) > _LONGEST or not re.search(r"\d", text) or _ENDS_A_CLAUSE.search(text):
        return False
    rest = _rest(text)
    return not (claim_number_of(text) or is_prose(rest) or rest[:1].islower())


def _serials(text: str) -> set[str]:
    return {re.sub(r"\D", "", serial) for serial in _SERIAL.findall(DATE_IN_TEXT.sub("", text))}


def _rest(text: str) -> str:
    return _PAGE.sub("", DATE_IN_TEXT.sub("", PUBLICATION_NUMBER.sub("", text))).strip()


def _form(text: str) -> str:
    """The same on every page."""
    return re.sub(r"(?<![\d,.])\d{1,3}(?![\d,.])|\s", "", text)
