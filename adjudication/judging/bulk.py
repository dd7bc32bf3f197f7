"""Which of a selection of instances take a label in bulk, and which are left alone."""

from dataclasses import dataclass

from django.core.exceptions import ValidationError

from corpora.formats.parts.errors import counted
from corpora.gold.revisions import sources_of
from corpora.models import Corpus, Instance
from corpora.split_policy import BULK_LABELS


@dataclass(frozen=True)
class BulkPlan:
    chosen: list[Instance]
    replaced: int
    """How many of the chosen have a label."""
    excluded: int
    test: int
    labelled: int
    """This and the two before it count those that are left alone."""

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.replaced:
            notes.append(f"Labels replaced: {self.replaced:,}.")
        if self.excluded:
            notes.append(f"Left alone: {counted(self.excluded, 'excluded instance')}.")
        if self.test:
            notes.append(f"Left alone: {counted(self.test, 'instance')} of the test split, which is judged blind.")
        if self.labelled:
            advice = "Tick “Replace labels” to change those too."
            notes.append(f"Left alone: {counted(self.labelled, 'instance')} with a label. {advice}")
        return notes


def plan_labels(corpus: Corpus, selected: list[Instance], replace: bool, pass_over: bool) -> BulkPlan:
    """Sort the selected instances into those that take a bulk label and those that are left alone.

    No test instance takes a label, and no label is overwritten unless the caller asks to `replace` it.

    A program names each instance, so one that can't take the label refuses the whole step. A page or a search takes
    in lines that nobody meant to change, so it asks to `pass_over` those. Excluded ones are always passed over.
    """
    included = [instance for instance in selected if not instance.excluded]
    free = [instance for instance in included if BULK_LABELS.allows(instance.split)]
    labelled = sources_of((instance.pk for instance in free), corpus.revision)
    plan = BulkPlan(
        chosen=[instance for instance in free if replace or instance.pk not in labelled],
        replaced=len(labelled) if replace else 0,
        excluded=len(selected) - len(included),
        test=len(included) - len(free),
        labelled=0 if replace else len(labelled),
    )
    if plan.test and not pass_over:
        raise ValidationError(f"The test split is judged blind, and never in bulk. It has {plan.test:,} of these.")
    if plan.labelled and not pass_over:
        advice = "Leave those out, or send replace=true to overwrite them."
        raise ValidationError(f"Nothing was labelled. Already with a label: {plan.labelled:,}. {advice}", "conflict")
    if not plan.chosen:
        raise ValidationError(" ".join(["Nothing was labelled.", *plan.notes]), "conflict")
    return plan
