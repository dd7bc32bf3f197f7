"""What an import tells its user of likely mistakes, and of how its instances were chosen."""

import unicodedata
from collections import Counter, defaultdict

from corpora.formats.contract import ReadFile
from corpora.formats.harvest import Sampling
from corpora.formats.records import LexeltRecord


def guessed_encodings(files: list[ReadFile]) -> list[str]:
    doubts = [file.doubt for file in files if file.doubt]
    more = [f"The encoding of {len(doubts) - 5:,} more files was guessed."] * (len(doubts) > 5)
    advice = ["If any of that is garbled, import the files again, naming their encoding or saved as UTF-8."]
    return doubts[:5] + more + advice * bool(doubts)


def unlisted_labels(lexelts: list[LexeltRecord]) -> list[str]:
    """A label that its word's inventory lacks may be a typing error."""
    unlisted = Counter(
        f"{sense} ({lexelt.name})"
        for lexelt in lexelts
        if lexelt.senses
        for instance in lexelt.instances
        for sense in instance.senses
        if instance.line and sense not in lexelt.senses and sense not in ("U", "P")
    )
    examples = ", ".join([*unlisted][:10]) + ", …" * (len(unlisted) > 10)
    return [f"Labels that the definitions lack, kept as senses of their own: {examples}"] * bool(unlisted)


def spelt_alike(lexelts: list[LexeltRecord]) -> list[str]:
    spellings = defaultdict(list)
    for lexelt in lexelts:
        spellings[unicodedata.normalize("NFKC", lexelt.name).casefold().strip(".")].append(lexelt.name)
    alike = [" and ".join(names) for names in spellings.values() if len(names) > 1]
    return [f"Kept as separate words, though spelt almost alike: {'; '.join(alike[:10])}"] * bool(alike)


def origin(files: list[ReadFile], sampling: Sampling) -> str:
    listed = sum(len(file.contents.instances) for file in files)
    steps = [f"Instances imported as their files had them: {listed:,}."] * bool(listed)
    if documents := sum(len(file.contents.documents) for file in files):
        drawn = f"up to {sampling.per_word:,} at random (seed {sampling.seed})" if sampling.per_word else "all"
        steps.append(f"Documents searched: {documents:,}. Repeated sentences were dropped.")
        steps.append(f"Occurrences kept for each word: {drawn}.")
        if left_out := [f"{form} ({word})" for word, forms in sampling.left_out.items() for form in forms]:
            steps.append(f"Forms left out: {', '.join(left_out)}.")
    return " ".join(steps)
