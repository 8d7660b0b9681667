"""The official title lists: fetched once, then found by training without being named."""

from pathlib import Path

import httpx

from cspc_jax.downloads.transfer import fetch_zip
from cspc_jax.errors import CspcError
from cspc_jax.storage import cache_home, exclusive

NEWEST_IPC_YEAR = 2026
CPC_URL = "https://www.cooperativepatentclassification.org/sites/default/files/cpc/bulk/CPCTitleList202608.zip"


def ipc_url(year: int) -> str:
    return (
        f"https://www.wipo.int/ipc/itos4ipc/ITSupport_and_download_area/{year}0101"
        f"/IPC_scheme_title_list/EN_ipc_title_list_{year}0101.zip"
    )


def download_titles(client: httpx.Client, kind: str, url: str) -> Path:
    """`kind` is "ipc" or "cpc"."""
    target = cache_home() / "titles" / kind / f"{Path(httpx.URL(url).path).stem}.zip"
    with exclusive(target.parent):
        try:
            if not target.exists():
                fetch_zip(client, url, target)
        except CspcError as error:
            raise CspcError(f"{error}. Try again, or give its address with --{kind}-url.") from None
        target.touch()
    return target


def downloaded_titles(kind: str) -> Path | None:
    """The list that was last asked for."""
    lists = (cache_home() / "titles" / kind).glob("*.zip")
    return max(lists, key=lambda path: path.stat().st_mtime, default=None)
