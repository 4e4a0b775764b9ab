"""An HTTP server on loopback whose answers come from one method."""

import contextlib
import http.server
import socket
import threading
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import parse_qsl, unquote


@dataclass
class Request:
    method: str
    target: str  # as it was sent
    headers: dict[str, str]  # with names in lower case
    body: bytes

    @property
    def path(self) -> str:
        return unquote(self.target.partition("?")[0])

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(self.target.partition("?")[2], keep_blank_values=True))


@dataclass
class Response:
    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


class LoopbackServer:
    host = "127.0.0.1"
    port = 0

    def answer(self, request: Request) -> Response | None:
        """None closes the connection without a word."""
        raise NotImplementedError

    def __enter__(self) -> Self:
        owner = self

        class Handler(http.server.BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def handle(self) -> None:
                with contextlib.suppress(ConnectionError):
                    super().handle()

            def serve(self) -> None:
                headers = {name.lower(): value for name, value in self.headers.items()}
                size = int(headers.get("content-length", 0))
                request = Request(self.command, self.path, headers, self.rfile.read(size))
                if len(request.body) < size or not (response := owner.answer(request)):
                    self.close_connection = True
                    return
                self.send_response_only(response.status)
                for name, value in response.headers.items():
                    self.send_header(name, value)
                self.send_header("content-length", str(len(response.body)))
                self.end_headers()
                if self.command != "HEAD":
                    self.wfile.write(response.body)

            do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = serve

        class Server(http.server.ThreadingHTTPServer):
            request_queue_size = socket.SOMAXCONN

        self._server = Server((self.host, 0), Handler)
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()
