"""How claims are numbered and worded, in the languages of the large offices."""

import re

FOREIGN_CLAIM = (
    r"(?:(?:patent)?anspr(?:uch(?:e?s)?|(?:ü|ue)chen?)|revendications?|reivindicaci[oó]n(?:es)?"
    r"|reivindica[cç](?:[aã]o|[oõ]es)|rivendicazion[ei]|[权權]利要求书?|请求项|請求項|申請專利範圍|청구항)"
)
CLAIM = rf"(?:claim|{FOREIGN_CLAIM})"
FOREIGN_HEADING = (
    r"(?:(?:patent)?ansprüche|revendications|reivindicaciones|reivindicações|[权權]利要求书?"
    r"|(?:特許)?請求の範囲|(?:특허)?청구(?:의)? ?범위)"
)
DELETED = (
    r"(?:cancell?ed|deleted|gestrichen|entfällt|supprimée|annulée|cancelada|suprimida"
    r"|[删刪]除|削除|삭제)"
)
# After "청구항 1", these words show that it is a reference, and no claim's own number.
NOT_CITED = r"(?!내지|또는|및|에|중)"

# The number of what is known to be a claim, with its status.
OWN_NUMBER = re.compile(
    rf"(?:[\[【(]?(?:claim|{FOREIGN_CLAIM}(?=\s?\d+(?:[.:\]】]|\s{NOT_CITED}|$)))\s?"
    r"|\(|\[)?(\d{1,5})"
    r"(?:\s?(?:[.:](?!\d)|[)\]】、．]|[-–]\s)[\s.)]*|\s(?=(?:An?|The)\s|[가-힣])|$)"
    r"(?:\((?:[a-z]+\s)?(?:original|amended|new|presented|withdrawn)\)\s?)?",
    re.IGNORECASE,
)
# A line among claims that may begin one.
NUMBERED = re.compile(
    rf"[\[【(]?{CLAIM}s?\s?\d|[\[(]?\d{{1,4}}\s?(?:[-–.):\]、．]|\s(?:An?|The)\s)|\d{{1,3}}\s[가-힣]",
    re.IGNORECASE,
)
# In any other text it takes more, since pages and steps have numbers too.
_SURE_NUMBER = re.compile(
    rf"[\[【]?{CLAIM} ?(\d{{1,4}})(?:[.:\]】]|$)|(\d{{1,4}}) ?[.、．](?!\d)", re.IGNORECASE
)
FIRST_CLAIM = re.compile(
    rf"[\[【]?(?:{CLAIM}|第) ?[1１](?:項?[.):\]】]| ?\(|$)"
    r"|[1１](?:\.?\s?[-–]\s?\d+)?\s?(?:[.):、．](?!\d+\b)|\((?=cancel))",
    re.IGNORECASE,
)

CITES = re.compile(
    r"\b(?:of|to|in|on)\s(?:\w+\s){0,4}claims?\s\d|(?:preceding|previous|foregoing)\sclaim"
    rf"|[^\n【\[]{FOREIGN_CLAIM}|제 ?\d+ ?항에",
    re.IGNORECASE,
)
FORMAL_TRANSITION = re.compile(
    r"comprising|consisting|wherein|characteri[sz]ed|gekennzeichnet|caract[eé]ri[sz]|отличающ"
    r"|其特[征徵]|を特徴とする|특징으로",
    re.IGNORECASE,
)
TRANSITION = re.compile(  # With the words that an abstract has as often.
    rf"{FORMAL_TRANSITION.pattern}|comprises|umfassend|comprenant|compre+nd|一[种種]|を備え|포함하는",
    re.IGNORECASE,
)


def claim_number_of(line: str) -> int:
    """That it begins with, or 0."""
    found = _SURE_NUMBER.match(line)
    return int(found[1] or found[2]) if found else 0
