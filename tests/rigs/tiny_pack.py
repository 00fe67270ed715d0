"""The source folder of a pack that installs in a second or two, as a user would make one for a new language."""

import tomlkit

from device_app.cli import main
from device_app.conversation.prompts import RESPONDENT_PROMPTS
from device_app.packs.manifest import MANIFEST
from device_app.packs.supply import SHIPPED
from tests.rigs.firefox_model import write_model

PAIR = "en-xx"
WORDS = {"Water.": "Wasser.", "Bread.": "Brot.", "Hospital.": "Krankenhaus."}
ESPEAK = {"name": "espeak", "backend": "espeak", "licence": "GPL-3.0-or-later", "options": {"voice": "en"}}


def translator(name, **more):
    return {"name": name, "backend": "firefox", "licence": "MPL-2.0", "without": f"You lack {name}.", **more}


def _write_text(side, code, phrases):
    (side / "phrases").mkdir(parents=True)
    (side / "phrases" / "talk.tsv").write_text(phrases)
    rules = (SHIPPED / "en" / "language.toml").read_text(encoding="utf-8")
    (side / "language.toml").write_text(rules.replace('code = "en"', f'code = "{code}"'), encoding="utf-8")
    (side / "prompts.tsv").write_text("id\ttext\n" + "".join(f"{name}\tHallo.\n" for name in RESPONDENT_PROMPTS))


class TinyPack:
    def __init__(self, folder):
        self.folder = folder
        self.other = folder / PAIR
        sentences = [{"text": text, "english": english} for english, text in WORDS.items()]
        self._manifest = {"format": 1, "language": "xx", "sentences": sentences, "voice": [ESPEAK]}
        _write_text(folder / "en", "en", "id\tspeaker\ttags\ttext\nstop\tboth\turgent\tStop!\n")
        _write_text(self.other, "xx", "id\ttext\nstop\tHalt!\n")
        english = self._manifest | {"language": "en"}
        (folder / "en" / MANIFEST).write_text(tomlkit.dumps(english), encoding="utf-8")
        write_model(self.other / "models" / "own", WORDS)
        self.offer(from_english=[translator("own", folder="own", always=True)])

    def offer(self, **keys):
        """Changes the manifest."""
        self._manifest |= keys
        (self.other / MANIFEST).write_text(tomlkit.dumps(self._manifest), encoding="utf-8")

    def edit(self, text):
        """Changes the pack's text."""
        (self.other / "notes.txt").write_text(text)

    @property
    def command(self):
        return ["setup", PAIR, "--from", str(self.folder)]

    def setup(self, *options):
        return main([*self.command, *options])
