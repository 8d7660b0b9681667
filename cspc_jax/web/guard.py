"""What every request and reply passes through: a size limit, and the browser's protections."""

from fastapi import HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_PROTECTIONS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """With `own_pages_only`, a page on another port of this machine is another site too."""

    def __init__(self, app: ASGIApp, most_bytes: int, own_pages_only: bool):
        self.app, self.most_bytes, self.own_pages_only = app, most_bytes, own_pages_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def limited() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > self.most_bytes:
                raise HTTPException(
                    413,
                    f"The request is larger than {self.most_bytes:,} bytes. "
                    "Split it, or use the command cspc predict.",
                )
            return message

        async def protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_PROTECTIONS)
            await send(message)

        app = self.app
        if scope.get("method") == "POST" and self._is_foreign(Headers(scope=scope)):
            app = JSONResponse({"detail": "Other sites' pages may not use this service."}, 403)
        await app(scope, limited, protected)

    def _is_foreign(self, headers: Headers) -> bool:
        own = f"http://{headers.get('Host')}"
        is_elsewhere = self.own_pages_only and headers.get("Origin", own) != own
        return is_elsewhere or headers.get("Sec-Fetch-Site") == "cross-site"
