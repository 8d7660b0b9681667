"""When two records are the same patent: by an office's number, or else by their number and text."""

import hashlib
import re

from cspc_jax.patents.record import UNNUMBERED, Patent, full_text_of

_SHORTEST_BARE_NUMBER = 7  # A shorter one is a row's index.
_PUBLICATION = re.compile(r"(?P<country>[a-z]{2})[a-z]{0,2}\d{5,}(?P<kind>[a-z]\d?)?")
# Excel turns a long number into 2.0211E+11, and that into 202110000000.
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+|\d{6,}0{6}", re.IGNORECASE)
_ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())


def identity_of(patent: Patent) -> bytes:
    """Equal for the same patent, however its number is spelt."""
    name = office_number_of(patent) or " ".join(
        [number_of(patent), letters(full_text_of(patent) + patent.description)]
    )
    return hashlib.blake2b(name.encode(), digest_size=12).digest()


def number_of(patent: Patent) -> str:
    """Any number that it has, in one spelling."""
    return plain_number(patent.id)


def plain_number(id: str) -> str:
    return "" if id.startswith(UNNUMBERED) or is_rounded(id) else letters(id).lstrip("0")


def is_rounded(number: str) -> bool:
    return bool(_ROUNDED.fullmatch(number))


def office_number_of(patent: Patent) -> str:
    return number if is_office_number(number := number_of(patent)) else ""


def is_office_number(number: str) -> bool:
    """One that means the same in every file, as a docket's or a row's does not."""
    return bool(_PUBLICATION.fullmatch(number)) or (number.isdecimal() and not is_row_index(number))


def is_row_index(number: str) -> bool:
    return len(number) < (_SHORTEST_BARE_NUMBER if number.isdecimal() else 5)


def publication_of(patent: Patent) -> re.Match[str] | None:
    """With its `country` and `kind`."""
    return _PUBLICATION.fullmatch(number_of(patent))


def plain_text_of(patent: Patent) -> str:
    """What stays of its text when a spreadsheet has saved it again."""
    text = patent.title + patent.abstract or "".join(claim.text for claim in patent.claims)
    return letters(text or patent.description)[:1000]


def letters(text: str) -> str:
    if text.isascii():  # Ten times as fast.
        return text.encode().translate(None, _ASCII_SIGNS).decode().lower()
    return re.sub(r"[\W_]+", "", text.casefold())
