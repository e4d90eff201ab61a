"""Only the app's own pages may talk to it, since it reads any path on this machine.

Streamlit's check ignores ports, and looks up the machine's public address when it meets a stranger.
"""

from dataclasses import dataclass

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose


@dataclass
class OwnPagesOnly:
    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        respond: ASGIApp = self.app
        if scope["type"] != "lifespan" and _is_foreign(Headers(scope=scope)):
            refusal = PlainTextResponse("Chronopath answers only its own pages.", 403)
            respond = WebSocketClose(1008) if scope["type"] == "websocket" else refusal
        await respond(scope, receive, send)


def _is_foreign(headers: Headers) -> bool:
    """Behind a proxy that changes the host, its address goes in `server.corsAllowedOrigins`."""
    host, named = headers.get("host"), st.get_option("server.corsAllowedOrigins")
    return headers.get("origin") not in (None, f"http://{host}", f"https://{host}", *named)
