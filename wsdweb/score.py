"""`wsdweb score`: the official scorer on plain files."""

import argparse
import json
import sys

from corpora.formats.answers import Matcher, read_answers, read_key
from corpora.formats.errors import InputError
from corpora.formats.keying import describe_lines
from corpora.formats.records import AnswerLine
from corpora.formats.sensemap import read_sense_map
from corpora.formats.source import Source
from ensemble.evaluation.scorer import GRAINS, Score, score_answers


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
        _report_unknown(options.answers, answers, key)
    except InputError as error:
        sys.exit(str(error))
    if options.grain != "fine" and sense_map is None:
        print(f"With no --sensemap, the {options.grain} score is the fine one.", file=sys.stderr)
    score = score_answers(answers, key, options.grain, sense_map)
    print(json.dumps(score.as_dict() | {"grain": options.grain}) if options.json else _text(score, options.grain))


def _report_unknown(file: str, answers: list[AnswerLine], key: list[AnswerLine]) -> None:
    matcher = Matcher(((line.lexelt, line.instance, line) for line in key), exact_ids=True)
    unknown = [line for line in answers if matcher.find(line.lexelt, line.instance) is None]
    if len(unknown) == len(answers):
        raise InputError("no line is for an instance of the key; is it for another corpus?", file, 1)
    if unknown:
        print(describe_lines(file, unknown, "not in the key, so ignored"), file=sys.stderr)


def _text(score: Score, grain: str) -> str:
    return (
        f"{grain.capitalize()}-grained score\n"
        f"precision {score.precision:7.2%}  ({score.correct:.2f} correct of {score.attempted:.2f} attempted)\n"
        f"recall    {score.recall:7.2%}  ({score.correct:.2f} correct of {score.total} in the key)\n"
        f"F1        {score.f1:7.2%}\n"
        f"coverage  {score.coverage:7.2%}"
    )
