"""What offices print around a title, an abstract or claims, in a document and in a cell alike."""

import re

from cspc_jax.files.languages import in_one_language, untagged

_NAME = (
    r"(?:abstract(?: of the \w+)?|zusammenfassung|abrégé|resum(?:o|en)|реферат|摘 ?要|要約書?"
    r"|요 ?약|title|発明の名称|考案の名称|发明名称|발명의 명칭|特許請求の範囲)"
)
_LABELS = re.compile(
    rf"(?:[(（\[](?:5[47]|５[４７]|修正有)[)）\]]\s*(?:{_NAME} (?!:))?|[【\[]{_NAME}[】\]]\s*"
    rf"|{_NAME} ?[:：\n]\s*|(?-i:ABSTRACT (?=[A-Z].{{0,300}}[a-z]{{4}})))+",
    re.IGNORECASE,
)
_FIGURE = r"(?:\b(?:fig(?:ur[ea]?)?s?|abb|фиг|도)|[図图圖])\W{0,3}\d{1,3}[a-z]?"
_WORDS = r"[\w'’ ]{0,40}"
# After the last sentence, an office names the drawing to print with it, or its own rights.
_CLOSING = re.compile(
    rf"(?:(?<=[.。．])\s*(?:(?:{_WORDS}[:：(（\[-] ?)?{_FIGURE}\W{{0,3}}|{_WORDS}{_FIGURE}[)）\]]?"
    r"|(?:(?:selected|chosen) drawing|copyright\W+(?:c\)|kipo)|\(c\) ?\d{4}|<image>).*)"
    r"|\s*[【\[](?:選択図|代表図|대표도|색인어|(?:selected|chosen) drawing).*)\Z",
    re.IGNORECASE | re.DOTALL,
)
_NEW_SENTENCE = re.compile(r"[A-ZÀ-ÞА-Я](?:[a-zß-ÿа-я'’]| [a-z\d])|本[发發発实考]|본 |【")
_LONGEST_CLOSING = 120


def without_label(text: str) -> str:
    """Such as "(57)【要約】", before or after a language's tag. Of tagged versions, one stays."""
    return _after_labels(untagged(_after_labels(text)))


def _after_labels(text: str) -> str:
    labels = _LABELS.match(text)
    return text[labels.end() :] if labels else text


def bare_title(title: str, abstract: str) -> str:
    return in_one_language(without_label(title), is_title=True, abstract=abstract)


def bare_abstract(abstract: str, title: str) -> str:
    """Without its label, translations, the title that its sheet repeats, and its drawing."""
    abstract = in_one_language(without_label(abstract))
    return without_closing(_without_title(abstract, title.rstrip(".")))


def without_closing(text: str) -> str:
    if text.endswith(".") and text[-3:-1].isalpha():  # Spares most abstracts the search.
        return text
    end = len(text)
    while closing := _CLOSING.search(text, max(end - _LONGEST_CLOSING, 1), end):
        end = closing.start()
    return text[:end]


def _without_title(abstract: str, title: str) -> str:
    """A first sentence may begin with the title's words too, or be no more than them."""
    text = abstract.lstrip('"“')
    repeat, rest = text[: len(title)], text[len(title) :]
    if not title or repeat.lower() != title.lower() or (rest[:1].isalnum() and rest[0].isascii()):
        return abstract
    rest = rest.lstrip('"”.:-– \n' if repeat.isupper() else '"” \n')
    return rest if _NEW_SENTENCE.match(rest) else abstract
