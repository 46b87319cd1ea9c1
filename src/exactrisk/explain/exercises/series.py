"""The exercises that a topic has for a seed."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import count, cycle
from typing import NamedTuple

from exactrisk.exact.budget import deadline
from exactrisk.exact.errors import InputError, suggestion
from exactrisk.exact.printing import listed, shortened
from exactrisk.exact.reading import kind_of
from exactrisk.explain.exercises import (
    admissibility,
    bayes,
    compound,
    flawed_proofs,
    flawed_solutions,
    minimax,
    neyman_pearson,
    sprt,
)
from exactrisk.explain.exercises.dice import Dice
from exactrisk.explain.exercises.exercise import Exercise, Maker


class Topic(NamedTuple):
    title: str
    makers: Sequence[Maker]


TOPICS = {
    "bayes": Topic("Bayes rules", bayes.MAKERS),
    "minimax": Topic("Minimax rules", minimax.MAKERS),
    "neyman-pearson": Topic("Most powerful tests", neyman_pearson.MAKERS),
    "admissibility": Topic("Admissibility", admissibility.MAKERS),
    "sprt": Topic("Sequential tests", sprt.MAKERS),
    "compound": Topic("Compound decisions", compound.MAKERS),
    "find-the-error": Topic("Find the error", [*flawed_proofs.MAKERS, *flawed_solutions.MAKERS]),
}


def topic_named(name: object) -> Topic:
    key = "-".join(str(name).casefold().replace("_", " ").replace("–", " ").split())
    if key not in TOPICS:
        hint = suggestion(key, TOPICS) or f"; the topics are {listed(list(TOPICS))}"
        raise InputError(f"there are no exercises on '{shortened(str(name))}'{hint}")
    return TOPICS[key]


def seed_text(seed: object) -> str:
    """One seed however it was typed: 17 or "17", an accent as one character or two."""
    if isinstance(seed, bool) or not (isinstance(seed, str) or hasattr(seed, "__index__")):
        raise InputError(f"a seed is text or a whole number, not {kind_of(seed)}")
    if not (text := unicodedata.normalize("NFC", str(seed)).strip()):
        raise InputError("the seed is empty; give any text, such as a student's number")
    return text


def series(topic: Topic, seed: str) -> Iterator[Exercise]:
    """Different exercises. The kinds take turns, in an order that depends on the seed."""
    seen: set[str] = set()
    makers = Dice(topic.title, seed).shuffled(topic.makers)
    for number, make in zip(count(1), cycle(makers)):
        dice = Dice(topic.title, seed, number)
        while (exercise := make(dice)) is None or exercise.wording in seen:
            deadline().check()
        seen.add(exercise.wording)
        yield exercise
