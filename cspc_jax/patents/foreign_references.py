"""Which claims a claim refers to, in the languages of the large offices other than English."""

import re
import unicodedata

from cspc_jax.patents.claim_wording import FOREIGN_CLAIM as CLAIM

_THROUGH = r"(?:[-‐‑–—−－~～〜]|bis|à|a|al|até|hasta|至|到|から|乃至|ないし|내지|부터)"
_OR = (
    r"(?:[,、，]|(?:und/)?oder|und|(?:et?/)?ou|et|(?:y/)?o|[uye]"
    r"|(?:和/)?或者?|和|及び?|および|又は|または|若しくは|もしくは|또는|혹은|및|или)"
)
_NUMBER = r"(?:[第제]\s?)?\d{1,4}(?!\d|\.\d)(?:\s?[项項항]|\.?[ªº])?"
_QUANTITY = r"\d+(?:,\d+)?\s?(?:%|°|gewichts|volum|(?:gew|vol|[mcnk]m)\b)"
# Only a particle may follow, since 항 also begins the words for antibody and antigen.
_KOREAN = r"제\s?\d{1,4}\s?항(?:[^가-힣]|$|[에의또혹내및중과을으부까])"
_RUSSIAN = r"\b(?:по|из)\s(?:п\.?\s?п?\.|пункт\w{1,3})\s?"
_AGAIN = rf"(?:(?:nach|la|à|a|avec la|con la|com a)\s)?(?:{CLAIM}\s?)?"
_NUMBERED = re.compile(
    rf"(?:{CLAIM}\s?(?:nr\.|n\.?[°º]|de\s|の)?\s?|{_RUSSIAN}|(?={_KOREAN}))(?P<list>{_NUMBER}"
    rf"(?:(?:\s?,)?\s?(?:{_THROUGH}|{_OR})\s?{_AGAIN}(?!{_QUANTITY}){_NUMBER}){{0,200}})"
)
_ITEM = re.compile(rf"(\d+)(?:(?:\s?[项項항]|\.?[ªº])?\s?{_THROUGH}\s?{_AGAIN}[第제]?\s?(\d+))?")
_EARLIER = r"(?:vor(?:her|an|aus)?(?:ge|ste)\w+|vor(?:herig|ig|genannt)\w+|obig\w+)"
_PRECEDING = re.compile(
    rf"(?P<last>(?:dem|nach|gemäß)\s{_EARLIER}\s(?:patent)?anspruch\b"
    r"|(?:la\srevendication|la\sreivindicaci[oó]n|\ba\sreivindica[cç][aã]o)"
    r"\s(?:précédente|precedente|anterior)\b)"
    rf"|{_EARLIER}\s{CLAIM}|{CLAIM}\s(?:pr[ée]c[ée]dente|anterior|qui précèdent)"
    rf"|(?:前述|上述|前面|在前|以上|先行する|前記|선행하는|전술한)\s?(?:的|任[一意何]{{1,2}}[项項]?)?{CLAIM}"
)
_LINE_END = re.compile(r"(?<=[\u3041-\u9fff]) (?=[\u3041-\u9fff])|(?<=청) (?=구)|(?<=청구) (?=항)")
_OTHER_SCRIPT = re.compile(r"[\u0400-\u04ff\u3000-\uffff]")


def foreign_references(text: str, last_claim: int) -> set[tuple[int, int]]:
    """The first and last number of each range that a claim, in lower case, cites."""
    if (
        "anspr" not in text
        and "ndica" not in text
        and (text.isascii() or not _OTHER_SCRIPT.search(text))
    ):
        return set()  # Spares English claims the patterns above.
    text = _LINE_END.sub("", unicodedata.normalize("NFC", text))
    lists = (match["list"] for match in _NUMBERED.finditer(text))
    spans = {(int(a), int(b or a)) for each in lists for a, b in _ITEM.findall(each)}
    if not spans and (preceding := _PRECEDING.search(text)):
        return {(last_claim if preceding["last"] else 1, last_claim)}
    return spans
