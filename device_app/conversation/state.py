"""What the parts of the state machine share, and the rule for where each sound may go."""

from collections import deque
from collections.abc import Collection
from dataclasses import dataclass, field

from device_app.config import Config, Confirmation, Layout
from device_app.conversation.actions import Action, Say
from device_app.conversation.events import Translated
from device_app.conversation.floor import Floor
from device_app.conversation.history import History
from device_app.conversation.phases import Loading, Phase, Press
from device_app.conversation.values import HEADSET, LOUDSPEAKER, Exchange, Line, Party, Script
from device_app.turn import TurnResult
from hw.interfaces import Charge
from hw.tones import Tone

_MOST_NOTICES = 8


@dataclass
class Settings:
    """What the menu changes for as long as the program runs."""

    confirmation: Confirmation
    threshold: float
    quiet: bool
    volumes: dict[str, float]
    sharing: bool = False
    """The operator has chosen the loudspeaker in place of a lost headset."""


@dataclass
class Session:
    """Everything about the present respondent. Forgetting is replacing this."""

    first_turn_id: int
    history: History = field(default_factory=History)
    notices: deque[tuple[Line, ...]] = field(default_factory=lambda: deque(maxlen=_MOST_NOTICES))
    """What the operator is told at the next quiet moment."""
    last: Exchange | None = None
    last_result: TurnResult | None = None
    domain: str | None = None
    """The interview plan, if the operator chose one."""
    female_addressee: bool = False
    slow: bool = False
    failures: int = 0
    language_chosen: bool = False
    introduced: bool = False
    announced: bool = False
    cued: bool = False
    told: set[str] = field(default_factory=set)
    """Prompts that are given only once."""
    active_s: float | None = None


class State:
    script: Script
    """Set once the first pack has loaded. Until then the machine takes no orders."""

    def __init__(self, config: Config, devices: Collection[str], screen: bool) -> None:
        self.config = config
        self.screen = screen
        volumes = {LOUDSPEAKER: config.sound.volume, HEADSET: config.sound.headset_volume}
        self.settings = Settings(config.confirmation, config.threshold, config.quiet, volumes)
        self.devices: dict[str, bool | None] = dict.fromkeys(devices)
        """Whether each works; None until it has said."""
        self.lost_buttons: set[str] = set()
        self.charge: Charge | None = None
        self.battery_warned_at: int | None = None
        self.now_s = 0.0
        self.turn_id = 0
        self.actions: list[Action] = []
        self.floor = Floor(self.emit)
        self.session = Session(first_turn_id=1)
        self.phase: Phase = Loading()
        self.deadline_s: float | None = None
        """When the phase runs out of patience."""
        self.press: Press | None = None
        self.arrived: list[Translated] = []

    @property
    def clicks(self) -> bool:
        """The operator starts a turn with a tap, not a hold."""
        button = self.config.buttons.operator
        return self.config.layout is Layout.TOGGLE or bool(button and button.clicks)

    @property
    def operator_output(self) -> str:
        return HEADSET if HEADSET in self.devices and not self.settings.sharing else LOUDSPEAKER

    def works(self, device: str) -> bool:
        return bool(self.devices.get(device))

    def route(self, line: Line) -> str | None:
        output = self.operator_output if line.to is Party.OPERATOR else LOUDSPEAKER
        hushed = output == LOUDSPEAKER and self.settings.quiet and not line.requested
        return output if self.works(output) and not hushed else None

    def emit(self, action: Action) -> None:
        self.actions.append(action)

    def enter(self, phase: Phase) -> None:
        self.phase, self.deadline_s = phase, None

    def next_turn_id(self) -> int:
        self.turn_id += 1
        return self.turn_id

    def line(self, sound: str | Tone, to: Party = Party.OPERATOR, requested: bool | None = None) -> Line:
        """A prompt, by id, or a tone. Unless told otherwise, only words for the operator count as requested."""
        if requested is None:
            requested = to is Party.OPERATOR and not isinstance(sound, Tone)
        if isinstance(sound, Tone):
            return Line(to, sound, requested)
        return Line(to, self.script.prompts[to][sound, self.session.female_addressee], requested, prompt_id=sound)

    def say(self, *sounds: str | Tone, to: Party = Party.OPERATOR) -> None:
        self.floor.add(*(self.line(sound, to) for sound in sounds))

    def signal(self, tone: Tone, to: Party = Party.OPERATOR) -> None:
        """A tone that sounds at once, and that nothing waits for."""
        line = self.line(tone, to)
        if output := self.route(line):
            self.emit(Say(0, output, line))

    def notify(self, *lines: Line) -> None:
        if lines in self.session.notices:
            self.session.notices.remove(lines)
        self.session.notices.append(lines)

    def notify_once(self, prompt_id: str) -> None:
        if prompt_id not in self.session.told:
            self.session.told.add(prompt_id)
            self.notify(self.line(prompt_id, requested=False))

    def hush(self) -> bool:
        return self.floor.hush(self.now_s)
