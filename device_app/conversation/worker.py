"""The one thread that the models run on."""

import queue
import threading
import time
from collections.abc import Callable

Job = Callable[[], object]

_LULL_S = 1.0


class Worker:
    def __init__(self, spare_job: Callable[[], bool]) -> None:
        """`spare_job` runs in a lull, again and again until it returns False. No job may raise."""
        self._spare_job = spare_job
        self._jobs: queue.SimpleQueue[tuple[Job, float] | None] = queue.SimpleQueue()
        self._overdue_s: float | None = None
        self._submitted = self._done = 0
        self._progress = threading.Condition()
        self._closing = False
        self._thread = threading.Thread(target=self._run, name="models", daemon=True)
        self._thread.start()

    @property
    def stalled(self) -> bool:
        """One job has run past its limit. A thread cannot be killed, so only a restart helps."""
        overdue_s = self._overdue_s
        return overdue_s is not None and time.monotonic() > overdue_s

    @property
    def idle(self) -> bool:
        return self._done == self._submitted

    def submit(self, job: Job, limit_s: float) -> None:
        """From one thread only."""
        self._submitted += 1
        self._jobs.put((job, limit_s))

    def wait(self, timeout_s: float) -> bool:
        """Until everything submitted so far is done."""
        with self._progress:
            return self._progress.wait_for(lambda: self.idle, timeout_s)

    def close(self, timeout_s: float) -> bool:
        """False if a job is still running."""
        self._closing = True
        self._jobs.put(None)
        self._thread.join(timeout_s)
        return not self._thread.is_alive()

    def _run(self) -> None:
        wait_s: float | None = None
        while True:
            try:
                entry = self._jobs.get(timeout=wait_s)
            except queue.Empty:
                wait_s = 0 if self._spare_job() else None
                continue
            if entry is None or self._closing:
                return
            self._overdue_s = time.monotonic() + entry[1]
            entry[0]()
            self._overdue_s, wait_s = None, _LULL_S
            del entry
            with self._progress:
                self._done += 1
                self._progress.notify_all()
