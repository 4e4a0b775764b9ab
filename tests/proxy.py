"""A TCP proxy on loopback, for tests that cut, freeze or redirect connections."""

import contextlib
import socket
import threading


class Proxy:
    def __init__(self, server):
        self.server = server  # where new connections go
        self.is_frozen = False  # new connections are accepted, and then nothing passes
        self.is_down = False  # new connections are closed at once
        self.accepted = 0
        self._sockets, self._frozen = [], set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self.cut()
        for each in [self._listener, *self._sockets]:
            each.close()

    def url(self, database):
        return self.server.url(database).replace(f":{self.server.port}/", f":{self.port}/")

    def cut(self):
        for each in list(self._sockets):
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def freeze(self, server_ports=None):
        """Open connections, or those that the server sees from these ports, stay open and mute."""
        for each in list(self._sockets):
            if server_ports is None or each.getsockname()[1] in server_ports:
                self._frozen.add(each)

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                self._sockets.append(client)
                self.accepted += 1
                if self.is_down:
                    client.shutdown(socket.SHUT_RDWR)
                elif not self.is_frozen:
                    self._connect(client)

    def _connect(self, client):
        try:
            server = socket.create_connection((self.server.host, self.server.port))
        except OSError:
            client.shutdown(socket.SHUT_RDWR)
            return
        self._sockets.append(server)
        for ends in ((client, server), (server, client)):
            ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._pass, args=ends, daemon=True).start()

    def _pass(self, sender, receiver):
        with contextlib.suppress(OSError):
            while (data := sender.recv(1 << 16)) and self._frozen.isdisjoint((sender, receiver)):
                receiver.sendall(data)
        if self._frozen.isdisjoint((sender, receiver)):
            with contextlib.suppress(OSError):
                receiver.shutdown(socket.SHUT_RDWR)


class CuttingProxy(Proxy):
    """Cuts or freezes a connection at a chosen byte of what the server sends."""

    BINLOG_DUMP, EXECUTE, ROWS_EVENTS = 0x12, b"\x17", (30, 31, 32)

    def __init__(self, server):
        super().__init__(server)
        self.freezes = False
        self.sprung = 0
        self._event_offset = self._bytes_left = self._request = None
        self._lock = threading.Lock()
        self._last_request = {}  # by the client's socket

    def spoil_event(self, offset):
        """At this byte of the next rows event's packet, which needs a connection without TLS."""
        self._event_offset = offset

    def spoil_after(self, count, request=b""):
        """After so many more bytes of the answers to requests that contain these bytes."""
        self._request, self._bytes_left = request, count

    def _pass(self, sender, receiver):
        with contextlib.suppress(OSError):
            if sender.getsockname()[1] == self.port:
                while data := sender.recv(1 << 16):
                    if data[4:5] != self.EXECUTE:  # whose rows answer the prepared statement
                        self._last_request[sender] = data
                    receiver.sendall(data)
            elif self._answer(sender, receiver) and self.freezes:
                return
        for each in (sender, receiver):
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def _answer(self, server, client):
        """Says whether it ends because the connection is spoilt."""
        with server.makefile("rb") as stream:
            while data := stream.peek():
                request = self._last_request.get(client, b"")
                is_plain = int.from_bytes(request[:4], "little") + 4 == len(request)
                is_event = is_plain and request[4] == self.BINLOG_DUMP
                data = stream.read(4 if is_event else len(data))
                data += stream.read(int.from_bytes(data[:3], "little")) if is_event else b""
                end = self._find_end(data, request, is_event)
                client.sendall(data[:end])
                if end is not None:
                    return True
        return False

    def _find_end(self, data, request, is_event):
        with self._lock:
            end = None
            if self._event_offset is not None:
                if is_event and len(data) > 9 and data[9] in self.ROWS_EVENTS:
                    end = self._event_offset % len(data)
            elif self._bytes_left is not None and self._request in request:
                end = self._bytes_left if self._bytes_left < len(data) else None
                self._bytes_left -= len(data)
            if end is not None:
                self._event_offset = self._bytes_left = None
                self.sprung += 1
            return end
