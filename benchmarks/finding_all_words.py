"""How many of the all-words benchmark's targets `AllWordsFinder` finds in its running text, and how fast.

python -m benchmarks.finding_all_words

The finder gets WordNet's words and the sentences, with no mark, lemma or tag. The benchmark doesn't mark every content
word, so this is recall alone.
"""

import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree import ElementTree

from benchmarks.measure import print_machine, print_table
from benchmarks.public_data import DATA
from benchmarks.wordnet import wordnet_entries
from corpora.formats.parts.names import lexelt_name, part_of_speech
from corpora.text.context import Span
from corpora.text.finding import AllWordsFinder

BENCHMARK = DATA / "all-words-benchmark"
OUTCOMES = ("Lemma and part of speech", "In another multiword", "Another lemma or part of speech", "Passed over")


class Marked(NamedTuple):
    id: str
    lexelt: str
    span: Span


@dataclass
class Text:
    """A document, with a sentence on each line."""

    set: str
    text: str = ""
    targets: list[Marked] = field(default_factory=list)


def read_texts() -> list[Text]:
    texts = []
    for element in ElementTree.parse(BENCHMARK / "ALL.data.xml").iter("text"):
        document = Text(element.attrib["id"].partition(".")[0])
        for sentence in element:
            for word in sentence:
                start = len(document.text)
                document.text += (word.text or "").replace("_", " ")
                if word.tag == "instance":
                    lexelt = lexelt_name(word.attrib["lemma"], part_of_speech(word.attrib["pos"]) or "")
                    document.targets.append(Marked(word.attrib["id"], lexelt, (start, len(document.text))))
                document.text += " "
            document.text += "\n"
        texts.append(document)
    return texts


def outcomes(finder: AllWordsFinder, document: Text) -> Counter[str]:
    at = {place: found for found in finder.find(document.text) for place in range(found.start, found.end)}
    counts = Counter[str]()
    for _, lexelt, span in document.targets:
        if not (found := at.get(span[0])):
            counts[OUTCOMES[3]] += 1
        elif found.word == lexelt:
            counts[OUTCOMES[0]] += 1
        elif (found.start, found.end) != span or found.satellites:
            counts[OUTCOMES[1]] += 1
        else:
            counts[OUTCOMES[2]] += 1
    return counts


def main() -> None:
    entries, texts = wordnet_entries(), read_texts()
    started = time.process_time()
    finder = AllWordsFinder(entries)
    list(finder.find("The first sentence loads the weights."))
    ready = time.process_time()
    by_set: dict[str, Counter[str]] = defaultdict(Counter)
    for document in texts:
        by_set[document.set] += outcomes(finder, document)
    speed = sum(len(document.text.split()) for document in texts) / (time.process_time() - ready)
    by_set["ALL"] = sum(by_set.values(), Counter())
    rows = ((name, [f"{100 * own[each] / own.total():.1f}" for each in OUTCOMES]) for name, own in by_set.items())
    print_machine()
    print_table("Targets, %", OUTCOMES, rows)
    print(f"\n{len(entries):,} entries: ready in {ready - started:.1f} CPU seconds, then {speed:,.0f} tokens a second.")


if __name__ == "__main__":
    main()
