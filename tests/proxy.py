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
