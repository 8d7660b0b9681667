"""Whether a text is plainly not English, which is all that the encoders read."""

import functools
import re
from typing import Any

_ENGLISH = re.compile(r"\b(?:the|and|with|wherein|of|method|system|for|apparatus|device)\b", re.I)


def is_foreign(text: str) -> bool:
    text = text[:500]
    # Identifiers are wrong too often on a few technical words to be asked about them.
    if _ENGLISH.search(text) or (text.isascii() and len(text.split()) < 5):
        return False
    language, confidence = _identifier().classify(text.lower())
    return language != "en" and confidence > 0.99


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
