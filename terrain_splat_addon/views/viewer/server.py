"""The viewer's web server."""

import contextlib
import ipaddress
import socket
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from ...errors import TerrainError
from ...export.formats.manifest import LEVEL_MANIFEST, MANIFEST, read_manifest
from .addresses import network_addresses
from .level_site import LevelSite
from .site import ChangedError, Site, missing, own_file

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
            hosts = network_addresses() if address.is_unspecified and address.version == 4 else []
            places = " or ".join(f"http://{each}:{port}/" for each in hosts) or f"this computer's port {port}"
            print(f"Anyone on this network can read the export, at {places}", flush=True)
        server.serve_forever()


def listening(folder: Path, host: str, port: int) -> "_Server":
    """Return a server for a whole export, which has its port and has yet to be run."""
    if not (site := _site_in(folder)):
        raise _no_export_in(folder)
    site.verify()
    try:
        return _Server(site, host, port)
    except (OSError, OverflowError, TypeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise TerrainError(f"cannot listen on {host} port {port}: {cause}; choose another --host or --port") from None


def _site_in(folder: Path) -> Site | LevelSite | None:
    if (folder / MANIFEST).exists():
        return Site(folder)
    return LevelSite(folder) if (folder / LEVEL_MANIFEST).exists() else None


def _no_export_in(folder: Path) -> TerrainError:
    inner = sorted(folder.glob(f"*/{MANIFEST}"))
    if any("borders" in read_manifest(path) for path in inner):
        return missing(str(folder / LEVEL_MANIFEST))
    if inner:
        return TerrainError(f"{folder}: holds no {MANIFEST}; view one of {', '.join(str(at.parent) for at in inner)}")
    return TerrainError(f"{folder}: holds no {MANIFEST}; give the folder that an export wrote, or export again")


class _Server(ThreadingHTTPServer):
    # A browser opens several connections at once.
    request_queue_size = 32

    def __init__(self, site: Site | LevelSite, host: str, port: int) -> None:
        self.site = site
        self.host = host
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), _Handler)
        self.address = ipaddress.ip_address(str(self.server_address[0]))

    def get(self, address: str, query: dict[str, str]) -> tuple[str, bytes]:
        """A terrain's folder may come to hold a level, or the other way round."""
        if own := own_file(address):
            return own
        self.site = _site_in(self.site.folder) or self.site
        return self.site.get(address, "decoded" in query, query.get("edition"))

    def answers_to(self, name: str | None) -> bool:
        """Tell whether a host name is ours. On loopback no other is, since a web page could point its own here."""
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
            kind, content = self.server.get(unquote(url.path), dict(parse_qsl(url.query)))
        except (OSError, ValueError):
            return self.send_error(HTTPStatus.NOT_FOUND)
        except TerrainError as error:
            status = HTTPStatus.GONE if isinstance(error, ChangedError) else HTTPStatus.CONFLICT
            return self._send(status, "text/plain; charset=utf-8", str(error).encode(errors="replace"))
        self._send(HTTPStatus.OK, kind, content)

    def _send(self, status: HTTPStatus, kind: str, content: bytes) -> None:
        self.send_response(status)
        for name, value in (_HEADERS | {"Content-Type": kind, "Content-Length": str(len(content))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_: object) -> None:
        """The page itself says what failed."""
