"""Whether a text is plainly not English, which is all that the encoders read."""

import functools
import re
from typing import Any

_ENGLISH = re.compile(r"\b(?:the|and|with|wherein|of|method|for|apparatus|device|having)\b", re.I)
_WORDS_PER_ENGLISH_ONE = 20  # A foreign text may quote a few.
_LAST_LATIN_OR_GREEK = "\u03ff"


def is_foreign(text: str) -> bool:
    text = text[:500]
    if not text.isascii():
        letters = [character for character in text if character.isalpha()]
        if 3 * sum(letter > _LAST_LATIN_OR_GREEK for letter in letters) > len(letters):
            return True
    words = len(text.split())
    # Identifiers are wrong too often on a few technical words to be asked about them.
    if len(_ENGLISH.findall(text)) * _WORDS_PER_ENGLISH_ONE >= words or (
        text.isascii() and words < 5
    ):
        return False
    return dict(_identifier().rank(text.lower()))["en"] < 1e-4


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
