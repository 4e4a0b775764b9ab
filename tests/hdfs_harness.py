"""A proxy that stands between Silt and HDFS's name node and data node, and may meddle."""

import dataclasses
import http.client
import http.server
import threading
import urllib.parse


@dataclasses.dataclass
class Answer:
    status: int
    body: bytes = b""
    location: str = ""


@dataclasses.dataclass
class Request:
    method: str
    path: str  # as it was sent
    query: dict
    body: bytes
    port: int
    login: str | None

    @property
    def op(self):
        return self.query["op"]

    @property
    def file(self):
        return urllib.parse.unquote(self.path).removeprefix("/webhdfs/v1")

    @property
    def is_upload(self):
        return self.op == "CREATE" and "namenoderpcaddress" in self.query

    def forward(self):
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        query = urllib.parse.urlencode(self.query)
        connection.request(self.method, f"{self.path}?{query}", self.body)
        with connection.getresponse() as answer:
            result = Answer(answer.status, answer.read(), answer.getheader("Location", ""))
        connection.close()
        return result


class WebProxy:
    """`meddle` takes a Request, and gives an Answer, or None to close the connection without one.

    Redirects to the data node lead back to the proxy, as a gateway's do.
    """

    def __init__(self, hdfs, meddle=Request.forward):
        self.meddle = meddle
        self.requests = []
        proxy = self

        class Handler(http.server.BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def serve(self):
                path, query = self.path.split("?")
                query = dict(urllib.parse.parse_qsl(query))
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                port = int(query.pop("via", hdfs.port))
                login = self.headers["Authorization"]
                request = Request(self.command, path, query, body, port, login)
                proxy.requests.append(request)
                if not (answer := proxy.meddle(request)):
                    self.close_connection = True
                    return
                self.send_response_only(answer.status)
                if answer.status == 307:
                    self.send_header("Location", proxy._lead_back(answer.location))
                self.send_header("Content-Length", len(answer.body))
                self.end_headers()
                self.wfile.write(answer.body)

            do_GET = do_PUT = do_DELETE = serve

        self._server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.port = self._server.server_port

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _lead_back(self, location):
        url = urllib.parse.urlsplit(location)
        if url.hostname != "127.0.0.1":
            return location
        return f"http://127.0.0.1:{self.port}{url.path}?{url.query}&via={url.port}"
