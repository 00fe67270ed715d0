"""What the menu offers."""

from collections.abc import Callable
from functools import partial

from device_app.config import Confirmation
from device_app.conversation import confirmation, delivery, menu, sessions, turns
from device_app.conversation.actions import SaveTurn, SetVolume
from device_app.conversation.phases import Choice, Item
from device_app.conversation.state import State
from device_app.conversation.values import HEADSET, LOUDSPEAKER, Line, Offer, Party, Question
from device_app.turn import ENGLISH, Clause, Utterance
from hw.tones import Tone

_VOLUME_STEP = 0.15
_LOWEST_VOLUME = 0.25
_THRESHOLD_STEP = 0.1
_THRESHOLDS = (0.1, 0.9)
_QUESTIONS_READ = 5


def not_asked(state: State) -> list[Question] | None:
    """None until it is known which plan the interview follows."""
    history, plans = state.session.history, state.script.plans
    domain = state.session.domain or history.domain(plans)
    return history.not_asked(plans.get(domain, ())) if domain else None


def offer_languages(state: State) -> None:
    """For a stranger at an unattended device: each language invites a press in its own words."""

    def english() -> None:
        state.session.language_chosen, state.session.active_s = True, state.now_s
        state.say("how-to-click" if state.clicks else "how-to-use")

    def welcome() -> None:
        state.session.language_chosen, state.session.active_s = True, state.now_s
        if not state.clicks:
            state.say("how-to-use", to=Party.RESPONDENT)
        delivery.cue(state)

    def invitation(offer: Offer) -> Item:
        return Item(Line(Party.RESPONDENT, offer.invitation), partial(sessions.switch, state, offer.pair, welcome))

    offers = state.script.offers
    english_item = Item(state.line("offer-language"), partial(sessions.switch, state, offers[0].pair, english))
    items = [*map(invitation, offers), english_item]
    menu.show(state, items * 2, by_key=False)


class MainMenu:
    def __init__(self, state: State, pending: Choice | None, by_key: bool = False) -> None:
        self._state = state
        self._pending = pending
        self._by_key = by_key

    def open(self) -> None:
        state = self._state
        if state.operator_output == HEADSET and not state.works(HEADSET) and not self._by_key:
            # The one way for private sound to reach the loudspeaker, and it takes the operator's tap.
            label = state.line("menu-share")
            self._show([Item(Line(Party.RESPONDENT, label.sound, prompt_id=label.prompt_id), self._share)])
            return
        state.say("menu")
        self._show([*self._first_items(), *(self._public_items() if state.config.unattended else self._items())])

    def _first_items(self) -> list[Item]:
        state, items = self._state, []
        if self._pending:
            items.append(self._item("menu-alternative", partial(confirmation.step, state, self._pending)))
        if state.clicks and not self._by_key:
            items.append(self._item("menu-their-turn", partial(delivery.cue, state)))
            if not state.config.unattended:
                items.append(self._item("menu-warning", partial(delivery.warn, state)))
        if state.session.last and not self._by_key:
            items.append(self._item("menu-repeat", partial(delivery.repeat, state)))
        return [*items, self._item("menu-normal-speed" if state.session.slow else "menu-slower", self._toggle_speed)]

    def _public_items(self) -> list[Item]:
        """Nothing that outlasts the person who chose it."""
        return [
            self._gender_item(),
            self._item("menu-language", partial(offer_languages, self._state)),
            self._item("menu-new", partial(sessions.start_over, self._state)),
            self._help_item(),
        ]

    def _items(self) -> list[Item]:
        state = self._state
        return [
            self._item("menu-plan", self._plan),
            self._item("menu-save", self._save),
            self._item("menu-new", partial(sessions.start_over, state)),
            self._item("menu-volume", self._volume),
            self._item("menu-confirmation", self._confirmation),
            self._gender_item(),
            self._item("menu-language", self._languages),
            self._item("menu-introduce", partial(delivery.introduce, state, requested=True)),
            self._item("menu-battery", self._battery),
            self._help_item(),
        ]

    def _gender_item(self) -> Item:
        session = self._state.session
        female = session.female_addressee
        return self._setting("menu-man" if female else "menu-woman", session, "female_addressee", not female)

    def _help_item(self) -> Item:
        return self._item("menu-help", partial(self._state.say, "help-click" if self._state.clicks else "help-hold"))

    def _toggle_speed(self) -> None:
        session = self._state.session
        session.slow = not session.slow
        if session.last:
            delivery.repeat(self._state)
        else:
            self._state.say("done")

    def _plan(self) -> None:
        """The next questions, of which a tap asks one; then the other plans."""
        state = self._state
        questions = not_asked(state)
        if questions == []:
            state.say("plan-done")
        items = [
            Item(Line(Party.OPERATOR, step.english), partial(turns.translate_text, state, Party.OPERATOR, text))
            for step in (questions or [])[:_QUESTIONS_READ]
            if (text := step.english.text)
        ]
        items += [Item(_words(f"Plan: {domain}."), partial(self._follow, domain)) for domain in state.script.plans]
        if items:
            self._show(items)

    def _follow(self, domain: str) -> None:
        self._state.session.domain = domain
        self._plan()

    def _save(self) -> None:
        state, session = self._state, self._state.session
        if result := session.last_result:
            spoken = session.last if session.last and session.last.turn_id == result.turn_id else None
            state.emit(SaveTurn(result, spoken))
        else:
            state.say("nothing-to-save")

    def _volume(self, index: int = 0) -> None:
        state = self._state
        steps = {"menu-louder": (LOUDSPEAKER, 1), "menu-softer": (LOUDSPEAKER, -1)}
        if HEADSET in state.devices:
            steps |= {"menu-headset-louder": (HEADSET, 1), "menu-headset-softer": (HEADSET, -1)}
        items = [
            self._item(prompt_id, partial(self._turn_volume, output, direction, place))
            for place, (prompt_id, (output, direction)) in enumerate(steps.items())
        ]
        quiet = state.settings.quiet
        items.append(self._setting("menu-quiet-off" if quiet else "menu-quiet-on", state.settings, "quiet", not quiet))
        self._show(items, index)

    def _turn_volume(self, output: str, direction: int, index: int) -> None:
        state = self._state
        volume = state.settings.volumes[output]
        volume = min(1.0, max(min(volume, _LOWEST_VOLUME), volume + direction * _VOLUME_STEP))
        state.settings.volumes[output] = volume
        state.emit(SetVolume(output, volume))
        state.say(Tone.LISTENING, to=Party.OPERATOR if output == HEADSET else Party.RESPONDENT)
        self._volume(index)

    def _confirmation(self) -> None:
        settings = self._state.settings
        higher = round(min(settings.threshold + _THRESHOLD_STEP, max(_THRESHOLDS[1], settings.threshold)), 2)
        lower = round(max(settings.threshold - _THRESHOLD_STEP, min(_THRESHOLDS[0], settings.threshold)), 2)
        self._show(
            [
                *(self._setting(f"menu-{mode}", settings, "confirmation", mode) for mode in Confirmation),
                self._setting("menu-ask-more", settings, "threshold", higher),
                self._setting("menu-ask-less", settings, "threshold", lower),
            ]
        )

    def _languages(self) -> None:
        state = self._state

        def switch(offer: Offer) -> None:
            if offer.pair != state.script.pair:
                state.say("switching")
            sessions.switch(state, offer.pair, partial(state.say, "ready"))

        self._show([Item(_words(f"{offer.name}."), partial(switch, offer)) for offer in state.script.offers])

    def _battery(self) -> None:
        state = self._state
        if state.charge is None:
            state.say("battery-unknown")
            return
        state.say("battery-level")
        state.floor.add(_words(f"{state.charge.percent}."))
        if state.charge.plugged_in:
            state.say("battery-charging")

    def _share(self) -> None:
        self._state.settings.sharing = not self._state.works(HEADSET)
        self._state.say("done")

    def _setting(self, prompt_id: str, owner: object, name: str, value: object) -> Item:
        def change() -> None:
            setattr(owner, name, value)
            self._state.say(prompt_id, "done")

        return self._item(prompt_id, change)

    def _item(self, prompt_id: str, choose: Callable[[], None]) -> Item:
        return Item(self._state.line(prompt_id), choose)

    def _show(self, items: list[Item], index: int = 0) -> None:
        menu.show(self._state, items, self._by_key, index)


def _words(english: str) -> Line:
    return Line(Party.OPERATOR, Utterance(ENGLISH, (Clause(english),)))
