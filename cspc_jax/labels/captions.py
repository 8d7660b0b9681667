"""What to call each symbol, and where the official scheme has it."""

import functools
from pathlib import Path
from typing import NamedTuple

from cspc_jax.downloads.titles import downloaded_titles
from cspc_jax.labels.group_tree import GroupTree
from cspc_jax.labels.scheme import Scheme
from cspc_jax.labels.titles import TitleIndex, read_title_list

OFFICIAL, MODEL_WRITTEN = "official", "model-written"
_CAPTIONS = Path(__file__).with_name("captions.txt")
_LAST_EDITION = {"H01L": "&version=20250101"}  # The current one no longer has it.


class Caption(NamedTuple):
    title: str
    source: str | None = None  # None for a title that the model holds, and for no title.
    link: str | None = None


class Captions:
    """The model's own titles; or else the downloaded ones; or else, down to subclasses, ours."""

    def __init__(self, scheme: Scheme, tree: GroupTree | None, scheme_name: str):
        self._titles, self._tree, self._scheme_name = scheme.titles, tree, scheme_name
        self._has_titles = any(scheme.titles.values())

    def __getitem__(self, symbol: str) -> Caption:
        link, is_group = link_to(symbol, self._scheme_name), len(symbol) > 4
        if self._has_titles and not is_group:
            return Caption(self._titles[symbol])
        if self._tree and (node := self._tree.find(symbol)) is not None and self._tree.titles[node]:
            return Caption(self._tree.titles[node], None, link)
        if title := self._official_groups(symbol) if is_group else self._official.get(symbol):
            return Caption(title, OFFICIAL, link)
        if is_group:
            return Caption("", None, link)
        return Caption(_our_captions().get(symbol, ""), MODEL_WRITTEN, link)

    @functools.cached_property
    def _official(self) -> dict[str, str]:
        """The CPC's subclasses follow the IPC's, whose list is the quicker to read."""
        path = downloaded_titles("ipc")
        return read_title_list(path, with_groups=False).titles if path else {}

    @functools.cached_property
    def _official_groups(self) -> TitleIndex:
        return TitleIndex(downloaded_titles(self._scheme_name))


def link_to(symbol: str, scheme_name: str) -> str:
    if scheme_name == "cpc":
        browser = "https://worldwide.espacenet.com/patent/cpc-browser"
        return f"{browser}#!/CPC={symbol.replace(' ', '')}"
    group, _, subgroup = symbol[5:].partition("/")
    spelled = f"{symbol[:4]}{group:0>4}{subgroup:0<6}" if group else symbol
    edition = _LAST_EDITION.get(symbol[:4], "")
    return f"https://ipcpub.wipo.int/?notion=scheme&symbol={spelled}{edition}"


@functools.cache
def _our_captions() -> dict[str, str]:
    return dict(line.split("\t") for line in _CAPTIONS.read_text("utf-8").splitlines())
