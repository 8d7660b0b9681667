"""Which part of a patent a heading names, however it is numbered, spaced or bracketed."""

import re
import unicodedata
from typing import NamedTuple

from cspc_jax.patents.claim_wording import FOREIGN_HEADING
from cspc_jax.patents.numbering import CANCELED

# Spaces, signs, case and accents do not count, neither here nor in a heading.
_NAMES = {
    "title": r"""
        (working|proposed|short|invention|patent|english)? title (of (the)? (invention|application
        |disclosure|utility model|patent))? | name of (the)? invention | subject
        | titel (der erfindung)? | bezeichnung (der erfindung)? | titre (de l invention)?
        | título (da invenção|de la invención)? | titolo | название (изобретения)? | 発明の名称
        | 考案の名称 | (발명|고안)의 (국문|영문)? 명칭
        | (中文|英文)? (发明(创造)?|發明|实用新型|新型|专利)? 名[称稱] (中文|英文)?
    """,
    "abstract": r"""
        (draft|proposed|technical|patent|english|brief|short|(amendments? to|in) the)?
        abstract (of (the)? (technical)?
        (disclosure|invention|application) | of [a-z]{2} \d+ [a-z]? \d? | text)? | zusammenfassung
        | kurzfassung | abrégé (descriptif)? | resumen | resumo (da invenção)? | riassunto | реферат
        | (中文|英文)? (说明书|發明|新型)? 摘要 | 要約書? | 요약서? | 中文 | 英文
    """,
    "claims": rf"""
        (the|patent|amended|draft|proposed|revised|pending|current|original|example|exemplary
        |potential|possible|suggested|candidate|sample|provisional|preliminary|new|listing|list|set
        |statement|amendments?|of|to|in){{0,4}} claims (as (filed|amended|granted)
        | for [a-z]{{1,20}} | listing | of [a-z]{{2}} \d+ [a-z]? \d? | \d+)?
        ((hide|show) dependent)? | (draft|proposed)? claim (set|listing)
        | [a-z]{{0,60}} (what is claimed | (what)? (i|we|i we) (hereby)? claim | it is claimed
        | invention claimed is) ((is|are|as|and|the|herein) [a-z]{{0,90}})?
        | (發明|新型)? 申請專利範圍 | 実用新案登録請求の範囲
        | 청구항 | schutzansprüche | rivendicazioni | формула (изобретения|полезной модели)
        | {FOREIGN_HEADING.replace(" ?", "")}
    """,
    "aside": r"""
        cross references? (to [a-z]{0,40})? | (reference to)? related (us)? (patent)? applications?
        | (statement [a-z]{0,12})? (federally sponsored|government (interest|support
        |rights)) [a-z]{0,40} | priority (claim)? | claim (of|for) priority
        | incorporation by reference | copyright notice | (table of)? contents
        | (list of)? reference (signs|numerals) (list)?
        | (brief|short)? description of (the)? (several views of the)? (drawings?|figures)
        | bezugszeichen(liste)? | 附图说明 | 圖式簡單說明 | 符號(簡單)?說明 | 図面の簡単な説明
        | 符号の説明 | 도면의 간단한 설명 | 부호의 설명
    """,
    "description": r"""
        (detailed|brief|general|technical|full)? description (of [a-z]{1,50})? | specification
        | technical (field|problem|background) | (background|(brief)? summary|field|objects?)
        (of (the)? (present)? (invention|disclosure) | art | summary)? | (related|prior) art
        | beschreibung | technisches gebiet | stand der technik | domaine technique | descripción
        | descrizione | описание (изобретения)? | descrição | relatório descritivo
        | campo da invenção | (發明|新型)? (专利|專利)? [说說]明[书書] | 技[术術][领領]域
        | 背景技[术術] | 先前技術 | (发明|發明|实用新型|新型)[内內]容 | (具体)?[实實]施方式 | 明細書
        | 技術分野 | 発明の(詳細な説明|概要) | 발명의 (상세한)? (설명|내용) | 명세서 | 기술분야
        | 배경기술
    """,
    "ipc": r"""
        (proposed|suggested|main)? ipc r? (\d* | class(es|ifications?)? | codes?) | int c[l1i] \d?
        | international (patent)? (class(es|ifications?)?)? | 国際特許分類 | 국제특허분류
    """,
    "cpc": r"""
        (proposed|suggested|main)? cpc (class(es|ifications?)? | codes? | current)?
        | cooperative (patent classification)?
    """,
    # What follows an abstract or the last claim, and is neither.
    "other": r"""
        (formal|informal|selected|representative|chosen)? drawings? | figures | images \d*
        | sequence listing | appendix [a-z\d]? | reference[sd] (cited)?
        | remarks ((and)? arguments)? | (amendments? to|in) the (specification|drawings)
        | (non)? patent citations \d* | cited by \d* | family cites families
        | families citing this family | similar documents | legal events
        | priority (and related)? applications | (european|international) search report
        | references cited in the description | certificate of correction
        | rapport de recherche (préliminaire)? | zitate enthalten in der beschreibung
        | anhängende zeichnungen | zeichnungen | dessins | desenhos | (说明书|摘要)附图
        | (發明|新型)? 圖式 | (指定)?代表圖 | 選択図 | 図面 | 特許願 | フロントページの続き
        | 대표도 (도? \d+ [a-z]?)? | 도면
    """,
}
_ACCENT = re.compile("[\u0300-\u036f]")
_NUMBERING = re.compile(
    r"(?:section|part) \w{1,3} [-–—] |(?:(?:section|part|§) ?)?"
    r"(?:\d{1,2}(?:\.\d{1,2}){0,3}[.)、．:]?\s|\d{1,2}[.)、．]"
    r"|(?:[IVX]{1,4}|[A-Z])[.):]\s|[(（\[](?:\d\d?|[a-z]|[一二三四五六七八九十])[)）\]]"
    r"|[一二三四五六七八九十]{1,2}[、.．])\s*"
    r"|[A-Z]\.\d\d?[.)]?\s+|[\[【](?:書類名|document name|name of (?:the )?document)[\]】]\s*",
    re.IGNORECASE,
)
_REMARK = re.compile(r"\s?[(（][^()（）]{0,80}[)）]|\s?\d{1,4} ?/ ?\d{1,4} ?[页頁]")
_END_OF_NAME = re.compile(r"[:：】\]\t]|\s[-–—]\s|—|(?<=\A(?i:abstract))\.\s|$")
_IN_TWO_LANGUAGES = re.compile(r"\A\w+ ?/ ?(abstract|title|claims)\Z", re.IGNORECASE)
_LONGEST_NAME = 160


class Heading(NamedTuple):
    part: str
    name: str
    rest: str = ""  # Of its line.


def _unaccented(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))


_PARTS = {part: re.compile(_unaccented(names), re.VERBOSE) for part, names in _NAMES.items()}


def key_of(name: str) -> str:
    return re.sub(r"[\W_]+", "", _unaccented(_REMARK.sub("", name)).lower())


def part_named(name: str) -> str | None:
    if len(name) > _LONGEST_NAME:
        return None
    for key in (key_of(name), *map(key_of, _IN_TWO_LANGUAGES.findall(name))):
        if found := next((part for part, names in _PARTS.items() if names.fullmatch(key)), None):
            return found
    return None


def without_numbering(text: str) -> str:
    return text[numbering.end() :] if (numbering := _NUMBERING.match(text)) else text


def label_and_value(text: str) -> tuple[str, str]:
    """ "2. Title: Kite" and "【発明の名称】凧" have both. Other lines are all label."""
    text = without_numbering(text).lstrip("【[ ")
    end = _END_OF_NAME.search(text)
    assert end
    return text[: end.start()].strip(), text[end.end() :].lstrip(":： \t")


def heading_of(text: str) -> Heading | None:
    name, rest = label_and_value(text)
    part = part_named(name)
    return Heading(part, name, rest) if part and not CANCELED.match(text) else None
