"""How much text the database holds for SENSEVAL-2 all-words, over the text itself.

python -m benchmarks.stored_text
"""

import tempfile
from pathlib import Path
from xml.etree import ElementTree

from benchmarks.deployment import deployment
from benchmarks.public_data import DATA

CORPUS = DATA / "unified-all-words" / "senseval2.data.xml"


def times_stored(file: Path) -> dict[str, float]:
    """Runs inside an installation whose one corpus is this all-words file: what it keeps, over the file's words."""
    from django.db.models import Sum, TextField
    from django.db.models.functions import Cast, Length

    from corpora.models import Instance, Passage

    def characters(model: type[Instance | Passage], *columns: str) -> int:
        return sum(model.objects.aggregate(**{f"all_{c}": Sum(Length(Cast(c, TextField()))) for c in columns}).values())

    words = [word.text or "" for sentence in ElementTree.parse(file).iter("sentence") for word in sentence]
    stored = {
        "Passages, with their tags and parses": characters(Passage, "text", "tags", "parse"),
        "The concordance's sort keys": characters(Instance, "before", "form", "after"),
    }
    return {part: size / len(" ".join(words)) for part, size in stored.items()}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder)) as installed:
        installed.environment["PYTHONPATH"] = str(Path(__file__).parents[1])
        installed.run("import_corpus", "all-words", "--test", CORPUS)
        report = (
            "from benchmarks.stored_text import *\nfor each in times_stored(CORPUS).items(): print('%s: %.2f' % each)"
        )
        print(installed.run("shell", "-v0", "-c", report).stdout, end="")


if __name__ == "__main__":
    main()
