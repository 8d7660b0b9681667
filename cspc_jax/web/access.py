"""Who may see what is private: anyone on the machine can reach its ports."""

import secrets
from typing import Annotated

from fastapi import Header, HTTPException
from fastapi.responses import RedirectResponse


class Access:
    """The token in the printed address, which keeps the machine's other users out."""

    def __init__(self) -> None:
        self._token, self._once = secrets.token_urlsafe(24), set[str]()
        self.path = f"/?token={self._token}"

    def path_for_once(self) -> str:
        """For the browser's command line, which other users can read."""
        self._once.add(key := secrets.token_urlsafe(24))
        return f"/open/{key}"

    def open(self, key: str) -> RedirectResponse:
        is_valid = key in self._once
        self._once.discard(key)
        return RedirectResponse(self.path if is_valid else "/")

    def check(self, x_token: Annotated[str, Header()] = "") -> None:
        if not secrets.compare_digest(x_token.encode(), self._token.encode()):
            raise HTTPException(
                403, "Open the whole address that the command printed, with its token."
            )
