"""Keeps other users of this computer, and other sites in the browser, away from the server."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.routing import Mount, Router
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """Lets a request through if it names this server, comes from its page and has the token.

    The token leads the path. A cookie would also be sent to every other port of this computer.

    Attributes:
        home: The page's path.
        invitation: A path that leads there once. It is for a browser's command line, which other
            users of the computer can read.
    """

    def __init__(self, app: ASGIApp, port: int) -> None:
        ending = "" if port == 80 else f":{port}"
        self._hosts = {f"127.0.0.1{ending}", f"localhost{ending}"}
        self.home = f"/{secrets.token_urlsafe(16)}/"
        self.invitation = f"/{secrets.token_urlsafe(16)}/"
        self._app = Router([Mount(self.home, app)])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await self._answerer(scope)(scope, receive, send_with_headers)

    def _answerer(self, scope: Scope) -> ASGIApp:
        headers, path = Headers(scope=scope), scope["path"]
        host = headers.get("host")
        if host not in self._hosts:
            return PlainTextResponse("keepsight answers only at its address on 127.0.0.1.", 403)
        if headers.get("origin") not in (None, f"http://{host}"):
            return PlainTextResponse("keepsight answers only its own page.", 403)
        if _leads(self.home, f"{path}/"):
            return self._app
        if self.invitation and _leads(self.invitation, path):
            self.invitation = ""
            return RedirectResponse(self.home)
        return PlainTextResponse(
            "Use the whole address that “keepsight open” printed. It is new at each start.", 403
        )


def _leads(secret: str, path: str) -> bool:
    return secrets.compare_digest(path[: len(secret)].encode(), secret.encode())
