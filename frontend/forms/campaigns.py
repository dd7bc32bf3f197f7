"""The forms that plan a campaign and change its settings."""

from typing import Any

from django import forms
from django.urls import reverse

from adjudication.access import possible_judges
from adjudication.campaigns.managing import CHANGEABLE
from adjudication.models import ORDERS, Campaign, Origin
from corpora.fields import filter_menu
from corpora.models import Corpus
from corpora.split_policy import MODEL_ADVICE
from corpora.vocabulary import vocabulary_of
from ensemble.predictions.filters import PARTS_OF_SPEECH
from ensemble.runs.launching import runs_to_follow
from frontend.controls import MOST_IN_MENU, word_choices

_SPLITS = [("", "Training and unlabelled"), ("train", "Training"), ("unlabelled", "Unlabelled"), ("test", "Test")]
_GROUPS = {
    "instances": ("run", "split", "pos", "field", "budget", "reading_order"),
    "people": ("judges", "overlap", "checks"),
    "terms": ("stop_early", "team", "rule", "review_changes"),
    "shown": ("name", "guidelines", "suggestions"),
    "rest": ("retrain_every", "seed"),
}


class SettingsForm(forms.ModelForm):  # type: ignore[type-arg]
    """What can be changed while a campaign runs."""

    team = forms.MultipleChoiceField(
        required=False, widget=forms.CheckboxSelectMultiple, help_text="With none ticked: all, and whoever joins later."
    )

    class Meta:
        model = Campaign
        fields = [name for name in CHANGEABLE if name != "team"]
        widgets = {"guidelines": forms.Textarea({"rows": 5, "dir": "auto"})}
        labels = {"suggestions": "Show annotators the ensemble's suggestion", "retrain_every": "Retrain after every"}
        help_texts = {
            "guidelines": "Shown to each annotator before they start, and one key away afterwards. Markdown works.",
            "suggestions": "Faster, but those judgements are not blind, and are left out of agreement.",
            "retrain_every": "So many settled instances. What nobody has begun is then reordered. Empty: by hand.",
        }

    def __init__(self, corpus: Corpus, data: Any, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial, label_suffix="")
        self._offer("team", [(user.username, user.username) for user in possible_judges(corpus)])

    def _offer(self, name: str, choices: list[tuple[Any, str]]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = choices

    def settings(self) -> dict[str, Any]:
        return dict(self.cleaned_data)


class PlanForm(SettingsForm):
    order = forms.ChoiceField(choices=ORDERS, widget=forms.RadioSelect)
    run = forms.TypedChoiceField(coerce=int, empty_value=None, required=False)
    split = forms.ChoiceField(choices=_SPLITS, required=False)
    pos = forms.ChoiceField(label="Part of speech", required=False)
    field = forms.ChoiceField(required=False)
    words = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    overlap = forms.FloatField(
        label="Share that everyone judges (%)", min_value=0, max_value=100, help_text="Drawn at random, for agreement."
    )

    class Meta(SettingsForm.Meta):
        fields = [*SettingsForm.Meta.fields, "budget", "judges", "checks", "rule", "review_changes", "seed"]
        fields += ["reading_order", "stop_early"]
        labels = SettingsForm.Meta.labels | {
            "judges": "People for each instance",
            "stop_early": "Stop early where people agree, and ask more on a tie",
            "checks": "Check items",
            "reading_order": "In reading order",
            "rule": "An answer becomes gold when",
            "review_changes": "Only an adjudicator may change existing gold",
        }
        help_texts = SettingsForm.Meta.help_texts | {
            "budget": "The most instances. Empty: all.",
            "judges": "Two or more give agreement.",
            "stop_early": "It stops once an answer is clearly ahead. A tie at the number above asks up to two more.",
            "checks": "With known answers, mixed in for everyone.",
            "rule": "Anything else goes to an adjudicator.",
            "review_changes": "",
            "seed": "Fixes the random draws.",
        }

    def __init__(self, corpus: Corpus, data: Any, asked: dict[str, Any]) -> None:
        usual = {"name": f"Campaign {corpus.campaigns.count() + 1}", "order": Origin.LEAST_CONSENSUS, "budget": 200}
        asked = {name: value for name, value in asked.items() if name != "order" or value in Origin.values}
        super().__init__(corpus, data, initial=usual | {"overlap": 0} | asked)
        runs = [(run.pk, f"Run {run.pk} ({run.title})") for run in runs_to_follow(corpus)]
        self._offer("run", runs or [("", "None yet")])
        filters = filter_menu(corpus)
        if linked := self["field"].value():  # a list may have been narrowed in a way that the menu lacks
            filters.setdefault(linked, linked)
        self._offer("field", [("", "All"), *filters.items()])
        if not filters:
            del self.fields["field"]
        used = vocabulary_of(corpus).keys_by_pos
        self._offer("pos", [("", "All"), *((pos, label) for pos, label in PARTS_OF_SPEECH.items() if pos in used)])
        if len(used) < 2:
            del self.fields["pos"]
        known = vocabulary_of(corpus).by_name
        self.word_search = reverse("words", args=[corpus.pk]) if len(known) > MOST_IN_MENU else ""
        ticked = [name for name in self["words"].value() or () if name in known]
        self._offer("words", word_choices(set(ticked) if self.word_search else known))

    def clean_split(self) -> str:
        """The order that was ticked to begin with gives way where no model may choose."""
        split: str = self.cleaned_data["split"]
        if not MODEL_ADVICE.allows(split) and self.cleaned_data.get("order") == Origin.LEAST_CONSENSUS:
            self.cleaned_data["order"] = Origin.RANDOM
        return split

    def settings(self) -> dict[str, Any]:
        given = super().settings()
        return given | {"overlap": given["overlap"] / 100}

    def groups(self) -> dict[str, list[forms.BoundField]]:
        return {group: [self[name] for name in names if name in self.fields] for group, names in _GROUPS.items()}
