"""The form that launches a training run."""

from functools import cached_property
from typing import Any, NamedTuple

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS

from corpora.models import Corpus
from ensemble.learning.config import DEFAULT_PRESET, OPTIONS, PRESETS, Option, Preset, describe_encoders, make_config
from ensemble.runs.allowed_models import allowed_models
from ensemble.runs.launching import NO_ENCODER
from ensemble.runs.training_time import Estimator
from frontend.leading.waiting_time import describe


class Offer(NamedTuple):
    """A preset, as it would be for one corpus."""

    name: str
    preset: Preset
    encoders: str
    time: str
    options: dict[str, Any]
    """The values that choosing it fills in."""


class LaunchForm(forms.Form):
    """Starts a training run. Choosing a preset fills in the options, and `options_of` says which one did."""

    preset = forms.ChoiceField(choices=[(name, preset.label) for name, preset in PRESETS.items()])
    options_of = forms.CharField(widget=forms.HiddenInput, required=False)
    instead = forms.ChoiceField(choices=[(name, name) for name in PRESETS], required=False)
    seed = forms.IntegerField(min_value=0, required=False, help_text="Fixes the folds and any sampling.")
    revision = forms.CharField(
        label="Gold revision", required=False, help_text="latest, imported, a number or a release."
    )

    def __init__(self, corpus: Corpus, data: Any = None) -> None:
        self.estimator = Estimator(corpus)
        self.language = corpus.language
        self.words = corpus.lexelts.count()
        preset = (data or {}).get("options_of")
        if preset not in PRESETS:
            preset = DEFAULT_PRESET
        usual = make_config(preset, language=self.language, words=self.words).to_dict()
        super().__init__(data, initial=usual | {"options_of": preset, "revision": "latest"}, label_suffix="")
        self.fields |= {option.name: _field(option) for option in OPTIONS}
        self.fields[
            "encoders"
        ].help_text += f" Separate them with commas. Allowed: {', '.join(allowed_models(corpus))}."

    @cached_property
    def offers(self) -> list[Offer]:
        found = []
        for name, preset in PRESETS.items():
            config = make_config(name, language=self.language, words=self.words)
            usual = config.to_dict()
            values = {option.name: self.fields[option.name].prepare_value(usual[option.name]) for option in OPTIONS}
            time = describe(self.estimator.estimate(config))
            found.append(Offer(name, preset, describe_encoders(config, self.language), time, values))
        return found

    @property
    def lacks_encoder(self) -> bool:
        return self.has_error(NON_FIELD_ERRORS, NO_ENCODER)

    @property
    def options(self) -> list[forms.BoundField]:
        return [self[name] for name in (*(option.name for option in OPTIONS), "seed", "revision")]

    def choices(self) -> dict[str, Any]:
        """The arguments of `runs.launch`."""
        given = self.cleaned_data
        chosen = {"preset": given["preset"], "seed": given["seed"] or 0, "revision": given["revision"]}
        if given["instead"]:
            return chosen | {"preset": given["instead"]}
        if not given["options_of"]:
            return chosen
        options = {option.name: given[option.name] for option in OPTIONS}
        if given["options_of"] == given["preset"]:
            return chosen | options
        # With scripts off, the options are still another preset's. Those that the user changed are kept.
        return chosen | {name: value for name, value in options.items() if name in self.changed_data}


class _NamesField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return self.clean(self.prepare_value(initial)) != self.clean(data)

    def clean(self, value: Any) -> list[str]:
        return sorted({name.strip() for name in super().clean(value).split(",")} - {""})


def _field(option: Option) -> forms.Field:
    shared: dict[str, Any] = {"label": option.label, "help_text": option.help, "required": False}
    if option.kind == "many":
        return forms.MultipleChoiceField(choices=option.choices, widget=forms.CheckboxSelectMultiple, **shared)
    if option.kind == "one":
        return forms.ChoiceField(choices=option.choices, **shared)
    if option.kind == "names":
        return _NamesField(**shared)
    return forms.BooleanField(**shared) if option.kind == "flag" else forms.CharField(**shared)
