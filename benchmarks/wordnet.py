"""WordNet 3.0's words, from Debian's `wordnet-base` or the folder that `WNSEARCHDIR` names."""

import os
from collections import defaultdict
from pathlib import Path

from corpora.text.finding import Entry

WORDNET = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))


def wordnet_entries() -> list[Entry]:
    """Each with its irregular forms."""
    entries = []
    for part in ("noun", "verb", "adj", "adv"):
        forms = defaultdict(list)
        for form, *lemmas in map(str.split, (WORDNET / f"{part}.exc").read_text().splitlines()):
            for lemma in lemmas:
                forms[lemma].append(form)
        for line in (WORDNET / f"index.{part}").read_text().splitlines():
            if not line.startswith(" "):
                lemma, pos, _ = line.split(maxsplit=2)
                entries.append(Entry(f"{lemma}.{pos}", lemma, pos, forms.get(lemma, ())))
    return entries
