"""A text that is given in several languages gives one: English, or else the first."""

import re
from collections.abc import Sequence

from cspc_jax.files.cells import is_placeholder
from cspc_jax.patents.language import ENGLISH, chance_of_english, language_of
from cspc_jax.patents.record import Patent

_TAG = re.compile(
    r"(?:(?P<bracket>[\[(])|\b(?=(?-i:EN|DE|FR): ))"
    r"(?P<language>en|de|fr|es|pt|it|nl|ru|zh|ja|ko|sv|da|no|fi|pl|cs|tr|ar|xx)"
    r"(?(bracket)[\])]):?\s*",
    re.IGNORECASE,
)
_BAR = re.compile(r"(?: \| |;;|(?<=[^\W\d]{3})\|(?=[^\W\d]{3}))(?![^()]{0,40}\))")  # Not P(a | b).
_LIKELY = 0.5
_LONGEST_TRANSLATION = 5  # Times its original, which may be Chinese.


def language_of_text(text: str) -> str:
    return language_of(Patent(abstract=text[:500]))


def tagged_versions(text: str) -> list[tuple[str, str]]:
    """Of "[DE] Lampe [EN] Lamp". Later tags are spelt like the first, so "(it)" is none."""
    if not (first := _TAG.match(text)):
        return []
    tags = [
        tag
        for tag in _TAG.finditer(text)
        if tag["bracket"] == first["bracket"]
        and tag["language"].isupper() == first["language"].isupper()
    ]
    ends = [*(tag.start() for tag in tags[1:]), len(text)]
    parts = [text[x.end() : end].strip(" \r\n;|") for x, end in zip(tags, ends, strict=True)]
    return [(tag["language"].lower(), part) for tag, part in zip(tags, parts, strict=True)]


def untagged(text: str) -> str:
    versions = tagged_versions(text)
    filled = [(language, part) for language, part in versions if not is_placeholder(part)]
    return "\n".join(_of_one_language(filled)) if versions else text


def in_one_language(text: str, is_title: bool = False, abstract: str = "") -> str:
    """Of "Lampe | Lamp". Bars also part the paragraphs of one language, which all stay."""
    parts = _BAR.split(text) if "|" in text or ";;" in text else [text]
    if is_title and " / " in text and _is_a_translation(halves := text.split(" / ")):
        parts = halves
    kept = untranslated(parts, is_title, abstract)
    return text if kept == parts else " | ".join(kept)


def untranslated(texts: Sequence[str], is_title: bool, abstract: str = "") -> list[str]:
    if len(texts) < 2:
        return list(texts)
    kept = _of_one_language([(language_of_text(text), text) for text in texts])
    if is_title:  # A few words pass for English, until they are compared.
        english = [text for text in kept if chance_of_english(text) > _LIKELY]
        kept.sort(key=lambda x: (-_share_in(abstract, x), -chance_of_english(x)))
        return english or kept[:1]
    # A formula or a drawing's name may seem to be of another language, but is too short.
    lengths = sum(map(len, kept)), max((len(x) for x in texts if x not in kept), default=0)
    return kept if _LONGEST_TRANSLATION * min(lengths) > max(lengths) else list(texts)


def _share_in(abstract: str, title: str) -> float:
    """Of the title's words."""
    words = title.lower().split()
    return sum(word in abstract.lower() for word in words) / (len(words) or 1)


def _is_a_translation(parts: Sequence[str]) -> bool:
    """A slash is common within one title, so both languages must be plain."""
    foreign = [x for x in parts if re.search("[ß-ÿ]", x.lower()) or language_of_text(x) != ENGLISH]
    return bool(foreign) and any(chance_of_english(x) > _LIKELY for x in parts if x not in foreign)


def _of_one_language(versions: Sequence[tuple[str, str]]) -> list[str]:
    languages = [language for language, text in versions if text]
    wanted = ENGLISH if ENGLISH in languages else next(iter(languages), "")
    return [text for language, text in versions if text and language == wanted]
