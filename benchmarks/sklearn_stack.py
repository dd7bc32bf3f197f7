"""The baseline for speed: the stack that a user of scikit-learn would write, one word at a time in one process."""

import re
import warnings
from collections.abc import Sequence

from sklearn.dummy import DummyClassifier
from sklearn.ensemble import StackingClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline

from benchmarks.words import KeyedWord, load_words
from corpora.text.context import Context

TOKEN = re.compile(r"\w+|[^\w\s]")
FEWEST_TO_STACK = 10
NGRAMS = ((-1,), (1,), (-2,), (2,), (-2, -1), (-1, 1), (1, 2), (-3, -2, -1), (1, 2, 3))


def run_baseline(words: Sequence[KeyedWord]) -> float:
    """Cross-validate five-fold, fit on everything and answer the test set. Returns its accuracy, from 0 to 1.

    `words` come from `benchmarks.words.load_words`.
    """
    right = total = 0
    for word in words:
        rows = [features(context) for context in word.contexts]
        training = [row for row, senses in zip(rows, word.gold, strict=True) if senses]
        labels = [senses[0] for senses in word.gold if senses]
        test = [(row, senses) for row, senses in zip(rows, word.key, strict=True) if senses]
        model = stack() if len(labels) >= FEWEST_TO_STACK else DummyClassifier()
        with warnings.catch_warnings(action="ignore"):  # rare senses are missing from some folds
            cross_val_predict(model, training, labels, cv=KFold(min(5, len(labels)), shuffle=True, random_state=0))
            answers = model.fit(training, labels).predict([row for row, _ in test])
        right += sum(answer in senses for answer, (_, senses) in zip(answers, test, strict=True))
        total += len(test)
    return right / total


def stack() -> Pipeline:
    members = [
        ("bayes", MultinomialNB(alpha=0.1)),
        ("logistic", LogisticRegression(C=10, max_iter=1000)),
        ("neighbours", KNeighborsClassifier(metric="cosine")),
    ]
    inner_folds = KFold(4, shuffle=True, random_state=0)
    return make_pipeline(
        DictVectorizer(), StackingClassifier(members, LogisticRegression(max_iter=1000), cv=inner_folds)
    )


def features(context: Context) -> dict[str, float]:
    """A bag of words weighted by distance, the target's form, and the n-grams around it."""
    start, end = context.spans[0]
    left, right = (TOKEN.findall(text.lower()) for text in (context.text[:start], context.text[end:]))
    at = {**dict(enumerate(right, 1)), **{-distance: token for distance, token in enumerate(reversed(left), 1)}}
    row = {f"target={context.text[start:end]}": 1.0}
    for offset in sorted(at, key=abs):
        row.setdefault(at[offset], abs(offset) ** -0.5)
    for offsets in NGRAMS:
        row[f"{offsets}={' '.join(at.get(offset, '') for offset in offsets)}"] = 1.0
    return row


if __name__ == "__main__":
    print(f"{run_baseline(load_words('senseval2-english')):.1%}")
