"""Tells systemd that the service is ready, and still alive."""

import contextlib
import os
import socket
import sys
import time


class ServiceNotifier:
    """Does nothing outside a systemd service."""

    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = f"\0{address[1:]}" if address.startswith("@") else address
        self._interval_s = int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6 / 4
        self._next_s = 0.0

    def ready(self) -> None:
        self._send("READY=1")

    def progress(self) -> None:
        """Feeds the watchdog. Call it freely, but only from a loop that would stop if the program hung."""
        if self._interval_s and time.monotonic() >= self._next_s:
            self._next_s = time.monotonic() + self._interval_s
            self._send("WATCHDOG=1")

    def stopping(self) -> None:
        self._send("STOPPING=1")

    def _send(self, message: str) -> None:
        if sys.platform == "linux" and self._address:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel, contextlib.suppress(OSError):
                channel.sendto(message.encode(), socket.MSG_DONTWAIT, self._address)
