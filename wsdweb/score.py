"""`wsdweb score`: the official scorer on plain files."""

import argparse
import json
import re
import sys
from collections import defaultdict

from corpora.formats.answers import Matcher, read_answers, read_key
from corpora.formats.parts.errors import InputError
from corpora.formats.records import AnswerLine, SenseMap
from corpora.formats.sensemap import links_any, read_sense_map
from corpora.formats.source import Source
from corpora.importing.matching.keys import describe_lines
from corpora.importing.matching.misspelt_labels import KnownLabels
from ensemble.evaluation.scorer import GRAINS, Score, score_answers

_STRAY_COLUMN = re.compile(r"#|[01][.,]\d+$")
"""A remark or a confidence after the sense."""


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("wsdweb score", description="Score an answer file by its task's official rules.")
    parser.add_argument("answers", metavar="ANSWERS")
    parser.add_argument("key", metavar="KEY")
    parser.add_argument("--sensemap", metavar="PATH", help="needed for the mixed and coarse grains")
    parser.add_argument("--grain", choices=GRAINS, default="fine")
    parser.add_argument("--json", action="store_true", help="print the counts, and the ratios as fractions")
    options = parser.parse_args(arguments)
    if options.grain != "fine" and not options.sensemap:
        sys.exit(f"A {options.grain}-grained score needs a sense map. Give --sensemap, or leave out --grain.")
    try:
        answers = read_answers(Source.from_path(options.answers))
        key = read_key(Source.from_path(options.key))
        sense_map = read_sense_map(Source.from_path(options.sensemap)) if options.sensemap else None
        if options.grain != "fine" and sense_map is not None:
            _require_links(options.sensemap, sense_map, key)
        notes = _doubts(options.answers, answers, key)
    except InputError as error:
        sys.exit(str(error))
    for note in notes:
        print(note, file=sys.stderr)
    score = score_answers(answers, key, options.grain, sense_map)
    print(json.dumps(score.as_dict() | {"grain": options.grain}) if options.json else _text(score, options.grain))


def _require_links(file: str, sense_map: SenseMap, key: list[AnswerLine]) -> None:
    """Refuses a map under which the fine score would be printed as another grain's."""
    if not links_any(sense_map, (sense for line in key for sense in line.senses)):
        raise InputError("it links none of the senses in the key; is it for another corpus?", file, 1)


def _doubts(file: str, answers: list[AnswerLine], key: list[AnswerLine]) -> list[str]:
    """Notes on slips in the answer file's form, which the official rules would silently score as wrong."""
    matcher = Matcher(((line.lexelt, line.instance, line) for line in key), exact_ids=True)
    senses: dict[str, set[str]] = defaultdict(set)
    for line in key:
        senses[line.lexelt].update(line.senses)
    labels = {word: KnownLabels(own) for word, own in senses.items()}
    everywhere = set().union(*senses.values())
    unknown, repeated, misspelt, foreign, trailing, answered = [], [], [], [], [], set[int]()
    for line in answers:
        if (gold := matcher.find(line.lexelt, line.instance)) is None:
            unknown.append(line)
        elif gold.line in answered:
            repeated.append(line)
        else:
            answered.add(gold.line)
            strays = [sense for sense in line.senses if sense not in senses[gold.lexelt]]
            if any(map(labels[gold.lexelt].resembled_by, strays)):
                misspelt.append(line)
            if not line.weights and (unheard := set(strays) - everywhere):
                foreign.append(line)
                if any(_STRAY_COLUMN.match(sense) for sense in unheard & {*line.senses[1:]}):
                    trailing.append(line)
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
