"""The terminal's keys, as events for the conversation, with a line for typing a sentence."""

import unicodedata
from collections.abc import Callable

from device_app.conversation.actions import LetGo, News
from device_app.conversation.events import Command, Control, Sentence, TalkKey
from device_app.conversation.values import Party
from hw.buttons.terminal import TerminalKeyboard
from hw.events import ButtonEdge, Edge, Event, Typed

LONGEST_SENTENCE = 1000
RESPONDENT_MARK = ">"
# Keys that type nothing, so that no typed sentence can be taken for an order.
_TALK_KEYS = {"left": Party.OPERATOR, "right": Party.RESPONDENT}
_COMMANDS = {"up": Command.REPEAT, "down": Command.NEXT, "tab": Command.MENU}
_ON_AN_EMPTY_LINE = {"enter": Command.ACCEPT, "escape": Command.CANCEL, "!": Command.WARNING}


class TypingLine:
    def __init__(self) -> None:
        self.text = ""

    def strike(self, key: str) -> Control | None:
        if command := _COMMANDS.get(key) or (None if self.text else _ON_AN_EMPTY_LINE.get(key)):
            return command
        if key == "enter":
            return self._send()
        if key == "escape":
            self.text = ""
        elif key == "backspace":
            self.text = self.text[:-1]
        elif len(key) == 1 and len(self.text) <= LONGEST_SENTENCE:
            self.text = (self.text + key).lstrip()
        return None

    @property
    def too_long(self) -> bool:
        """Its end was not taken, so it is not sent."""
        return len(self.text) > LONGEST_SENTENCE

    def _send(self) -> Sentence | None:
        if self.too_long:
            return None
        text, self.text = self.text, ""
        theirs = text.startswith(RESPONDENT_MARK) or _mostly_not_latin(text)
        words = text.removeprefix(RESPONDENT_MARK).strip()
        return Sentence(Party.RESPONDENT if theirs else Party.OPERATOR, words) if words else None


class Keyboard:
    """Also a listener, so that a toggled key comes up when its turn ends by itself."""

    def __init__(
        self, report: Callable[[Control], None], changed: Callable[[], None], gone: Callable[[], None]
    ) -> None:
        self.line = TypingLine()
        self._report, self._changed, self._gone = report, changed, gone
        self.terminal = TerminalKeyboard(_TALK_KEYS, self._take)

    def __call__(self, news: News) -> None:
        if isinstance(news, LetGo):
            self.terminal.unlatch()

    def close(self) -> None:
        self.terminal.close()

    def _take(self, event: Event) -> None:
        if isinstance(event, Typed):
            if control := self.line.strike(event.key):
                self._report(control)
            self._changed()
        elif isinstance(event, ButtonEdge) and event.edge is Edge.GONE:
            self._gone()
        elif isinstance(event, ButtonEdge):
            self._report(TalkKey(Party(event.button), event.edge is Edge.DOWN, event.at_s))


def _mostly_not_latin(text: str) -> bool:
    latin = [c.isascii() or "LATIN" in unicodedata.name(c, "") for c in text if c.isalpha()]
    latin = latin or [c.isascii() for c in text if c.isdigit()]
    return 2 * sum(latin) < len(latin)
