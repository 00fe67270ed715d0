"""Gathers the text that a conversation needs from a pipeline's pack."""

from collections.abc import Iterator

from device_app.conversation import trust
from device_app.conversation.prompts import english_prompts, respondent_prompts
from device_app.conversation.values import Offer, Party, Question, Script
from device_app.language import Language
from device_app.packs.pack import Pack
from device_app.pipeline import Pipeline
from device_app.turn import ENGLISH, Candidate, Clause, Context, Route, Utterance


def make_offer(pack: Pack) -> Offer:
    invitation = respondent_prompts(pack.other)["offer-language", False]
    return Offer(pack.pair, Language.load(pack.other.folder).name, invitation)


def load_script(
    pipeline: Pipeline, warning: str, offers: tuple[Offer, ...] = (), one_of_several: bool = False
) -> Script:
    """If the pack is `one_of_several`, "Ready" names its language: the operator cannot tell one from another by ear."""
    pack = pipeline.pack
    name, english = make_offer(pack).name, dict(english_prompts())
    for key in [("ready", False), ("ready", True)] if one_of_several else ():
        english[key] = Utterance(ENGLISH, (*english[key].clauses, Clause(f"{name}.")))
    prompts = {Party.OPERATOR: english, Party.RESPONDENT: respondent_prompts(pack.other)}
    warnings = {female: found for female in (False, True) if (found := _warning(pipeline, warning, female))}
    plans = {domain: plan for domain in pipeline.phrasebook.domains if (plan := tuple(_plan(pipeline, domain)))}
    return Script(pack.pair, pack.other.language, name, prompts, warnings, plans, offers)


def _warning(pipeline: Pipeline, warning: str, female: bool) -> Candidate | None:
    """Only a phrase will do, since nobody is asked before it is shouted."""
    wording = pipeline.phrasebook.utterance(warning, ENGLISH).text if _is_fixed(pipeline, warning) else warning
    best = trust.sure(pipeline.translate_text(wording, ENGLISH, Context(female_addressee=female)))
    return best if best and best.route is Route.PHRASE else None


def _plan(pipeline: Pipeline, domain: str) -> Iterator[Question]:
    for act in pipeline.phrasebook.plan(domain):
        if _is_fixed(pipeline, act.phrase_id):
            yield Question(act, pipeline.phrasebook.utterance(act.phrase_id, ENGLISH))


def _is_fixed(pipeline: Pipeline, phrase_id: str) -> bool:
    phrase = pipeline.phrasebook.phrases.get(phrase_id)
    return phrase is not None and not phrase.slots
