from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm

from accounts.models import User
from corpora.models import Corpus
from ensemble.learning.config import DEFAULT_PRESET, OPTIONS, PRESETS, Option


class AccountForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": ""}

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, label_suffix="", **options)
        self.fields["password1"].help_text = "At least eight characters, and not a common one."
        self.fields["password2"].help_text = ""


class CorpusForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Corpus
        fields = ["name", "description", "hide_test_scores"]
        widgets = {"description": forms.Textarea({"rows": 3})}


class LaunchForm(forms.Form):
    """Shows the options of one preset; choosing another fetches that one's."""

    preset = forms.ChoiceField(choices=[(name, preset.label) for name, preset in PRESETS.items()])
    options_of = forms.CharField(widget=forms.HiddenInput, required=False)
    seed = forms.IntegerField(min_value=0, required=False, help_text="Fixes the folds and any sampling.")
    revision = forms.CharField(label="Gold revision", required=False, help_text="latest, imported, or a number.")

    def __init__(self, data: Any = None, preset: str = DEFAULT_PRESET) -> None:
        preset = preset if preset in PRESETS else DEFAULT_PRESET
        initial = PRESETS[preset].config.to_dict() | {"options_of": preset, "revision": "latest"}
        super().__init__(data, initial=initial, label_suffix="")
        self.fields |= {option.name: _field(option) for option in OPTIONS}

    @property
    def presets(self) -> dict[str, Any]:
        return PRESETS

    @property
    def options(self) -> list[forms.BoundField]:
        return [self[name] for name in (*(option.name for option in OPTIONS), "seed", "revision")]

    def choices(self) -> dict[str, Any]:
        given = self.cleaned_data
        chosen = {"preset": given["preset"], "seed": given["seed"] or 0, "revision": given["revision"]}
        if given["options_of"] == given["preset"]:
            usual = PRESETS[given["preset"]].config.to_dict()
            chosen |= {o.name: given[o.name] for o in OPTIONS if given[o.name] != usual[o.name]}
        return chosen


def _field(option: Option) -> forms.Field:
    shared: dict[str, Any] = {"label": option.label, "help_text": option.help, "required": False}
    if option.kind == "many":
        return forms.MultipleChoiceField(choices=option.choices, widget=forms.CheckboxSelectMultiple, **shared)
    if option.kind == "one":
        return forms.ChoiceField(choices=option.choices, **shared)
    return forms.BooleanField(**shared) if option.kind == "flag" else forms.CharField(**shared)
