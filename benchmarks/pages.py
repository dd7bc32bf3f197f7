"""The report and list pages, with SENSEVAL-2 English, a `paper` run and all its submissions loaded.

python -m benchmarks.pages [--semcor] [POSTGRESQL_URL]

With --semcor it is SemCor, ALL, WordNet and the eight published systems.
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.deployment import Deployment, deployment
from benchmarks.measure import import_flags, percentile, print_machine, print_table, seconds_for
from benchmarks.public_data import DATA

CORPUS, ROUNDS = "senseval2-english", 20
PAGES = {
    "Dashboard": "/corpora/1/",
    "Concordance, sorted": "/corpora/1/instances/?sort=left&page={page}",
    "Concordance, searched": "/corpora/1/instances/?search={lemma}",
    "Systems": "/corpora/1/systems/",
    "Statistics": "/tables/?corpus=1",
    "Accuracy": "/runs/1/?split=test",
    "Accuracy, mixed grain": "/runs/1/?split=test&grain=mixed&word={word}",
    "Agreement of all systems": "/runs/1/reports/agreement/?split=test&among=all&measure=kappa",
    "Words": "/runs/1/reports/words/",
    "Confusion": "/runs/1/reports/confusion/?word={word}",
    "Significance of all pairs": "/runs/1/reports/significance/?split=test&among=all",
    "Confidence": "/runs/1/reports/confidence/?split=test",
    "Weights": "/runs/1/reports/weights/",
    "Compare": "/runs/2/reports/compare/?run=1",
    "Disagreements": "/runs/1/instances/?among=all&page={page}",
    "Suspect gold": "/runs/1/suspects/?page={page}",
    "Instance": "/instances/{instance}/?run=1",
    "Predictions, by REST": "/api/v1/runs/1/predictions/?page={page}",
}
ALL_WORDS_PAGES = {name: path for name, path in PAGES.items() if "mixed" not in name} | {
    "Dashboard, searched": "/corpora/1/?search={lemma}",
    "Word search": "/corpora/1/words/?search={lemma}",
    "Senses": "/corpora/1/senses/?word={word}",
    "New campaign": "/corpora/1/campaigns/new/",
    "Words, cross-validated": "/runs/1/reports/words/?split=train&page={page}",
    "Confusion": "/runs/1/reports/confusion/?word={word}&split=train",
    "Words, by REST": "/api/v1/corpora/1/words/?page={page}",
}


def load(installed: Deployment, semcor: bool) -> None:
    flags, answers = import_flags(CORPUS), DATA / CORPUS / "submissions"
    if semcor:
        tested = DATA / "all-words-benchmark"
        flags = ["--train", DATA / "semcor", "--test", tested / "ALL.data.xml"]
        flags += ["--key", tested / "ALL.gold.key.txt", "--inventory", "/usr/share/wordnet"]
        answers = tested / "systems"
    installed.run("import_corpus", "english", *flags)
    installed.run("train", "english", "--preset", "standard" if semcor else "paper")
    installed.run("train", "english", "--preset", "paper", "--members", "naive_bayes", "cosine")
    installed.run("import_answers", "english", answers)


def measure(postgresql: str, semcor: bool) -> dict[str, list[float]]:
    seconds = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder), postgresql) as installed:
        load(installed, semcor)
        installed.serve()
        words, browser = installed.client()("corpora/1/words/")["results"], installed.browser()
        for number, word in enumerate(words[: ROUNDS + 1]):
            choices = {"page": number + 1, "word": word["name"], "lemma": word["lemma"], "instance": 600 * number + 1}
            for name, path in (ALL_WORDS_PAGES if semcor else PAGES).items():
                seconds[name].append(seconds_for(browser, installed.url + path.format(**choices)))
    return seconds


if __name__ == "__main__":
    print_machine()
    urls = ["", *(argument for argument in sys.argv[1:] if argument != "--semcor")]
    databases = zip(("SQLite", "PostgreSQL"), urls, strict=False)
    found = {name: measure(url, "--semcor" in sys.argv) for name, url in databases}
    print_table(
        f"Milliseconds: the server's first answer, and the 95th percentile of the next {ROUNDS}",
        [f"{database}, {which}" for database in found for which in ("first", "95%")],
        (
            (n, [percentile(part) for own in found.values() for part in (own[n][:1], own[n][1:])])
            for n in found["SQLite"]
        ),
    )
