"""Waiting for conditions, so that a busy machine makes a test slower and not wrong."""

import threading
import time

PATIENCE_S = 30


def wait_until(condition, patience_s=None):
    deadline = time.monotonic() + (patience_s or PATIENCE_S)
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


class Events:
    """A `Report` that keeps what it is told."""

    def __init__(self):
        self.all = []
        self._changed = threading.Condition()
        self._taken = set()

    def __call__(self, event):
        with self._changed:
            self.all.append(event)
            self._changed.notify_all()

    def of(self, kind, **fields):
        events = [event for event in self.all if isinstance(event, kind)]
        return [event for event in events if all(getattr(event, name) == value for name, value in fields.items())]

    def next(self, kind, **fields):
        """Waits for the earliest such event that has not been returned before."""

        def fresh():
            return next((event for event in self.of(kind, **fields) if id(event) not in self._taken), None)

        with self._changed:
            event = self._changed.wait_for(fresh, PATIENCE_S)
        assert event, f"no {kind.__name__} with {fields} after {self.all[-5:]}"
        self._taken.add(id(event))
        return event
