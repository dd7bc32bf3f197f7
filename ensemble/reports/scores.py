"""Official scores as plain records, for programs."""

from typing import Any

from ensemble.predictions.filters import Filters
from ensemble.predictions.results import SPLIT_TITLES, Results


def score_rows(results: Results, filters: Filters) -> list[dict[str, Any]]:
    rows = []
    splits = [filters.split] if filters.split else list(SPLIT_TITLES)
    for split in splits:
        scored = results.scope(split, filters.word, filters.pos, filters.field) & results.asked & results.labelled
        systems = results.answering(results.group(filters.among or "all"), scored) if scored.any() else {}
        relabelled = int(results.test_relabelled.sum()) if split == "test" else 0
        for name, system in systems.items():
            rows.append(
                {"system": name, "split": split, "grain": results.grain, "revision": results.revision}
                | results.credit(system).score(scored).as_dict()
                | {"relabelled": relabelled}
            )
    return rows
