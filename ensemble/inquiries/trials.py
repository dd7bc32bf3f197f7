"""What a trial of a prompt shows."""

from dataclasses import dataclass

from corpora.models import Instance, Sense, prefetch_text
from corpora.split_policy import LEARNING
from ensemble.language_models.replies import OUTCOMES, Reading
from ensemble.models import Inquiry
from ensemble.predictions.results import Results


@dataclass(frozen=True)
class Tried:
    instance: Instance
    prompt: str
    outcome: str
    """In words."""
    reply: str
    sense: Sense | None
    probability: float | None
    ensemble: Sense | None
    gold: list[Sense]
    """Never a test instance's, as a prompt must not be tuned on the key."""

    @property
    def is_right(self) -> bool:
        return self.sense in self.gold

    @property
    def ensemble_is_right(self) -> bool:
        return self.ensemble in self.gold


def describe_trial(inquiry: Inquiry) -> list[Tried]:
    """The instances that have been asked about so far."""
    results = Results(inquiry.base)
    chosen = results.column(results.consensus).best
    asked = inquiry.questions.exclude(outcome="").select_related("instance__lexelt")
    tried = []
    for question in asked.prefetch_related(prefetch_text("instance__passage"), "instance__lexelt__senses"):
        instance, reading = question.instance, Reading(**question.reading)
        senses = {sense.pk: sense for sense in instance.lexelt.senses.all()}
        row = int(results.rows.of(instance.pk))
        tried.append(
            Tried(
                instance=instance,
                prompt=question.prompt,
                outcome=OUTCOMES[reading.outcome],
                reply=reading.text,
                sense=next((each for each in senses.values() if reading.sense and each.name == reading.sense), None),
                probability=(reading.probabilities or {}).get(reading.sense),
                ensemble=senses.get(int(chosen[row])),
                gold=[senses[key] for key in results.gold.senses(row)] if LEARNING.allows(instance.split) else [],
            )
        )
    return tried
