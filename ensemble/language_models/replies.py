"""Reads a chat completion as a distribution over the senses on offer, or as an abstention with its cause."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

LONGEST_TEXT = 2000
_THINKING = re.compile(r"\s*<think>.*?</think>", re.DOTALL)
_ANSWER = re.compile(
    r"""[\s*_#>"'`(\[]*
    (?:(?:the|correct|answer|sense|number|is)\b[\s*_:#"'`(\[]*)*
    (?P<number>[0-9]{1,6})(?![^\W_])""",
    re.IGNORECASE | re.VERBOSE,
)
_SECOND_NUMBER = re.compile(
    r"""[*_"'`)\]]*[.:][0-9]                                                  # 1.5
    | [*_"'`)\]]*(?:[ \t,/&–-]|\b(?:or|and|sense)\b)+[0-9]+\b(?![\w%])        # 1 or 2
    | [^\n]*\n\s*[0-9]+[.)]?(?:\s|$)                                          # a list of the senses""",
    re.IGNORECASE | re.VERBOSE,
)
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Outcome(StrEnum):
    ANSWERED = "answered"
    TIMED_OUT = "timed_out"
    REFUSED = "refused"
    CUT = "cut"
    NOT_OFFERED = "not_offered"
    UNREADABLE = "unreadable"
    FAILED = "failed"


OUTCOMES: dict[str, str] = {
    Outcome.ANSWERED: "Answered",
    Outcome.TIMED_OUT: "Timed out",
    Outcome.REFUSED: "Refused",
    Outcome.CUT: "Cut short",
    Outcome.NOT_OFFERED: "Chose a sense that was not offered",
    Outcome.UNREADABLE: "Named no single sense",
    Outcome.FAILED: "The endpoint gave an error",
}


class NotACompletion(Exception):
    """The body is not in the shape of a chat completion."""


@dataclass(frozen=True)
class Reading:
    """What a reply comes to."""

    outcome: str
    text: str = ""
    """What the model wrote or, failing that, what went wrong."""
    sense: str = ""
    probabilities: dict[str, float] | None = None
    """By sense. None if it abstained, or the server gave no log probabilities."""
    reason: str = ""

    @property
    def distribution(self) -> dict[str, float]:
        return self.probabilities or ({self.sense: 1.0} if self.outcome == Outcome.ANSWERED else {})


def read_reply(completion: Any, senses: Sequence[str]) -> Reading:
    """Only a whole reply that starts with one offered sense is an answer."""
    try:
        choice = completion["choices"][0]
        message, finish = choice["message"], choice.get("finish_reason")
        content, refusal = _text_of(message.get("content")), message.get("refusal")
    except (LookupError, TypeError, AttributeError) as error:
        raise NotACompletion from error
    if refusal or finish == "content_filter":
        return Reading(Outcome.REFUSED, storable(str(refusal or content)))
    thinking = _THINKING.match(content)
    said = content[thinking.end() :] if thinking else content
    text = storable(said)
    if finish in ("length", "abort", "error"):
        return Reading(Outcome.CUT, text)

    found = _ANSWER.match(said)
    if found is None:
        first_line, _, rest = text.partition("\n")
        if (name := first_line.strip(" *`\"'().")) in senses:
            return Reading(Outcome.ANSWERED, text, name, reason=rest.strip())
        return Reading(Outcome.UNREADABLE, text)
    if _SECOND_NUMBER.match(said, found.end()):
        return Reading(Outcome.UNREADABLE, text)
    number = int(found["number"])
    if not 1 <= number <= len(senses):
        return Reading(Outcome.NOT_OFFERED, text)
    probabilities = _probabilities(choice.get("logprobs"), said, found.span("number"), senses)
    reason = storable(said[found.end() :].lstrip(" \t\r\n*_\"'`)].:,–—-"))
    return Reading(Outcome.ANSWERED, text, senses[number - 1], probabilities, reason)


def storable(text: str) -> str:
    """Short, and without the characters that a database refuses."""
    return _UNSTORABLE.sub("\ufffd", text.strip()[:LONGEST_TEXT])


def _text_of(content: Any) -> str:
    """Some servers give the content as a list of parts."""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content or () if part["type"] == "text")


def _probabilities(logprobs: Any, said: str, span: tuple[int, int], senses: Sequence[str]) -> dict[str, float] | None:
    """Each sense's share of the probability that went to offered numbers. None if the tokens don't show it."""
    try:
        masses = _masses_of_numbers(logprobs["content"], said, span)
    except (LookupError, TypeError, ValueError, OverflowError):
        return None
    offered = {senses[number - 1]: mass for number, mass in masses.items() if 1 <= number <= len(senses) and mass > 0}
    total = sum(offered.values())
    if not masses.get(int(said[slice(*span)])) or not math.isfinite(total) or not total:
        return None
    return {sense: mass / total for sense, mass in offered.items()}


def _masses_of_numbers(tokens: list[Any], said: str, span: tuple[int, int]) -> dict[int, float]:
    """Follow the tokens of the chosen number, and credit each alternative on the way to the number that it makes.

    Many tokenizers write 12 as two tokens. Where 1 was chosen, the token after it says how much went to 10 to 19.
    """
    # The tokens may start with thinking that the content lacks.
    spelt = "".join(token["token"] for token in tokens)
    thought = spelt.rfind("</think>")
    lead = said[: span[1]].lstrip()
    end = spelt.index(lead, max(thought, 0)) + len(lead)
    start = end - (span[1] - span[0])

    masses: dict[int, float] = defaultdict(float)
    digits, path, place = "", 1.0, 0
    for token in tokens:
        first, place = place, place + len(token["token"])
        if place <= start:
            continue
        if first > end:
            break
        going_on = 0.0
        for other in token.get("top_logprobs") or ():
            more = _leading_digits(other["token"], is_first=not digits)
            if more and other["token"] != token["token"]:
                masses[int(digits + more)] += path * math.exp(other["logprob"])
                going_on += math.exp(other["logprob"])
        if first == end:
            path *= max(1 - going_on, math.exp(token["logprob"]))
            break
        chosen = math.exp(token["logprob"])
        if digits:  # what did not go on with any digit ended the number here
            masses[int(digits)] += path * max(0.0, 1 - going_on - chosen)
        digits, path = spelt[start : min(place, end)], path * chosen
    masses[int(digits)] += path
    has_alternatives = any(token.get("top_logprobs") for token in tokens)
    return masses if has_alternatives else {}


def _leading_digits(token: str, is_first: bool) -> str:
    found = re.match(r"[0-9]{1,6}", token.lstrip() if is_first else token)
    return found[0] if found else ""
