"""A made-up language with its verb last, and a bilingual who fills the workshop's sheets in it."""

import csv
import itertools
import re
import shutil

import tomlkit

from device_app.cli import main as dragoman
from device_app.packs.manifest import MANIFEST
from device_app.packs.supply import SHIPPED
from dragoman_build.cli import main as workshop
from tests.rigs.tiny_pack import ESPEAK

SUBJECTS = {
    "The farmer": "Bauro",
    "The driver": "Kofur",
    "The teacher": "Lemig",
    "The baker": "Panet",
    "{name}": "{name}",
}
VERBS = {"see": "vidu", "buy": "kaupu", "wash": "lavu", "sell": "produ", "paint": "malu"}
OBJECTS = {"boat": "skipa", "horse": "zaldi", "table": "mesko", "basket": "korbe", "wheel": "ruoda", "coat": "takki"}
GRAMMAR = {
    f"{subject} {f'does not {verb}' if negated else verb + ('es' if verb == 'wash' else 's')} the {thing}.": (
        f"{SUBJECTS[subject]} {OBJECTS[thing]} {'ne ' * negated}{VERBS[verb]}."
    )
    for subject, verb, thing, negated in itertools.product(SUBJECTS, VERBS, OBJECTS, (False, True))
}
SAMPLES = ["The farmer sees the boat.", "The driver buys the horse.", "The teacher washes the table."]
KNOWN = {
    "meanings/negation": "ne",
    "meanings/answer:no": "ne",
    "meanings/answer:yes": "jao",
    "meanings/side:left": "vasen*",
    "meanings/side:right": "oike*",
    "meanings/person:i": "*mi",
    "meanings/person:you": "*",
    "numbers/2": "kaksi",
    "numbers/3": "kolme",
    "slots/body/left-knee": "vasena polvi",
    "slots/body/right-knee": "oikea polvi",
    "slots/name/ali": "Alio",
    "slots/name/reza": "Rezo",
    "Yes.": "Jao.",
    "No.": "Ne.",
    "Stop!": "Seisu!",
    "How old are you?": "Kuinka vanha?",
    "My {body} hurts.": "{body} satumi.",
}


def read_sheet(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_sheet(path, rows):
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def translate_sheet(path, **more):
    known, rows = KNOWN | GRAMMAR | more, read_sheet(path)
    for row in rows:
        prompt = re.sub("[aeiou]", "a", row["en"]) if row["id"].startswith("prompts/") else ""
        row["xx"] = known.get(row["id"]) or (not row["id"].startswith("meanings/") and known.get(row["en"])) or prompt
    write_sheet(path, rows)


def run(command, *arguments):
    return command([str(argument) for argument in arguments])


class NewPack:
    """Beside the real English text, which espeak-ng speaks here so that `setup` has no model to convert."""

    def __init__(self, root, *options):
        self.root, self.folder, self.sheets = root, root / "en-xx", root / "en-xx-sheets"
        self.corpus = root / "en-xx-corpus"
        shutil.copytree(SHIPPED / "en", root / "en")
        manifest = {"format": 1, "language": "en", "sentences": [{"text": text} for text in SAMPLES], "voice": [ESPEAK]}
        (root / "en" / MANIFEST).write_text(tomlkit.dumps(manifest))
        assert self.build("new", "--name", "Xish", "--script", "Latin", *options) == 0

    def build(self, command, *arguments):
        return run(workshop, *command.split(), self.folder, *arguments)

    def fill(self, *options):
        for sheet in self.sheets.iterdir():
            translate_sheet(sheet)
        return self.build("fill", self.sheets, *options)

    def install(self):
        assert run(dragoman, "setup", "en-xx", "--from", self.root, "--offline") == 0
