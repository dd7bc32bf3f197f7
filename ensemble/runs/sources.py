"""Reads the stored answers that a combination is made of."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress

import numpy as np

from corpora.models import Instance
from corpora.text.arrays import Floats, Ints
from ensemble.combiners import COMBINERS
from ensemble.evaluation.folds import FOLDS, NO_FOLD
from ensemble.learning.output import Answers, WordOutput
from ensemble.learning.recombine import StoredWord
from ensemble.learning.unseen import ordinary_senses
from ensemble.learning.word import Entry
from ensemble.models import InnerBlock, PredictionBlock, Run, TrainedWord
from ensemble.predictions import blocks
from ensemble.predictions.arrays import NONE, Mask
from ensemble.predictions.blocks import KEY, Keys, Predictions, folds_by_instance
from ensemble.predictions.inner import inner_scores
from ensemble.predictions.results import Results
from ensemble.runs import outputs
from ensemble.runs.launching import finished_runs
from ensemble.runs.words import LoadedWord, load_words, sense_keys


@dataclass(frozen=True)
class SourceWord:
    lexelt: int
    instances: Keys
    senses: Keys
    word: StoredWord


class Sources:
    """The systems that a run combines."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._results = results = Results(run)
        self.systems = results.group()
        self._choices = results.choices(self.systems.values())
        self._training = results.in_split(Instance.Split.TRAIN) & results.labelled
        answered = (self._choices[:, self._training] != NONE).any(axis=1)
        self.silent_on_training: list[str] = []
        if self._training.any():
            self.silent_on_training = [name for name, some in zip(self.systems, answered, strict=True) if not some]
        trained = finished_runs(run.corpus).filter(kind=Run.Kind.TRAINING)
        self.folds_from = trained.filter(systems__combined_in=run).first() or trained.first()
        """The run whose folds the held-out answers followed: a source's, or else the latest."""

    @property
    def answers_training(self) -> bool:
        """The score of a few of the systems is not the combination's, so it has none unless most answer."""
        return 2 * len(self.silent_on_training) < len(self.systems)

    @property
    def answerable(self) -> Mask:
        """The rows that the combination answers or learns on."""
        rows = self._results.scope()
        return rows if self.answers_training else rows & (~self._training | self._results.learnt_on)

    def _labels_of_set(self, instances: Keys) -> tuple[tuple[str, ...], ...]:
        """The gold of those that are in the set which the run learns on. No other label is passed on."""
        results = self._results
        rows = results.rows.of(instances).tolist()
        keys = (results.gold.senses(row) if results.learnt_on[row] else () for row in rows)
        return tuple(tuple(results.senses[key].name for key in senses) for senses in keys)

    def words(self, lexelts: Collection[int]) -> Iterator[SourceWord]:
        """Those of these words for which there is any sense to choose."""
        stored = defaultdict(list)
        found = PredictionBlock.objects.filter(lexelt__in=lexelts, system__in=self.systems.values())
        for system, block in blocks.read(found):
            stored[block.lexelt].append((system, block))
        keys = sense_keys(lexelts)
        followed = {
            word.lexelt_id: word for word in TrainedWord.objects.filter(run=self.folds_from, lexelt__in=lexelts)
        }
        on_set = "learn_on" in self._run.config
        kept = {} if on_set else self._kept_outputs(lexelts)
        uploaded = {} if on_set else self._uploaded_inner(lexelts)
        for loaded in load_words(self._run, lexelts):
            lexelt, word = loaded.lexelt, loaded.word
            used = {sense for _, block in stored[lexelt] for sense in block.senses.tolist()}
            gold = self._labels_of_set(loaded.instances) if on_set else word.gold
            used.update(keys[lexelt][name] for senses in gold for name in senses)
            listed = self._listed(word.entry) if used else ()
            used.update(keys[lexelt][name] for name in listed)
            # In a run's own order, so that ties fall as they do there.
            places = {name: place for place, name in enumerate(word.entry.inventory)}
            names = [name for name, key in keys[lexelt].items() if key in used]
            names.sort(key=lambda name: (places.get(name, len(places)), name))
            if not names:
                continue
            senses = np.array([keys[lexelt][name] for name in names], KEY)
            # The set's own answers are not kept, so one fold does for it.
            folds = np.where([*map(bool, gold)], 0, NO_FOLD) if on_set else _folds(loaded, followed.get(lexelt))
            answers = self._answers(loaded.instances, senses, stored[lexelt])
            inner = dict(self._inner(loaded.instances, names, folds, kept.get(lexelt, {})))
            for name, given in uploaded.get(lexelt, {}).items():
                if (scores := inner_scores(given, loaded.instances, senses, folds)) is not None:
                    inner[name] = scores
            combinable = StoredWord(word.name, word.entry.pos, tuple(names), folds, gold, answers, inner, listed)
            yield SourceWord(lexelt, loaded.instances, senses, combinable)

    def _listed(self, entry: Entry) -> tuple[str, ...]:
        """The senses that take the doubt where every system gives the same answer, if the combiner has any."""
        if not COMBINERS[self._run.config["combiner"]].only_calibrates:
            return ()
        return tuple(compress(entry.inventory, ordinary_senses(entry, entry.inventory)))

    def _answers(self, instances: Keys, senses: Keys, stored: list[tuple[int, Predictions]]) -> dict[str, Answers]:
        column_of = {sense: column for column, sense in enumerate(senses.tolist())} | {NONE: NONE}
        distributions = {system.pk: np.zeros((len(instances), len(senses))) for system in self.systems.values()}
        for system, block in stored:
            columns = [column_of[sense] for sense in block.senses.tolist()]
            included = np.isin(block.instances, instances)
            places = np.searchsorted(instances, block.instances[included])
            distributions[system][places[:, None], columns] = block.distribution[included]
        rows = self._results.rows.of(instances)
        choices = self._choices[:, rows]
        if not self.answers_training:
            choices[:, self._training[rows] & ~self._results.learnt_on[rows]] = NONE
        return {
            name: Answers(distributions[system.pk], np.array([column_of[sense] for sense in chosen.tolist()], int))
            for (name, system), chosen in zip(self.systems.items(), choices, strict=True)
        }

    def _uploaded_inner(self, lexelts: Collection[int]) -> dict[int, dict[str, InnerBlock]]:
        """By lexelt and system, the inner answers that came with uploaded ones."""
        names = {system.pk: name for name, system in self.systems.items()}
        found: dict[int, dict[str, InnerBlock]] = defaultdict(dict)
        for block in InnerBlock.objects.filter(lexelt__in=lexelts, system__in=names):
            found[block.lexelt_id][names[block.system_id]] = block
        return found

    def _kept_outputs(self, lexelts: Collection[int]) -> dict[int, dict[int, tuple[Keys, WordOutput]]]:
        """By lexelt and run, what the sources' runs kept of their members' answers, with the instances' keys."""
        runs = {system.run_id for system in self.systems.values() if system.role in ("baseline", "member")}
        words = TrainedWord.objects.filter(run__in=runs, lexelt__in=lexelts).exclude(fingerprint="")
        kept: dict[int, dict[int, tuple[Keys, WordOutput]]] = defaultdict(dict)
        with suppress(FileNotFoundError):
            for word, data in outputs.read(words.order_by("run", "lexelt")):
                kept[word.lexelt_id][word.run_id] = np.frombuffer(word.instances, KEY), WordOutput.from_bytes(data)
        return kept

    def _inner(
        self,
        instances: Keys,
        senses: list[str],
        folds: Ints,
        kept: dict[int, tuple[Keys, WordOutput]],
    ) -> Iterator[tuple[str, Floats]]:
        """The inner answers of each system whose run kept them, for these very folds."""
        training = folds != NO_FOLD
        for name, system in self.systems.items():
            if system.run_id not in kept:
                continue
            keys, output = kept[system.run_id]
            if output.inner_scores is None or system.name not in output.members:
                continue
            theirs = output.folds != NO_FOLD
            if np.array_equal(keys[theirs], instances[training]) and (output.folds[theirs] == folds[training]).all():
                rows = np.searchsorted(instances, keys[output.order[output.sorted_folds != NO_FOLD]])
                columns = [senses.index(sense) for sense in output.senses]
                inner = np.full((FOLDS, len(instances), len(senses)), -np.inf)
                inner[:, rows[:, None], columns] = output.inner_scores[:, output.members.index(system.name)]
                yield name, inner


def _folds(loaded: LoadedWord, followed: TrainedWord | None) -> Ints:
    """The word's own folds, but for the instances to which the followed run gave one."""
    folds = np.array(loaded.word.folds, int)
    if followed is None:
        return folds
    fold_of = folds_by_instance(followed.instances, followed.folds)
    theirs = np.array([fold_of.get(key, NO_FOLD) for key in loaded.instances.tolist()], int)
    return np.where((folds != NO_FOLD) & (theirs != NO_FOLD), theirs, folds)
