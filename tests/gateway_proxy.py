"""A reverse proxy in front of a SQL Gateway, which records requests and can spoil them."""

import http.client
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PREFIX = "/flink/sql"
DROP = object()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def forward(self):
        proxy, path = self.server, self.path.removeprefix(PREFIX)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        proxy.requests.append((self.command, path, body.decode()))
        if not self.path.startswith(PREFIX):
            answer = 200, b"<html>Welcome</html>"
        elif any(self.headers.get(name) != value for name, value in proxy.required.items()):
            answer = 401, str(self.headers).encode()
        else:
            answer = proxy.alter(path, proxy.ask(self.command, path, body))
        if answer is DROP:
            self.close_connection = True
            return
        self.send_response(answer[0])
        self.send_header("Content-Length", str(len(answer[1])))
        self.end_headers()
        self.wfile.write(answer[1])

    do_GET = do_POST = do_DELETE = forward

    def log_message(self, *_):
        pass


class GatewayProxy(ThreadingHTTPServer):
    """`alter` gets the gateway's status and body, and gives others, or DROP."""

    def __init__(self, gateway, certificate=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.target = gateway.url.removeprefix("http://")
        self.requests, self.required = [], {}
        self.alter = lambda path, answer: answer
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, certificate.with_suffix(".key"))
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}{PREFIX}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def ask(self, method, path, body=b""):
        connection = http.client.HTTPConnection(self.target)
        try:
            connection.request(method, path, body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()

    def paths(self, ending):
        return [path for _, path, _ in self.requests if path.endswith(ending)]

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
