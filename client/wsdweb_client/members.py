"""Trains any model on a run's folds, as the run trains its own members."""

import copy
import inspect
from collections.abc import Callable, Iterable, Mapping
from itertools import combinations
from typing import Any, Protocol

import pandas as pd
from tqdm.auto import tqdm

Distribution = dict[str, float]
_FOLDS = range(1, 6)
_UNSEEN = 0
"""Stands for the fold of an instance that is in none."""


class Model(Protocol):
    """Anything like a scikit-learn classifier that reads a DataFrame of instances.

    `fit(instances, senses)` learns. If it takes one argument, the frame has the columns `sense` and `gold`.
    `predict_proba(instances)` gives an array with the columns `classes_`, a DataFrame with a column for each
    sense, or a mapping from senses to probabilities for each row. An empty mapping or a row of zeros abstains.
    """

    def fit(self, *args: Any, **kwargs: Any) -> object: ...

    def predict_proba(self, instances: Any, /) -> Any: ...


ModelOrMaker = Model | Callable[[], Model]


def cross_validate(
    model: ModelOrMaker, dataset: pd.DataFrame, per_word: bool, inner: bool, progress: bool
) -> pd.DataFrame:
    """An answer for each instance of the dataset, from a copy of the model that never saw its fold.

    With `inner`, each training instance is also answered without each other fold. A combiner then learns a fold's
    weights from models that never saw that fold.
    """
    dataset = dataset.reset_index(drop=True)
    fold_of = dataset["fold"].fillna(_UNSEEN).astype(int)
    left_out: list[tuple[int, ...]] = [(_UNSEEN,), *((fold,) for fold in _FOLDS)]
    if inner:
        left_out += combinations(_FOLDS, 2)
    groups = [rows for _, rows in dataset.groupby("lexelt", sort=False)] if per_word else [dataset]
    outer: dict[int, Distribution] = {}
    inners: list[dict[str, Distribution]] = [{} for _ in dataset.index]
    with tqdm(total=len(groups) * len(left_out), desc="Fitting", unit="fit", disable=not progress) as bar:
        for rows in groups:
            folds = fold_of[rows.index]
            for held in left_out:
                asked = rows[folds.isin(held)]
                answers = _answer(model, rows[~folds.isin([_UNSEEN, *held])], asked, per_word)
                for row, distribution in zip(asked.index, answers, strict=True):
                    if others := set(held) - {fold_of[row]}:
                        inners[row][str(others.pop())] = distribution
                    else:
                        outer[row] = distribution
                bar.update()
    table = dataset[["lexelt", "id", "split"]].assign(distribution=pd.Series(outer, dtype=object))
    return table.assign(inner=pd.Series([each or None for each in inners], dtype=object)) if inner else table


def _answer(model: ModelOrMaker, training: pd.DataFrame, asked: pd.DataFrame, per_word: bool) -> list[Distribution]:
    senses = pd.Series([gold[0] for gold in training["gold"]], dtype=object, name="sense")
    if asked.empty or training.empty:
        return [{} for _ in asked.index]
    if per_word and senses.nunique() == 1:  # there is nothing to learn, and most classifiers refuse
        return [{senses[0]: 1.0} for _ in asked.index]
    fitted = _fresh(model)
    if _takes_labels_apart(fitted):
        fitted.fit(_without_labels(training), senses)
    else:
        fitted.fit(_without_labels(training).assign(gold=training["gold"].to_numpy(), sense=senses))
    given = _distributions(fitted, fitted.predict_proba(_without_labels(asked)), len(asked))
    labelled: dict[str, set[str]] = {}
    for lexelt, gold in zip(training["lexelt"], training["gold"], strict=True):
        labelled.setdefault(lexelt, set()).update(gold)
    known = set().union(*labelled.values(), *asked["candidates"])
    if any(given) and not any(known.intersection(each) for each in given):
        stray = next(sense for each in given for sense in each)
        raise ValueError(f"predict_proba names no sense of the corpus, but others such as {stray!r}.")
    return [
        _among(distribution, labelled.get(lexelt, set()).union(candidates))
        for distribution, lexelt, candidates in zip(given, asked["lexelt"], asked["candidates"], strict=True)
    ]


def _without_labels(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.drop(columns=["gold", "fold"]).reset_index(drop=True)


def _fresh(model: Any) -> Model:
    """A copy to fit, so that no fold's model remembers another's labels."""
    if isinstance(model, type) or not hasattr(model, "fit"):
        made = model() if callable(model) else model
    else:
        made = model.__sklearn_clone__() if hasattr(model, "__sklearn_clone__") else copy.deepcopy(model)
    if not (hasattr(made, "fit") and hasattr(made, "predict_proba")):
        raise TypeError(f"A model needs fit and predict_proba, and this {type(made).__name__} lacks one.")
    fresh: Model = made
    return fresh


def _takes_labels_apart(model: Model) -> bool:
    try:
        inspect.signature(model.fit).bind("instances", "senses")
    except TypeError:
        return False
    return True


def _distributions(model: Model, output: Any, size: int) -> list[Distribution]:
    if len(output) != size:
        raise ValueError(f"predict_proba gave {len(output):,} rows for {size:,} instances.")
    rows: Iterable[Mapping[Any, Any]]
    if isinstance(output, pd.DataFrame):
        rows = output.fillna(0).to_dict("records")
    elif all(isinstance(row, Mapping) for row in output):
        rows = output
    elif (classes := getattr(model, "classes_", None)) is not None:
        rows = (dict(zip(classes, row, strict=True)) for row in output)
    else:
        raise TypeError("predict_proba gave an array, so the model needs `classes_` to name its columns.")
    distributions = [{str(sense): float(p) for sense, p in row.items() if p != 0} for row in rows]
    if not all(0 <= p < float("inf") for row in distributions for p in row.values()):
        raise ValueError("predict_proba gave a number that is negative, infinite or NaN.")
    return distributions


def _among(distribution: Distribution, senses: set[str]) -> Distribution:
    """Over the word's own senses alone, as a model of all words spreads its probability over others' too."""
    own = {sense: p for sense, p in distribution.items() if sense in senses}
    total = sum(own.values())
    return {sense: p / total for sense, p in own.items()}
