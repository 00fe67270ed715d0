"""A serial port that can be pulled out: a pty behind a link."""

import os
import pty
import tty


class SerialPort:
    def __init__(self, path):
        self.path = path

    def plug_in(self):
        self._board, self._port = pty.openpty()
        tty.setraw(self._port)
        self.path.symlink_to(os.ttyname(self._port))

    def unplug(self):
        self.path.unlink()
        os.close(self._board)
        os.close(self._port)

    def send(self, *pieces):
        for piece in pieces:
            os.write(self._board, piece)
