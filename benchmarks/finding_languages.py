"""Finding words in plain text of six languages, against the lemmas of the Parallel Universal Dependencies treebanks.

python -m benchmarks.finding_languages

The finder gets a treebank's commonest nouns and verbs, and its sentences as they were written. A find is right if it
overlaps a token with that lemma and part of speech, which counts once. A token with no lemma stands for its form.
"""

import gzip
from collections import Counter
from functools import cache
from typing import NamedTuple

from benchmarks.measure import print_table
from benchmarks.public_data import DATA
from corpora.formats.parts.registry import read_file
from corpora.formats.source import Source
from corpora.text.context import ParsedWord
from corpora.text.finding import Entry, Finder

LANGUAGES = {"ar": "Arabic", "zh": "Chinese", "de": "German", "ko": "Korean", "th": "Thai", "tr": "Turkish"}
WORDS = 30
_LISTED = {"NOUN": "n", "VERB": "v"}


class Score(NamedTuple):
    right: int
    found: int
    marked: int

    @property
    def cells(self) -> list[str]:
        shares = self.right / self.found, self.right / self.marked, 2 * self.right / (self.found + self.marked)
        return [f"{100 * share:.1f}" for share in shares]


@cache
def treebank(language: str) -> list[tuple[str, list[ParsedWord]]]:
    """Each document's text, which its tokens and their spacing give back, and its words."""
    data = gzip.decompress((DATA / f"treebanks/{language}_pud.conllu.gz").read_bytes())
    documents = read_file(Source(f"{language}.conllu", data), "text").contents.documents
    return [(document.text, [word for sentence in document.sentences for word in sentence]) for document in documents]


def lemma_of(word: ParsedWord) -> str:
    return word.lemma or word.form


def score(language: str, ranks: slice = slice(WORDS), by_tag: bool = True, shortest: int = 2) -> Score:
    """Of the lemmas with at least `shortest` characters. Without `by_tag`, a token of any part of speech will do."""
    documents = treebank(language)
    tokens = (word for _, words in documents for word in words if any(map(str.isalpha, word.form)))
    counts = Counter((lemma_of(word), _LISTED[word.universal_tag]) for word in tokens if word.universal_tag in _LISTED)
    chosen = [word for word, _ in counts.most_common() if len(word[0]) >= shortest][ranks]
    entries = [Entry(f"{lemma}.{pos}" if by_tag else lemma, lemma, pos) for lemma, pos in chosen]
    finder, names = Finder(language, entries), {entry.name for entry in entries}

    def name_of(word: ParsedWord) -> str:
        return f"{lemma_of(word)}.{_LISTED.get(word.universal_tag)}" if by_tag else lemma_of(word)

    right = found = marked = 0
    for text, words in documents:
        unfound = [word for word in words if name_of(word) in names]
        marked += len(unfound)
        for hit in finder.find(text):
            found += 1
            same = (word for word in unfound if name_of(word) == hit.word)
            if word := next((word for word in same if word.start < hit.end and hit.start < word.end), None):
                unfound.remove(word)
                right += 1
    return Score(right, found, marked)


def main() -> None:
    rows = []
    for language, name in LANGUAGES.items():
        others = score(language, by_tag=False), score(language, shortest=1), score(language, slice(WORDS, 10 * WORDS))
        rows.append((name, [*score(language).cells, *(other.cells[2] for other in others)]))
    columns = ["Precision", "Recall", "F1", "Any tag", "With one-character lemmas", f"The next {9 * WORDS} words"]
    print_table(f"The {WORDS} commonest nouns and verbs", columns, rows)


if __name__ == "__main__":
    main()
