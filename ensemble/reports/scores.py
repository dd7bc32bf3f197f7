"""Official scores as plain records, for programs."""

from typing import Any

from ensemble.predictions.filters import Query
from ensemble.predictions.results import SPLIT_TITLES, Results


def score_rows(results: Results, query: Query) -> list[dict[str, Any]]:
    rows = []
    for split in [query.split] if query.split else SPLIT_TITLES:
        scored = results.scope(split, query.word, query.pos) & results.asked & results.labelled
        systems = results.answering(results.group(query.among or "all"), scored) if scored.any() else {}
        for name, system in systems.items():
            rows.append(
                {"system": name, "split": split, "grain": results.grain, "revision": results.revision}
                | results.credit(system).score(scored).as_dict()
            )
    return rows
