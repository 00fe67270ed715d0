"""What has been asked and answered: the pending question, the facts, and what the plan still lacks."""

from collections import Counter, deque
from collections.abc import Mapping
from dataclasses import dataclass

from device_app.conversation.values import Exchange, Party, Question, Standing
from device_app.turn import Act, Candidate, Utterance

GENERAL = "conversation"
"""The domain that every interview draws on."""
_KEPT_TEXTS = 100


def _general(*names: str) -> frozenset[str]:
    return frozenset(f"{GENERAL}/{name}" for name in names)


_YES = _general("yes", "thats-right", "of-course")
_NO = _general("no", "thats-wrong", "not-at-all", "not-what-said", "not-what-meant")
_KEEPS_THE_QUESTION = _general(
    "repeat", "speak-slowly", "speak-louder", "short-sentences", "other-words", "answer-yes-no", "dont-understand"
)


def yes_or_no(act: Act) -> bool | None:
    return True if act.phrase_id in _YES else False if act.phrase_id in _NO else None


def is_question(candidate: Candidate) -> bool:
    asks = any(act.expects or act.phrase_id in _KEEPS_THE_QUESTION for act in candidate.acts)
    return asks or any(text.rstrip().endswith(("?", "؟", "？")) for text in _texts(candidate))


def _texts(candidate: Candidate) -> tuple[str, str]:
    return candidate.meaning.text, candidate.translation.text


@dataclass(frozen=True)
class _Pending:
    exchange: Exchange
    act: Act
    alone: bool
    """A bare "yes" to two questions at once settles neither."""


@dataclass(frozen=True)
class _Fact:
    value: str
    said: tuple[Utterance, ...]
    """In English: the question, if the answer needs it, and the answer."""


class History:
    def __init__(self) -> None:
        self._pending: _Pending | None = None
        self._facts: dict[str, _Fact] = {}
        self._asked: set[str] = set()
        self._domains: Counter[str] = Counter()
        self._latest: Exchange | None = None
        self.confirmed: deque[str] = deque(maxlen=_KEPT_TEXTS)
        """What was passed on without doubt, in both languages."""

    def question_for(self, speaker: Party) -> Act | None:
        return self._pending.act if self._pending and self._pending.exchange.speaker is not speaker else None

    def add(self, exchange: Exchange) -> tuple[Utterance, ...]:
        """Takes an exchange that was heard in full, and gives the earlier words that it contradicts."""
        latest, self._latest = self._latest, exchange
        if latest and (latest.turn_id, latest.candidate) == (exchange.turn_id, exchange.candidate):
            return ()
        if exchange.standing is not Standing.UNSURE:
            self.confirmed.extend(_texts(exchange.candidate))
        acts = exchange.candidate.acts
        contradicted: tuple[Utterance, ...] = ()
        if exchange.speaker is Party.OPERATOR:
            self._asked.update(act.phrase_id for act in acts)
            self._domains.update(act.phrase_id.partition("/")[0] for act in acts)
        elif exchange.standing is Standing.UNSURE:
            return ()
        else:
            contradicted = self._learn(exchange)
        if not acts or any(act.phrase_id not in _KEEPS_THE_QUESTION for act in acts):
            questions = [act for act in acts if act.expects]
            self._pending = _Pending(exchange, questions[-1], len(questions) == 1) if questions else None
        return contradicted

    def domain(self, plans: Mapping[str, tuple[Question, ...]]) -> str | None:
        """The planned domain that the operator has used most, and the general one only failing that."""
        used = [domain for domain, _ in self._domains.most_common() if plans.get(domain)]
        return min(used, key=lambda domain: domain == GENERAL, default=None)

    def not_asked(self, plan: tuple[Question, ...]) -> list[Question]:
        """A question whose answer was volunteered counts as asked."""
        return [step for step in plan if step.act.phrase_id not in self._asked and step.act.fact not in self._facts]

    def _learn(self, exchange: Exchange) -> tuple[Utterance, ...]:
        answer = exchange.candidate.translation
        facts = {act.fact: _Fact(act.value, (answer,)) for act in exchange.candidate.acts if act.fact and act.value}
        if (pending := self._pending) and self.question_for(Party.RESPONDENT) and pending.alone and pending.act.fact:
            values = {value for act in exchange.candidate.acts if (value := _bare_value(pending.act, act))}
            if len(values) == 1 and exchange.standing is not Standing.GAPS:
                facts.setdefault(pending.act.fact, _Fact(values.pop(), (pending.exchange.candidate.meaning, answer)))
        earlier = [
            known.said
            for name, fact in facts.items()
            if (known := self._facts.get(name)) and known.value.casefold() != fact.value.casefold()
        ]
        self._facts |= facts
        return earlier[0] if earlier else ()


def _bare_value(question: Act, answer: Act) -> str | None:
    """The value that "yes" or "three" gives to the question's fact. "About three" gives none."""
    if question.expects == "yesno":
        return {True: "yes", False: "no", None: None}[yes_or_no(answer)]
    return answer.slots[0][1] if answer.phrase_id == f"{GENERAL}/{question.expects}" and answer.slots else None
