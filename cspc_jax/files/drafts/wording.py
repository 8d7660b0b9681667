"""What a line of text looks like, and whether two texts are about the same thing."""

import re

from cspc_jax.patents.language import UNSPACED, spaced

UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")
# "US 10,123,456 B2", "WO 2024/123456", "EP1234567 (A1)". OCR takes the 1 of a kind for a letter.
PUBLICATION_NUMBER = re.compile(
    r"(?<![A-Za-z])(?P<country>[A-Z]{2})[ /-]?(?P<series>RE|PP|PI|MU|[DHIMS])? ?"
    r"(?P<digits>\d(?:(?:[,/-]| ?/ ?|,? (?!\d{1,4}[.-]\d\d[.-]))?[\dO](?![A-Z]{2})){5,14})(?!\d)"
    r"(?:[ -]?\(?(?P<kind>[A-CEPSTUY][\dlI]?)\b\)?)?"
)

# Said to a reader, about rights, or about the document itself. Little of it is said of a device.
_PROCEDURE = re.compile(
    r"""\b(?:
        # To a reader.
        please | kindly | dear | sincerely | faithfully | regards(?=,) | respectfully | todo | tbd
      | thanks(?!\ to) | thank\ you | (?:can|could)\ you | your\ (?:invention|idea|answer)
      | bitte | geehrte | grüßen | (?:beschreiben|nennen|erläutern|geben|schildern|fügen)\ sie
      | veuillez | \d+\ (?:words|characters|wörter) | word\ count
      | (?:return|send|submit|e-?mail|contact)\ [^@]{0,80}@(?-i:[a-z][\w-]*\.[a-z]+)
      | (?:return|send|submit)\ the\ (?:signed|completed)\ form
      | (?:complete|fill\ in|fill\ out)\ (?:all|each|every)\ sections?
        # Declarations.
      | hereby | herewith | undersigned | be\ it\ known | whom\ it\ may | by\ signing
      | (?:I|we)\ (?:\w+\ )?(?:agree|assign|certify|confirm|declare|enclose|acknowledge|understand
        |request) | (?:my|our)\ knowledge | citizens?\ of | residing\ at | intellectual\ property
      | rights?(?=,?\ (?:title|reserved)\b) | hiermit | wissens | arbnerfg | soussigné\w*
      | (?:ich|wir)\ (?:versicher|erklär|bestätig)\w+
      | (?:versicher|erklär|bestätig)\w+\ (?:ich|wir)
        # Filing.
      | attorneys? | counsel | examiner | commissioner | office\ action | patent\ office | epc
      | (?<!soil\ )amend(?:ed|ments?) | c\.?\ ?f\.?\ ?r | u\.?s\.?c | claims?\ \d+ | bescheid\w*
      | entity\ status | deposit\ account | (?:no|any|filing)\ fees? | filed\ (?:on|with)
      | priority\ (?:of|to) | applicants?\ (?:submit|request|reserve)s?
      | this\ (?:form|paper|letter|section|document|application\ (?:claims|is\ a))
    )\b
      | ^\[[x ]\] | [☐☑☒□] | _{4}  # Boxes to tick, and blanks.
      | (?<![申要])[请請](?!求) | 本人(?!確) | 承诺 | 特此 | 审查[员意] | 代理[人师] | \d\ ?字以
      | ください | 下さい | 譲渡 | 承継 | 届け出 | 相違(?:あり|ない) | 拒絶理由 | 審査官
      | 본인은 | 양도 | 승계 | 서약 | 바랍니다 | 십시오 | 주세요 | 심사관
    """,
    re.IGNORECASE | re.VERBOSE,
)
_BETWEEN_SENTENCES = re.compile(r"(?<=[a-z\d]{3}[.?!]) (?=[A-Z])|(?<=。)(?=.)|(?<=다\.) ")
_SENTENCE_END = re.compile(r"""[.。．!?？][)\]）”"']?\Z""")
_HANGS = re.compile(
    r"(?:[,;、，；-]|(?<![\w.])(?:a|an|and|or|of|for|with|the|to|in|on|by|from|having|using|und|für|mit"
    r"|zu[mr]"
    r"|eine[mnrs]?|de|des|du|et|pour|para|com))\Z",
    re.IGNORECASE,
)
_WORD = re.compile(rf"[{UNSPACED}]{{2}}|[^\W\d_]{{4,}}")
_SAY_NOTHING = frozenset("with from that this have inven paten appli claim 发明 発明 발명".split())
_STEM = 5
_ENOUGH_WORDS = 3


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-2:]))


def hangs(text: str) -> bool:
    """Whether it plainly goes on in the next line."""
    end = _HANGS.search(text[-12:])
    return bool(end and (text.isupper() or not end[0].isupper()))  # "Type A" is complete.


def is_in_capitals(text: str) -> bool:
    """But for a name such as "mRNA"."""
    return sum(map(str.isupper, text)) > 3 * sum(map(str.islower, text))


def is_unspaced(text: str) -> bool:
    """Whether it is in Chinese, Japanese or Korean, which may quote Latin letters."""
    return 5 * len(UNSPACED_LETTER.findall(text)) > sum(map(str.isalpha, text))


def width_of(text: str) -> int:
    """About how long it would be in English."""
    return len(text) + 2 * len(UNSPACED_LETTER.findall(text))


def is_prose(text: str) -> bool:
    """A line of a sentence, unlike a name, a label or what OCR makes of a drawing."""
    if is_unspaced(text):
        return ends_sentence(text) or len(UNSPACED_LETTER.findall(text)) >= 12
    words = text.split()
    small = sum(word.islower() and len(word) > 1 and word[0].isalpha() for word in words)
    return small >= (1 if ends_sentence(text) else 3) and 3 * small >= len(words)


def is_procedure(text: str) -> bool:
    """Whether half of its sentences, or more, are about people, rights or procedure."""
    sentences = _BETWEEN_SENTENCES.split(text)
    return 2 * sum(bool(_PROCEDURE.search(x)) for x in sentences) >= len(sentences)


def has_words(text: str) -> bool:
    return bool(_WORD.search(text))


def stems_of(text: str) -> set[str]:
    words = _WORD.findall(spaced(text).casefold())
    return {word.removesuffix("s")[:_STEM] for word in words} - _SAY_NOTHING


def overlap(text: str, stems: set[str]) -> float:
    """From 0 to 1. A title's words come back in the text; a firm's name or a button's do not."""
    own = stems_of(text)
    return len(own & stems) / max(len(own), _ENOUGH_WORDS)
