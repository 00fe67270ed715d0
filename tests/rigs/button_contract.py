"""What every button driver must do."""

import time

from hw.events import ButtonEdge, Edge


def check_button(events, press, release, plug_in=None, unplug=None):
    """For a driver whose one button is called "talk". With `plug_in`, the device starts out absent."""

    def expect(edge, act=lambda: None):
        before_s = time.monotonic()
        act()
        event = events.next(ButtonEdge)
        assert (event.button, event.edge) == ("talk", edge), event
        assert bool(event.reason) == (edge is Edge.GONE)
        return event.at_s - before_s

    if plug_in:
        expect(Edge.GONE)
        plug_in()
    expect(Edge.UP)
    assert 0 <= expect(Edge.DOWN, press) < 60
    expect(Edge.UP, release)
    if plug_in:
        expect(Edge.DOWN, press)
        unplug()
        # The kernel lets every key up as it removes a device, and a quick reader sees that.
        while (edge := events.next(ButtonEdge).edge) is Edge.UP:
            pass
        assert edge is Edge.GONE
        expect(Edge.UP, plug_in)
        expect(Edge.DOWN, press)
        expect(Edge.UP, release)
