"""The viewer's web server."""

import contextlib
import ipaddress
import socket
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from ...errors import TerrainError
from ...export.formats.manifest import LEVEL_MANIFEST, MANIFEST
from .level_site import LevelSite
from .site import Site

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def serve(folder: Path, host: str = "127.0.0.1", port: int = 8000) -> None:
    """Show the export in `folder` until Ctrl+C. Port 0 picks a free one."""
    with listening(folder, host, port) as server, contextlib.suppress(KeyboardInterrupt):
        address, port = server.address, server.server_address[1]
        shown = "localhost" if address.is_unspecified else f"[{host}]" if ":" in host else host
        print(f"Viewing {folder} at http://{shown}:{port}/ (Ctrl+C stops)", flush=True)
        if not address.is_loopback:
            print(f"Anyone on this network can read the export, at this computer's address and port {port}", flush=True)
        server.serve_forever()


def listening(folder: Path, host: str, port: int) -> "_Server":
    """A server for a whole export, which has its port and has yet to be run."""
    site = (
        LevelSite(folder) if (folder / LEVEL_MANIFEST).exists() and not (folder / MANIFEST).exists() else Site(folder)
    )
    site.verify()
    try:
        return _Server(site, host, port)
    except (OSError, OverflowError, TypeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise TerrainError(f"cannot listen on {host} port {port}: {cause}; choose another --host or --port") from None


class _Server(ThreadingHTTPServer):
    # A browser opens several connections at once.
    request_queue_size = 32

    def __init__(self, site: Site | LevelSite, host: str, port: int) -> None:
        self.site, self.host = site, host
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), _Handler)
        self.address = ipaddress.ip_address(str(self.server_address[0]))

    def answers_to(self, name: str | None) -> bool:
        """On loopback, not to other names: a web page could point its own at this computer and read the export."""
        local_names = "localhost", "127.0.0.1", "::1", self.host.lower()
        return name in local_names or not self.address.is_loopback


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        try:
            if not self.server.answers_to(urlsplit(f"//{self.headers['Host']}").hostname):
                return self.send_error(HTTPStatus.FORBIDDEN)
            url = urlsplit(self.path)
            query = dict(parse_qsl(url.query))
            kind, content = self.server.site.get(unquote(url.path), "decoded" in query, query.get("edition"))
        except (OSError, ValueError):
            return self.send_error(HTTPStatus.NOT_FOUND)
        except TerrainError as error:
            return self._send(HTTPStatus.CONFLICT, "text/plain; charset=utf-8", str(error).encode(errors="replace"))
        self._send(HTTPStatus.OK, kind, content)

    def _send(self, status: HTTPStatus, kind: str, content: bytes) -> None:
        self.send_response(status)
        for name, value in (_HEADERS | {"Content-Type": kind, "Content-Length": str(len(content))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_: object) -> None:
        """The page itself says what failed."""
