"""The espeak-ng voice: robotic, instant, and there for every language."""

from collections.abc import Iterator

from device_app.audio import Audio
from device_app.packs.pack import Model
from device_app.speak import espeak_library
from device_app.speak.espeak_library import Setting
from device_app.speak.levels import levelled, trimmed
from device_app.speak.sentence import Sentence

_DEFAULTS = {
    Setting.WORDS_PER_MINUTE: 155,
    # Some variants clip at the library's usual 100.
    Setting.VOLUME: 60,
    Setting.PITCH: 50,
    Setting.PITCH_RANGE: 50,
    Setting.WORD_GAP: 0,
}


class EspeakVoice:
    """Options: `voice`, and optionally `variant`, `words_per_minute`, `pitch`, `pitch_range` and `word_gap`."""

    def __init__(self, model: Model) -> None:
        options = model.options
        self._voice = "+".join(filter(None, [options["voice"], options.get("variant")]))
        self._settings = {
            setting: int(options.get(setting.name.lower(), value)) for setting, value in _DEFAULTS.items()
        }
        espeak_library.check_voice(self._voice)

    def stream(self, sentence: Sentence, speed: float = 1.0) -> Iterator[Audio]:
        pace = {Setting.WORDS_PER_MINUTE: round(self._settings[Setting.WORDS_PER_MINUTE] * speed)}
        return trimmed([levelled(espeak_library.synthesize(sentence, self._voice, self._settings | pace))])
