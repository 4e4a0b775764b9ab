"""Private servers on loopback that hold warehouses, for the tests and the benchmarks."""

from typing import Protocol


class StoreServer(Protocol):
    """Each is also a context manager, which starts the server and leaves nothing behind."""

    host: str
    port: int  # where Silt sends its requests

    def warehouse(self, name: str, port: int | None = None) -> tuple[str, dict[str, str]]:
        """A location and its catalog options. With a `port`, requests go there instead."""
