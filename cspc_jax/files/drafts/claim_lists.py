"""A document's claims: the list under a claims heading, or one that reads like claims."""

import itertools
import re
from collections.abc import Iterator, Sequence

from cspc_jax.errors import CspcError
from cspc_jax.files.drafts.blocks import ONE_EACH, Block, of_part
from cspc_jax.files.drafts.headings import key_of, without_numbering
from cspc_jax.files.drafts.lines import Line
from cspc_jax.files.drafts.wording import (
    PUBLICATION_NUMBER,
    ends_sentence,
    hangs,
    has_words,
    overlap,
    stems_of,
)
from cspc_jax.files.drafts.wrapping import unwrapped
from cspc_jax.files.entries import Issue
from cspc_jax.patents.claim_wording import (
    CITES,
    CLAIM,
    FIRST_CLAIM,
    NUMBERED,
    TRANSITION,
    claim_number_of,
)
from cspc_jax.patents.numbering import CANCELED, split_claims

_NUMBER = r"[\W\d]*(?:claim \d+\W+)?(?:\([\w ]+\) )?"
_NAMES_A_THING = re.compile(  # "A fan with blades", but not "A fan draws in air".
    rf"{_NUMBER}(?:an?|eine?|une?|uma?)\s\S+?(?:\s(?!(?:an?|the)\s)[\w-]+(?<![^s]s)){{0,4}}?"
    r"(?:[,.:]|$|\s(?:with|for|of|that|which|whose|in which|\w+ing|mit|zu[mr]|avec|pour|de|com"
    r"|con)\b)",
    re.IGNORECASE,
)
_STATES_A_FACT = re.compile(rf"{_NUMBER}(?:the|it|this|each|we)\s(?!use\b)", re.IGNORECASE)
_HEADED = re.compile(  # "Claim 2 (Method claim)", "Claim 2 - Method"
    rf"(?P<number>{CLAIM} ?\d{{1,4}})\s?"
    r"(?:[(\[（](?P<remark>[^()\[\]（）]{1,60})[)\]）]\s?[.:：]?|[.:]|[-–—]|$)"
    r"\s*(?P<rest>.*)",
    re.IGNORECASE,
)
_HAS_A_NUMBER = re.compile(rf"(?:{CLAIM}s? )?\d{{1,4}}(?:[.):](?!\d)|$)", re.IGNORECASE)
_KIND_OF_CLAIM = re.compile(r"\A(?:Ind|D)ependent (?=Claim \d)")
_OWN_LINE = re.compile(rf"\d{{1,4}}[.)]?|(?![a-z])(?i:{CLAIM}) ?\d{{1,4}}\.")
_TAIWANESE = re.compile(r"\A[【\[]第 ?(\d{1,4}) ?項[】\]]")
_GROUP = re.compile(r"(?:[\w/-]+ ){0,3}claims?(?: set)?(?: [\d(][^.]{0,40})?:?", re.IGNORECASE)
_NONE_YET = re.compile(
    r"\W*(?:none|no claims|not |n/?a\b|tb[acd]\b|to (?:be|come|follow)|(?:\w+ )?claims [a-z])", re.I
)
# A claim is one sentence, but a formula's symbols are often explained in another.
_EXPLAINS = r"(?i:in (?:the )?(?:\w+ )?formula|where)|其中|式中|步骤|S\d|\d\d?[)）]"
_GOES_ON = rf"(?![(\[（]|{_EXPLAINS})(?=[^a-z])"
_NOTE = re.compile(
    r"\W*(?:(?:\w+ )?(?:notes?|comments?|remarks?)|todo|nb|tip|support|basis|rationale|anmerkung"
    r"|hinweis|remarque)(?: (?:to|for|on) [\w ]{1,20})? ?:|\[!\w+\]",
    re.IGNORECASE,
)
_CLOSING_REMARK = re.compile(
    rf"(?:(?<=[^\W\d]{{2}}\.)|(?<=[ap]\.m\.)) (?=[(\[](?!{_EXPLAINS})[^()\[\]]+[)\]]$|// )"
)
_COMMENTARY = re.compile(rf"(?<=[.。])\n\n{_GOES_ON}")
_FULL_STOP = re.compile(rf"(?<=[.。．])\n+{_GOES_ON}")
_ABBREVIATION = re.compile(  # With the start of the next line.
    r"\b(?:ca|bzw|ggf|(?![ap]\.m)[A-Za-z]\.[A-Za-z])\.\n+.\Z"
    r"|\b(?i:figs?|n[or]s?|approx|gew|vol|wt|[a-z])\.\n+[^A-ZÀ-Þ]\Z"
)
# An inserted "2a.", or the brackets of changes that were printed.
_ODD_NUMBER = re.compile(r"(?:\d{1,3}[a-zA-Z]\.|(?:\d{1,3}\.)?\[\d{1,3}\.\]) (?:An?|The) ")
_ECHO = 0.3
_LONGEST_REMARK = 50
_ENOUGH_LINES = 200  # To tell whether a list is of claims.


def with_claims_found(blocks: Sequence[Block], is_plain: bool) -> list[Block]:
    """A heading may be missing, or stand over something else, as a web page's tab does.

    Copied from a PDF, a page's head may come after the claims that it names.
    In a plain draft, one that is no form and no publication, less shows that a list is of claims.
    """
    blocks = [_tidied(block) if block.part == "claims" else block for block in blocks]
    real = _with_claims(blocks, is_plain)
    first = next((x for block in real for x in block.texts if NUMBERED.match(x)), "")
    if not real:
        _mark_list(blocks, len(blocks), 1, is_plain and not of_part(blocks, "description"))
    elif not first and not any(ends_sentence(x) or TRANSITION.search(x) for x in real[0].texts):
        _mark_list(blocks, len(blocks), 2, is_plain=False)  # It may head the whole document.
    elif not FIRST_CLAIM.match(first):
        _mark_list(blocks, blocks.index(real[0]), 2 if first else 3, is_plain=False)
    kept = set(map(id, _with_claims(blocks, is_plain)))
    headed = of_part(blocks, "claims")
    for previous, block in zip([None, *headed], headed, strict=False):
        # A page's header may repeat the heading within the last claim.
        is_open = previous and id(previous) in kept and not ends_sentence(previous.texts[-1])
        if id(block) not in kept and not is_open:
            is_title = previous and len(block.lines) == 1 and not ends_sentence(block.texts[0])
            block.part = "opening" if is_title else "aside"
    return list(_with_runaways(blocks))


def _with_claims(blocks: Sequence[Block], is_plain: bool) -> list[Block]:
    headed = of_part(blocks, "claims")
    numbered = [block for block in headed if any(map(NUMBERED.match, block.texts))]
    return numbered or [block for block in headed if _is_claims_without_numbers(block, is_plain)]


def _mark_list(blocks: list[Block], end: int, least: int, is_plain: bool) -> None:
    """Of the lists in the blocks before `end`, the one most like claims gets a block of its own."""
    lists = [
        (_likeness(block.lines, start, is_plain), place, -start)
        for place, block in enumerate(blocks[:end])
        for start, line in enumerate(block.lines)
        if FIRST_CLAIM.match(line.text)
    ]
    likeness, place, start = max(lists, default=(0, 0, 0))
    if likeness >= least:
        block = blocks[place]
        blocks.insert(place + 1, _tidied(Block("claims", "", block.lines[-start:])))
        del block.lines[-start:]
        if block.lines and re.search(r"\bclaim[^.]*:$", block.lines[-1].text, re.IGNORECASE):
            block.lines.pop()


def claims_in(blocks: Sequence[Block], is_published: bool) -> tuple[list[str], list[Issue]]:
    """Of translations, the English ones."""
    sets = _sets(blocks)
    if not sets:
        texts = (
            text
            for block in of_part(blocks, "opening", "description", "other")
            for text in block.texts
        )
        lists = (x for x in texts if FIRST_CLAIM.match(x) and not PUBLICATION_NUMBER.match(x[3:]))
        return [], [Issue("numbered list, not read as claims", text[:60]) for text in lists][:1]
    notes = []
    english = [each for each in sets if "claim" in key_of(each.name)]
    if len(english) > 1 or len({key_of(each.name) for each in sets}) < len(sets):
        if not is_published:
            raise CspcError(f"it has a second set of claims; {ONE_EACH}")
        notes.append(Issue("a second set of claims, left out", sets[-1].name))
    lines = (english or sets)[0].lines
    first = next((at for at, line in enumerate(lines) if NUMBERED.match(line.text)), 0)
    if TRANSITION.search(lead := " ".join(line.text for line in lines[:first])):
        first = 0  # It is a claim that has lost its number.
    elif ends_sentence(lead) and not is_published and "claim" not in lead.lower():
        notes.append(Issue("text before the claims, left out", lead[:60]))
    lines, remarks = (lines[first:], []) if is_published else _text_and_remarks(lines[first:])
    notes += [Issue("a remark among the claims, left out", text[:60]) for text in remarks]
    text = "".join("\n" * (1 + line.is_apart) + line.text for line in lines)
    printed = [claim.strip() for claim in split_claims(text)]
    count = _count_of_own(printed, is_published)
    if printed[count:] and not is_published:
        notes.append(Issue("a list after the claims, left out", unwrapped(printed[count])[:60]))
    del printed[count:]
    claims = [_COMMENTARY.split(claim, 1) for claim in printed[:-1]]
    asides = (rest for _, *more in claims for rest in more if has_words(rest))
    notes += [Issue("text between claims, left out", unwrapped(rest)[:60]) for rest in asides]
    if printed:
        last, rest = _sentence_and_rest(printed[-1])
        claims.append([last])
        # A publication always has something there, but not more of the claim's words.
        line = rest.partition("\n")[0]
        is_more = (ends_sentence(line) or hangs(line)) and overlap(line, stems_of(last)) > _ECHO
        if has_words(rest) and (is_more or not is_published):
            notes.append(Issue("text after the claims, left out", unwrapped(rest)[:60]))
    odd = (line.text for line in lines if _ODD_NUMBER.match(line.text))
    notes += [Issue("oddly numbered claim, read as part of another", text[:60]) for text in odd]
    return [unwrapped(claim) for claim, *_ in claims], notes


def _text_and_remarks(lines: Sequence[Line]) -> tuple[list[Line], list[str]]:
    """A remark says that it is one, or follows a claim's end in another dress than the claim."""
    kept, remarks, is_within = list[Line](), list[str](), False
    for line in lines:
        if kept and not NUMBERED.match(line.text):
            is_set_off = line.is_remark and not kept[-1].is_remark and ends_sentence(kept[-1].text)
            if is_within and not line.is_apart:
                continue
            if _NOTE.match(line.text) or (
                is_set_off and not re.match(_EXPLAINS, line.text.lstrip("([（"))
            ):
                remarks.append(line.text)
                is_within = True
                continue
        text, *closing = (
            [line.text] if CANCELED.match(line.text) else _CLOSING_REMARK.split(line.text)
        )
        kept.append(line._replace(text=text))
        remarks += closing
        is_within = False
    return kept, remarks


def _sentence_and_rest(claim: str) -> tuple[str, str]:
    """A claim is one sentence. A heading or a signature may follow it without a gap."""
    start = NUMBERED.match(claim)
    for stop in _FULL_STOP.finditer(claim, start.end() + 3 if start else 0):
        if not _ABBREVIATION.search(claim[max(stop.start() - 10, 0) : stop.end() + 1]):
            return claim[: stop.start()], claim[stop.end() :]
    return claim, ""


def _count_of_own(claims: Sequence[str], is_published: bool) -> int:
    """A list that counts anew is of something else: by its wording, or after a printed heading."""
    for count, (claim, following) in enumerate(itertools.pairwise(claims), start=1):
        if FIRST_CLAIM.match(following) and (
            _sentence_and_rest(claim)[1]
            if is_published
            else not (_NAMES_A_THING.match(following) or TRANSITION.search(following))
            and not any(map(CITES.search, claims[count : count + 2]))
        ):
            return count
    return len(claims)


def _sets(blocks: Sequence[Block]) -> list[Block]:
    """A heading starts another set only if the count starts again."""
    sets: list[Block] = []
    for block in of_part(blocks, "claims"):
        first = next(filter(NUMBERED.match, block.texts), "")
        if sets and not FIRST_CLAIM.match(first):
            sets[-1].lines += block.lines
        else:
            sets.append(Block("claims", block.name, list(block.lines)))
    return sets


def _with_runaways(blocks: Sequence[Block]) -> Iterator[Block]:
    """Claims that go on with the count are claims, whatever heading stands in between."""
    last = 0
    for block in blocks:
        counts = list(map(claim_number_of, block.texts))
        if last and block.part != "claims" and next(filter(None, counts), 0) == last + 1:
            at = counts.index(last + 1)
            text = " ".join(block.texts[at : at + 3])
            is_independent = TRANSITION.search(text) or _NAMES_A_THING.match(text)
            if CITES.search(text) or (is_independent and not _STATES_A_FACT.match(text)):
                yield Block(block.part, block.name, block.lines[:at], block.level)
                block = _tidied(Block("claims", "", block.lines[at:]))
        if block.part == "claims":
            last = next(filter(None, reversed(counts)), last)
        elif 1 in counts:  # Another list begins.
            last = 0
        yield block


def _is_claims_without_numbers(block: Block, is_plain: bool) -> bool:
    text = "\n".join(block.texts)
    return not _NONE_YET.match(text) and (
        is_plain
        or bool(CITES.search(text) or (TRANSITION.search(text) and re.search("[.。]", text)))
    )


def _likeness(lines: Sequence[Line], start: int, is_plain: bool) -> int:
    """How much the list that starts there reads like claims. 0 if it doesn't."""
    following = lines[start + 1 : start + _ENOUGH_LINES]
    own = itertools.takewhile(
        lambda pair: not (FIRST_CLAIM.match(pair[1].text) and ends_sentence(pair[0].text)),
        zip(lines[start : start + _ENOUGH_LINES], following, strict=False),
    )
    text = "\n".join([lines[start].text, *(line.text for _, line in own)])
    lead = lines[start - 1].text if start else ""
    if lead.endswith(":") and lines[start].text.lstrip("1.) ")[:1].islower():
        return 0  # The steps of a method.
    first = re.split(r"(?<=[^\d][.。])\s", text, maxsplit=1)[0]
    second = following[0].text if following else ""
    is_heading = lines[start].text[0].isdigit() and (
        len(lines[start].text.split()) < 6
        and lines[start].text[-1].isalpha()
        and second[:1].isupper()
    )
    if is_heading and not _NAMES_A_THING.match(first):
        return 0
    if CITES.search(text.partition("\n")[2] or text[len(first) :]):
        return 3
    if _STATES_A_FACT.match(first):
        return 0
    if TRANSITION.search(first) or not lines[start].text[0].isdigit():
        return 2
    is_introduced = lead.endswith(":") and "claim" not in lead.lower()
    return int(is_plain and not is_introduced and bool(_NAMES_A_THING.match(first)))


def _tidied(block: Block) -> Block:
    """With each claim's number before its text, and without the headings of groups of claims."""
    lines = [line._replace(text=_KIND_OF_CLAIM.sub("", line.text)) for line in block.lines]
    lines = [line for line in lines if not _is_group(line)]
    lines = list(_with_numbers_joined([_without_remark(line) for line in lines]))
    ones = [at for at, line in enumerate(lines) if line.text.startswith("1. ")]
    if len(ones) > 1 and len(ones) == sum(bool(NUMBERED.match(line.text)) for line in lines):
        for number, at in enumerate(ones, start=1):  # Markdown counts for those who don't.
            lines[at] = lines[at]._replace(text=f"{number}{lines[at].text[1:]}")
    return Block(block.part, block.name, lines, block.level)


def _is_group(line: Line) -> bool:
    if _HEADED.fullmatch(line.text):  # One claim's name may end as a plural does: "Apparatus".
        return False
    if line.level and _GROUP.fullmatch(name := without_numbering(line.text)) and name[-1] in "sS":
        return True
    if NUMBERED.match(line.text) or ends_sentence(line.text):
        return False
    is_heading = line.level or (line.text[0].isupper() and line.text.rstrip(":")[-1] in "sS)")
    return bool(is_heading and (_GROUP.fullmatch(line.text) or line.level) and "," not in line.text)


def _without_remark(line: Line) -> Line:
    text = _TAIWANESE.sub(r"\1. ", line.text).strip()
    headed = None if text[0].islower() or CANCELED.match(text) else _HEADED.fullmatch(text)
    if headed and (text[0].isupper() or headed["remark"]):
        rest, remark = headed["rest"], headed["remark"] or ""
        is_name = len(rest) < _LONGEST_REMARK and not re.search(r"[.,:;]$|^(?:An?|The) ", rest)
        kept = f" ({remark})" if "amended" in remark.lower() or _cites_one(remark) else ""
        text = f"{headed['number']}.{kept} {'' if is_name and line.is_apart else rest}".strip()
    return line._replace(text=text)


def _cites_one(remark: str) -> bool:
    """Unlike "独立权利要求", which only names the claim's kind."""
    return bool(CITES.search(remark.removesuffix("权利要求")))


def _with_numbers_joined(lines: Sequence[Line]) -> Iterator[Line]:
    number = ""
    for previous, line in itertools.pairwise([Line("."), *lines]):
        is_between_claims = line.is_apart or ends_sentence(previous.text)
        alone = _OWN_LINE.fullmatch(line.text)
        if number and not _HAS_A_NUMBER.match(line.text):
            yield line._replace(text=f"{number} {line.text}", is_apart=False)
        elif number and not line.text.startswith(number.split()[-1]):
            yield from (Line(number), line)
        elif number or not (alone and is_between_claims):
            yield line
        is_waiting = alone and is_between_claims and not number
        number = f"{line.text.rstrip('.)')}." if is_waiting else ""
    if number:
        yield Line(number)
