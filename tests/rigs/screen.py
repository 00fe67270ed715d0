"""A private X server, whose keys repeat quickly."""

import subprocess


class Screen:
    def __init__(self):
        self.name = None
        self.start()

    def start(self):
        options = ["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "320x200x24"]
        command = ["Xvfb", *([self.name] if self.name else []), *options, "-ardelay", "50", "-arinterval", "20"]
        self._server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.name = f":{int(self._server.stdout.readline())}"

    def stop(self):
        self._server.terminate()
        self._server.communicate()

    def close(self):
        if self._server.returncode is None:
            self.stop()
