"""The forms for signing in, a new account, a corpus's settings and launching a run."""

from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm
from django.core.exceptions import NON_FIELD_ERRORS

from accounts.models import User
from accounts.rates import attempt_to_sign_in
from corpora.models import Corpus
from ensemble.learning.config import DEFAULT_PRESET, OPTIONS, PRESETS, Option, Preset, describe_encoders, make_config
from ensemble.runs.allowed_models import allowed_models
from ensemble.runs.launching import NO_ENCODER

PASSWORD_ADVICE = "At least eight characters, and not a common one."


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        assert self.request
        with attempt_to_sign_in(self.cleaned_data.get("username", ""), self.request.META.get("REMOTE_ADDR", "")):
            return super().clean()


class AccountForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": ""}

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, label_suffix="", **options)
        self.fields["password1"].help_text = PASSWORD_ADVICE
        self.fields["password2"].help_text = ""


class CorpusForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Corpus
        fields = ["name", "description", "hide_test_scores"]
        widgets = {"description": forms.Textarea({"rows": 3})}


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

    @property
    def presets(self) -> list[tuple[str, Preset, str, dict[str, Any]]]:
        """Each with the encoders that it gives this corpus's language, and the values that it fills in."""
        found = []
        for name, preset in PRESETS.items():
            config = make_config(name, language=self.language, words=self.words)
            usual = config.to_dict()
            values = {option.name: self.fields[option.name].prepare_value(usual[option.name]) for option in OPTIONS}
            found.append((name, preset, describe_encoders(config, self.language), values))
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
