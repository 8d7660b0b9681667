"""When an answer is too unsure to use, and why."""

import re

from cspc_jax.patents.language import is_foreign
from cspc_jax.patents.record import Patent, full_text_of

LOWEST_USABLE_SCORE = 0.25

_WORD = re.compile(r"[^\W\d_]{3,}")
# "US 10,123,456 B2", "PCT/EP2020/012345", "U.S. Patent No. 5,000,001".
_NUMBER = re.compile(r"\d[\d ,./-]{4,}\d")
_NUMBER_WORDS = frozenset("app application grant num number pat patent pct pub publication".split())


def doubt_about(patent: Patent, best_score: float) -> str | None:
    text = full_text_of(patent)
    words = set(_WORD.findall(text.lower()))
    if _NUMBER.search(text) and words <= _NUMBER_WORDS:
        return "this looks like a number, and patents are not looked up; give the text"
    if not words:
        return "the text has no words to go by"
    if is_foreign(patent.abstract or text):
        return "the text does not seem to be English"
    if best_score < LOWEST_USABLE_SCORE:
        advice = "" if patent.abstract else "; an abstract would help"
        return f"no subclass scores {LOWEST_USABLE_SCORE:.0%}{advice}"
    return None
