"""An HTTP proxy on loopback, for tests that watch or spoil a store's answers."""

import contextlib
import http.client

from tools.stores.loopback import LoopbackServer, Response
from tools.stores.oss import document, elements


def refusal(status, code, **details):
    return document("Error", elements(Code=code, **details), status)


class Meddler(LoopbackServer):
    """`rule(request, forward)` gives the answer, or None to close the connection instead."""

    def __init__(self, server, rule=None):
        self.server = server
        self.rule = rule
        self.requests = []

    def answer(self, request):
        self.requests.append(request)
        return self.rule(request, self.forward) if self.rule else self.forward(request)

    def forward(self, request):
        connection = http.client.HTTPConnection(self.server.host, self.server.port)
        with contextlib.closing(connection):
            connection.request(request.method, request.target, request.body, request.headers)
            response = connection.getresponse()
            own = ("content-length", "transfer-encoding", "connection")
            headers = {k.lower(): v for k, v in response.getheaders() if k.lower() not in own}
            return Response(response.status, response.read(), headers)


class Mock(LoopbackServer):
    """Answers by a function alone."""

    def __init__(self, rule):
        self.rule = rule
        self.requests = []

    @property
    def url(self):
        return f"http://{self.host}:{self.port}"

    def answer(self, request):
        self.requests.append(request)
        return self.rule(request)
