"""`wsdweb score`: the official scorer on plain files."""

import argparse
import json
import re
import sys
from collections import defaultdict

from corpora.formats.answers import Matcher, read_answers, read_key
from corpora.formats.errors import InputError
from corpora.formats.keying import describe_lines
from corpora.formats.labels import KnownLabels
from corpora.formats.records import AnswerLine
from corpora.formats.sensemap import note_if_idle, read_sense_map
from corpora.formats.source import Source
from ensemble.evaluation.scorer import GRAINS, Score, score_answers

_STRAY_COLUMN = re.compile(r"#|[01][.,]\d+$")
"""A remark or a confidence after the sense."""


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("wsdweb score", description="Score an answer file by the official SENSEVAL rules.")
    parser.add_argument("answers", metavar="ANSWERS")
    parser.add_argument("key", metavar="KEY")
    parser.add_argument("--sensemap", metavar="PATH", help="without one, every grain is the fine one")
    parser.add_argument("--grain", choices=GRAINS, default="fine")
    parser.add_argument("--json", action="store_true", help="print the counts, and the ratios as fractions")
    options = parser.parse_args(arguments)
    try:
        answers, key = read_answers(Source.from_path(options.answers)), read_key(Source.from_path(options.key))
        sense_map = read_sense_map(Source.from_path(options.sensemap)) if options.sensemap else None
        notes = _doubts(options.answers, answers, key)
    except InputError as error:
        sys.exit(str(error))
    if options.grain != "fine" and sense_map is None:
        notes.append(f"With no --sensemap, the {options.grain} score is the fine one.")
    elif options.grain != "fine" and sense_map:
        notes += note_if_idle(options.sensemap, sense_map, (sense for line in key for sense in line.senses))
    for note in notes:
        print(note, file=sys.stderr)
    score = score_answers(answers, key, options.grain, sense_map)
    print(json.dumps(score.as_dict() | {"grain": options.grain}) if options.json else _text(score, options.grain))


def _doubts(file: str, answers: list[AnswerLine], key: list[AnswerLine]) -> list[str]:
    """The official rules score whatever is written, so a slip in the file's form only lowers the figure."""
    matcher = Matcher(((line.lexelt, line.instance, line) for line in key), exact_ids=True)
    senses: dict[str, set[str]] = defaultdict(set)
    for line in key:
        senses[line.lexelt].update(line.senses)
    labels, everywhere = {word: KnownLabels(own) for word, own in senses.items()}, set().union(*senses.values())
    unknown, repeated, misspelt, foreign, trailing, answered = [], [], [], [], [], set[int]()
    for line in answers:
        if (gold := matcher.find(line.lexelt, line.instance)) is None:
            unknown.append(line)
        elif gold.line in answered:
            repeated.append(line)
        else:
            answered.add(gold.line)
            strays = [sense for sense in line.senses if sense not in senses[gold.lexelt]]
            misspelt += [line] * any(map(labels[gold.lexelt].resembled_by, strays))
            if not line.weights and (unheard := set(strays) - everywhere):
                foreign.append(line)
                trailing += [line] * any(_STRAY_COLUMN.match(sense) for sense in unheard & {*line.senses[1:]})
    if not answered:
        raise InputError("no line is for an instance of the key; is it for another corpus?", file, 1)
    remarks = (
        (unknown, "not in the key, so ignored"),
        (repeated, "repeated, so ignored"),
        (misspelt, "with a sense that the key spells or separates another way, so counted wrong"),
        (
            foreign if len(foreign) > len(answered) / 2 else trailing,
            "with a sense that is nowhere in the key, such as a stray column",
        ),
    )
    return [describe_lines(file, lines, what) for lines, what in remarks if lines]


def _text(score: Score, grain: str) -> str:
    return (
        f"{grain.capitalize()}-grained score\n"
        f"precision {score.precision:7.2%}  ({score.correct:.2f} correct of {score.attempted:.2f} attempted)\n"
        f"recall    {score.recall:7.2%}  ({score.correct:.2f} correct of {score.total} in the key)\n"
        f"F1        {score.f1:7.2%}\n"
        f"coverage  {score.coverage:7.2%}"
    )
