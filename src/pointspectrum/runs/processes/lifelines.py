"""How the processes of one job learn that one of them is gone.

Under NCCL, or when a whole host vanishes, a collective just goes on waiting. So every follower keeps an idle TCP
connection to rank zero, which a thread watches at each end. The operating system closes it when a process dies, and
probes it when it is silent. Unlike a heartbeat from Python, that needs nothing from a process that is merely busy.
"""

import os
import socket
import threading
from contextlib import suppress
from typing import BinaryIO, Self

from pointspectrum.runs.console import complain

# A host is given up after 10 s of silence and 3 unanswered probes, 5 s apart. macOS calls the first TCP_KEEPALIVE.
KEEPALIVE = {"TCP_KEEPIDLE": 10, "TCP_KEEPALIVE": 10, "TCP_KEEPINTVL": 5, "TCP_KEEPCNT": 3}
GRACE_SECONDS = 15.0  # for a process to end in good order after a loss, before it is ended by force


class Lifelines:
    """This process's connections, by the rank at their other end. Each carries one last line, which is empty if
    nothing went wrong. Rank zero passes a loss on to the other followers.

    Attributes
    ----------
    loss : what happened to the first process that was lost, or None.
    """

    def __init__(self, connections: dict[int, socket.socket]) -> None:
        self.connections = connections
        self.loss: str | None = None
        self.lost, self._closed = threading.Event(), threading.Event()
        for rank, connection in connections.items():
            connection.settimeout(None)
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            for name, value in KEEPALIVE.items():
                if hasattr(socket, name):
                    connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
            threading.Thread(target=self._watch, args=(rank, connection.makefile("rb")), daemon=True).start()

    @classmethod
    def accept(cls, server: socket.socket, count: int) -> Self:
        """Rank zero's, once `count` followers have connected."""
        connections = [server.accept()[0] for _ in range(count)]
        return cls({int.from_bytes(each.recv(4, socket.MSG_WAITALL)): each for each in connections})

    @classmethod
    def connect(cls, address: tuple[str, int], rank: int) -> Self:
        """A follower's."""
        connection = socket.create_connection(address)
        connection.sendall(rank.to_bytes(4))
        return cls({0: connection})

    def say(self, failure: str = "") -> None:
        """Send the last line. Only the first that is sent counts."""
        for connection in self.connections.values():
            with suppress(OSError):
                connection.sendall(" ".join(failure.splitlines()).encode() + b"\n")

    def close(self) -> None:
        """This process has left the group, so it can no longer hang in it."""
        self._closed.set()
        for connection in self.connections.values():
            with suppress(OSError), connection:
                connection.shutdown(socket.SHUT_RDWR)

    def _watch(self, rank: int, stream: BinaryIO) -> None:
        line = b""
        with suppress(OSError), stream:
            line = stream.readline()
        failure = line.decode().strip() if line else f"Rank {rank} was lost: it was killed, or its host is cut off."
        if self._closed.is_set() or (rank and not failure):
            return
        if failure and not self.loss:
            self.loss = failure
            self.say(failure)
        self.lost.set()
        if not self._closed.wait(GRACE_SECONDS):
            if self.loss:
                complain(f"Error: {self.loss}")
            os._exit(1 if self.loss else 0)
