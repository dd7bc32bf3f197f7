"""The report and list pages, with SENSEVAL-2 English, a `paper` run and all its submissions loaded.

python -m benchmarks.pages [POSTGRESQL_URL]
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.deployment import deployment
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


def measure(postgresql: str) -> dict[str, list[float]]:
    seconds = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder), postgresql) as installed:
        installed.run("import_corpus", "english", *import_flags(CORPUS))
        installed.run("train", "english", "--preset", "paper")
        installed.run("train", "english", "--preset", "paper", "--members", "naive_bayes", "cosine")
        installed.run("import_answers", "english", DATA / CORPUS / "submissions")
        installed.serve()
        words, browser = installed.client()("corpora/1/words/")["results"], installed.browser()
        for number, word in enumerate(words[: ROUNDS + 1]):
            choices = {"page": number + 1, "word": word["name"], "lemma": word["lemma"], "instance": 600 * number + 1}
            for name, path in PAGES.items():
                seconds[name].append(seconds_for(browser, installed.url + path.format(**choices)))
    return seconds


if __name__ == "__main__":
    print_machine()
    found = {name: measure(url) for name, url in zip(("SQLite", "PostgreSQL"), ["", *sys.argv[1:]], strict=False)}
    print_table(
        f"Milliseconds: the server's first answer, and the 95th percentile of the next {ROUNDS}",
        [f"{database}, {which}" for database in found for which in ("first", "95%")],
        ((n, [percentile(part) for own in found.values() for part in (own[n][:1], own[n][1:])]) for n in PAGES),
    )
