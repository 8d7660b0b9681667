"""What to call the labels of a model that holds no titles."""

from pathlib import Path
from typing import NamedTuple

from cspc_jax.downloads.titles import downloaded_titles
from cspc_jax.labels.scheme import Scheme
from cspc_jax.labels.titles import read_title_list

OFFICIAL, MODEL_WRITTEN = "official", "model-written"
_CAPTIONS = Path(__file__).with_name("captions.txt")
_LAST_EDITION = {"H01L": "&version=20250101"}  # The current one no longer has it.


class Caption(NamedTuple):
    title: str
    source: str | None = None  # None for a title that the model holds.
    link: str | None = None


def captions_of(scheme: Scheme) -> dict[str, Caption]:
    """The scheme's own titles; or else WIPO's, if they were downloaded; or else our captions."""
    if any(scheme.titles.values()):
        return {symbol: Caption(title) for symbol, title in scheme.titles.items()}
    downloaded = downloaded_titles("ipc")
    official = read_title_list(downloaded, with_groups=False).titles if downloaded else {}
    ours = dict(line.split("\t") for line in _CAPTIONS.read_text("utf-8").splitlines())
    captions = {}
    for symbol in scheme.titles:
        link = f"https://ipcpub.wipo.int/?notion=scheme&symbol={symbol}"
        link += _LAST_EDITION.get(symbol, "")
        if official.get(symbol):
            captions[symbol] = Caption(official[symbol], OFFICIAL, link)
        else:
            captions[symbol] = Caption(ours.get(symbol, ""), MODEL_WRITTEN, link)
    return captions
