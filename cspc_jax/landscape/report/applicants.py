"""An applicant under all its spellings, apart from its address and its co-owners."""

import collections
import re
import unicodedata
from collections.abc import Iterable, Iterator

_LEGAL_FORMS = frozenset(
    "inc incorporated corp corporation co company ltd limited llc llp lp plc pty pte gmbh mbh ag "
    "kg kgaa aktiengesellschaft se sa sas sarl spa srl sl nv bv ab oy oyj as aps kk kabushiki "
    "kaisha kabushikikaisha ltda ulc ug pvt".split()
)
_FILLERS = frozenset("the of and de du des la le fur".split())
_INSTITUTIONS = frozenset("univ inst college hospital found academy centre center council".split())
# As the EPO shortens them.
_SHORT_FORMS = {
    long: short
    for short, longs in {
        "univ": "university universite universitat universitaet universidad universidade",
        "inst": "institute institut instituto",
        "tech": "technology technologies",
        "lab": "laboratory laboratories labs",
        "int": "international intl",
        "ind": "industry industries industrial",
        "res": "research",
        "mfg": "manufacturing",
        "dev": "development",
        "found": "foundation",
        "nat": "national",
        "gen": "general generale",
        "pharma": "pharmaceutical pharmaceuticals",
    }.items()
    for long in longs.split()
}
_COUNTRY = re.compile(r"\[[A-Z]{2}\]")
_ADDRESS = re.compile(r"\s*\((?:[^()]|\([^()]*\))*\)\s*$")


class Applicants:
    def __init__(self, cells: Iterable[str]):
        written = collections.Counter(pair for cell in cells for pair in _owners(cell))
        self._keys = {_key(name) for name, _ in written}
        names = collections.defaultdict[str, collections.Counter[str]](collections.Counter)
        spellings = collections.defaultdict[str, set[str]](set)
        for (name, whole), count in written.items():
            names[self._joined_key(name)][name] += count
            spellings[self._joined_key(name)].add(whole)
        self._names = {key: each.most_common(1)[0][0] for key, each in names.items()}
        self.spellings = {self._names[key]: sorted(each) for key, each in spellings.items()}

    def of(self, cell: str) -> set[str]:
        """Each under its commonest spelling."""
        return {self._names[self._joined_key(name)] for name, _ in _owners(cell)}

    def _joined_key(self, name: str) -> str:
        """The EPO puts UNIV first, whichever way round the university has it."""
        key = _key(name)
        turned = f"{key.removeprefix('univ ')} univ"
        return turned if name.startswith("UNIV ") and turned in self._keys else key


def _owners(cell: str) -> Iterator[tuple[str, str]]:
    """Each owner's name, and what was written for it."""
    for part in re.split(r"(?:[;|\n]|(?<=\[[A-Z]{2}\]),?)(?![^()]*\))", cell):
        whole = " ".join(part.split())
        names = _apart(_ADDRESS.sub("", _COUNTRY.sub("", whole).strip()))
        yield from ((name, whole if len(names) == 1 else name) for name in names if _key(name))


def _apart(text: str) -> list[str]:
    """After a firm's legal form, a comma leads to more of that form, a co-owner, or an address."""
    names = [""]
    for piece in text.split(","):
        words, is_whole = _words(piece), _ends_a_name(names[-1])
        if is_whole and not _LEGAL_FORMS.issuperset(words):
            names.append(piece)
        else:
            names[-1] += f",{piece}" if names[-1] else piece
    first, *others = (name.strip(" ,") for name in names)
    return [first, *(n for n in others if _ends_a_name(n) or _INSTITUTIONS & set(_words(n)))]


def _ends_a_name(text: str) -> bool:
    return len(words := _words(text)) > 1 and words[-1] in _LEGAL_FORMS


def _words(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", re.sub(r"(?<=\b\w)[./](?=\w\b)|'", "", text.casefold()))
    words = re.findall(r"\w+", "".join(x for x in letters if not unicodedata.combining(x)))
    return [_SHORT_FORMS.get(word, word) for word in words if word not in _FILLERS]


def _key(name: str) -> str:
    words = _words(name)
    while len(words) > 1 and words[-1] in _LEGAL_FORMS:
        words.pop()
    return " ".join(word for word in words if word not in ("kabushiki", "kaisha"))
