"""USPTO application and grant XML v4.x: one document, or a week of them in a row."""

import html.entities
import re
from collections.abc import Iterator
from typing import TypeAlias

from lxml import etree

from cspc_jax.errors import CspcError
from cspc_jax.files.entries import SEQUENCE_LISTING, Entry, ReadOptions, oversized
from cspc_jax.files.streams import Stream, split_stream
from cspc_jax.patents.claims import PrintedClaim
from cspc_jax.patents.record import Patent

Element: TypeAlias = etree._Element

_DECLARATION = b"<?xml "
_ONLY_V4 = "only v4.x, from 2005 on, is read"
_NOT_READ = {
    b"sequence-cwu": SEQUENCE_LISTING,
    b"patent-application-publication": "USPTO application XML of 2001 to 2004 "
    f"(patent-application-publication): {_ONLY_V4}",
    b"PATDOC": f"USPTO grant XML of 2001 to 2004 (PATDOC): {_ONLY_V4}",
}
_ROOT = re.compile(rb"<(us-patent-application|us-patent-grant|%b)[\s>/]" % b"|".join(_NOT_READ))
_NUMBER = re.compile(rb"<doc-number>\s*(\w{1,20})")
_NAMED_ENTITY = re.compile(rb"&(?!amp;|lt;|gt;|quot;)([A-Za-z]\w{1,30};)")
_LEGACY_ENCODING = re.compile(rb"""[^>]{0,40}encoding=["'](?!utf)[^>]{0,60}>""", re.IGNORECASE)
_BLOCK_TAG = re.compile(rb"<(?=/?(?:claim-text|p|br|li|heading|entry|maths|chemistry)[\s>/])")
_CODE_PARTS = ("section", "class", "subclass", "main-group", "subgroup")
_UNREAD = b"us-references-cited references-cited drawings us-parties us-related-documents".split()


def read_xml(stream: Stream, options: ReadOptions) -> Iterator[Entry]:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, collect_ids=False)
    pieces = split_stream(stream.utf8_chunks(), _DECLARATION)
    for ordinal, document in enumerate((p for p in pieces if not _is_blank(p)), start=1):
        place = f"{stream.name}, document {ordinal}"
        if document is None:
            yield oversized(place)
            continue
        try:
            yield Entry(place, _patent(_parse(document, parser, options), options))
        except CspcError as error:
            number = _NUMBER.search(document)
            yield Entry(place, reason=str(error), id=number[1].decode() if number else "")


def _is_blank(piece: bytes | None) -> bool:
    return piece is not None and len(piece) < 1000 and not piece.strip()


def _parse(document: bytes, parser: etree.XMLParser, options: ReadOptions) -> Element:
    root = _ROOT.search(document)
    if not root:
        raise CspcError("not a USPTO application or grant")
    if root[1] in _NOT_READ:
        raise CspcError(_NOT_READ[root[1]])
    # The DOCTYPE is left behind, so no entity is ever declared, fetched or expanded.
    body = document[root.start() :]
    for tag in _UNREAD if options.descriptions else (b"description", *_UNREAD):
        body = _without(body, tag)
    body = _NAMED_ENTITY.sub(_as_characters, body)
    body = _BLOCK_TAG.sub(b" <", body)  # Keeps the words of neighbouring blocks apart.
    if declaration := _LEGACY_ENCODING.match(document):
        body = _DECLARATION + declaration[0] + body
    try:
        tree = etree.fromstring(body, parser)
    except etree.XMLSyntaxError as error:
        raise CspcError(f"broken XML: {str(error.msg).partition(', line')[0].strip()}") from None
    if b"<?delete-start" in body:
        _drop_deleted_words(tree)
    return tree


def _without(body: bytes, tag: bytes) -> bytes:
    """Most of a document's bytes are in parts that we don't read, and so needn't parse."""
    start = body.find(b"<" + tag)
    if start < 0 or body[start + len(tag) + 1 : start + len(tag) + 2] not in (b" ", b">"):
        return body
    end = body.find(b"</" + tag + b">", start)
    return body if end < 0 else body[:start] + body[end + len(tag) + 3 :]


def _as_characters(entity: re.Match[bytes]) -> bytes:
    characters = html.entities.html5.get(entity[1].decode(), "")
    return b"".join(b"&#%d;" % ord(character) for character in characters) or entity[0]


def _drop_deleted_words(element: Element, deleting: bool = False) -> bool:
    """Reissues keep deleted words between two instructions, which may span elements."""
    if deleting:
        element.text = ""
    for child in element:
        if isinstance(child, etree._ProcessingInstruction):
            deleting = {"delete-start": True, "delete-end": False}.get(child.target, deleting)
        else:
            if deleting:
                etree.strip_attributes(child, "idref")
            deleting = _drop_deleted_words(child, deleting)
        if deleting:
            child.tail = ""
    return deleting


def _patent(root: Element, options: ReadOptions) -> Patent:
    data = next(
        root.iterchildren("us-bibliographic-data-application", "us-bibliographic-data-grant"), None
    )
    if data is None:
        raise CspcError("no bibliographic data")
    number = _children(data.find("publication-reference/document-id"))
    if not number.get("doc-number"):
        raise CspcError("no publication number")
    return Patent(
        id="".join(number.get(part, "") for part in ("country", "doc-number", "kind")),
        date=number.get("date", ""),
        title=_text(data.find("invention-title")),
        abstract=_text(root.find("abstract")),
        description=_text(root.find("description")) if options.descriptions else "",
        claims=_claims(root.findall("claims/claim")),
        ipc=_codes(data.findall("classifications-ipcr/classification-ipcr")) + _codes_of_2005(data),
        cpc=_codes(data.findall("classifications-cpc/*/classification-cpc")),
    )


def _children(element: Element | None) -> dict[str, str]:
    return {} if element is None else {c.tag: (c.text or "").strip() for c in element}


def _text(element: Element | None) -> str:
    if element is None:
        return ""
    return etree.tostring(element, method="text", encoding=str, with_tail=False)


def _claims(elements: list[Element]) -> list[PrintedClaim]:
    numbers = [_leading_number(claim.get("num", "")) for claim in elements]
    number_of = {claim.get("id"): n for claim, n in zip(elements, numbers, strict=True)}
    claims = []
    for claim, number in zip(elements, numbers, strict=True):
        targets = " ".join([tag.get("idref", "") for tag in claim.iter("claim-ref")]).split()
        claims.append(PrintedClaim(_text(claim), number, [number_of.get(t) or 0 for t in targets]))
    return claims


def _leading_number(text: str) -> int | None:
    digits = text.partition("-")[0]
    return int(digits) if digits.isdecimal() and len(digits) < 9 else None


def _codes(elements: list[Element]) -> list[str]:
    codes = sorted(map(_children, elements), key=lambda code: code.get("symbol-position") != "F")
    return ["{}{}{} {}/{}".format(*(code.get(p, "") for p in _CODE_PARTS)) for code in codes]


def _codes_of_2005(data: Element) -> list[str]:
    return [
        code.text or ""
        for kind in ("main", "further")
        for code in data.iterfind(f"classification-ipc/{kind}-classification")
    ]
