"""Says aloud why the kiosk cannot start. It needs no pack, since the pack may be the fault."""

import contextlib
import os
import time

from device_app.audio import Audio
from device_app.config import Config
from device_app.conversation.prompts import english_prompts
from device_app.errors import DragomanError, InputError, PackError
from device_app.speak.spare_voice import spare_voice
from device_app.speak.voice import load_voice, say
from hw.sound.player import open_player
from hw.tones import TONE_RATE_HZ, Tone, tone

_PROMPTS = ((PackError, "start-no-pack"), (InputError, "start-bad-config"))
# A service is restarted at once, and would otherwise say this without a break.
_SERVICE_PAUSE_S = 30.0


def announce_fault(config: Config, error: Exception) -> None:
    prompt_id = next((name for kind, name in _PROMPTS if isinstance(error, kind)), "start-fault")
    sounds = [Audio(tone(Tone.FAILED), TONE_RATE_HZ)]
    with contextlib.suppress(DragomanError, OSError):
        voice = load_voice(spare_voice())
        sounds.append(say(voice, english_prompts()[prompt_id, False].text))
    sound = config.sound
    # It holds nothing private, so the loudspeaker may stand in for a missing headset.
    heard = sound.headset and not config.unattended and _play(sounds, sound.headset, sound.headset_volume)
    if not heard and not config.quiet:
        _play(sounds, sound.loudspeaker, sound.volume)
    if "NOTIFY_SOCKET" in os.environ:
        time.sleep(_SERVICE_PAUSE_S)


def _play(sounds: list[Audio], device: str | None, volume: float) -> bool:
    with open_player(device, volume) as play:
        return play is not None and all(play(sound.samples, sound.rate_hz) for sound in sounds)
