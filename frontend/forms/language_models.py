"""The forms that register an endpoint and ask a language model."""

from dataclasses import asdict
from typing import Any

from django import forms

from corpora.models import Corpus
from ensemble.inquiries.endpoints import allowed_endpoints
from ensemble.inquiries.terms import MAX_PROMPT_LENGTH, NUMBERS, SPLIT_CHOICES, Terms
from ensemble.models import Endpoint

_GROUPS = {
    "instances": ("endpoint", "share", "split", "sample"),
    "wording": ("prompt", "guidelines"),
    "extras": ("examples", "reply_tokens"),
    "reason": ("reason",),
    "caps": ("max_requests", "max_tokens"),
}


class EndpointForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="What managers will choose it by.")
    url = forms.CharField(
        label="Address", max_length=500, help_text="Where the API starts, as in http://localhost:8080/v1."
    )
    model = forms.CharField(max_length=200, help_text="As the server names it.")
    key = forms.CharField(
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="Empty for a server that wants none. It is never shown again, and backups leave it out.",
    )
    remove_key = forms.BooleanField(required=False, label="Remove the key")
    concurrency = forms.IntegerField(label="Requests at once")
    timeout = forms.FloatField(label="Seconds to wait for a reply")

    def __init__(self, endpoint: Endpoint, data: Any) -> None:
        shown = {name: getattr(endpoint, name) for name in ("name", "url", "model", "concurrency", "timeout")}
        super().__init__(data, initial=shown, label_suffix="")
        if endpoint.has_key:
            self.fields["key"].help_text = "A key is stored. Leave this empty to keep it."
        else:
            del self.fields["remove_key"]

    def changes(self) -> dict[str, Any]:
        changes = dict(self.cleaned_data)
        is_removed = changes.pop("remove_key", False)
        return changes | {"key": changes["key"] or ("" if is_removed else None)}


class AskForm(forms.Form):
    endpoint = forms.TypedChoiceField(label="Model", coerce=int)
    share = forms.FloatField(
        label="Share to ask about (%)", min_value=0.01, max_value=100, help_text="Those that the run is least sure of."
    )
    split = forms.ChoiceField(label="Of which instances", choices=SPLIT_CHOICES.items(), required=False)
    prompt = forms.CharField(
        max_length=MAX_PROMPT_LENGTH,
        widget=forms.Textarea({"rows": 14, "dir": "auto"}),
        help_text="What is in braces is filled in. The senses are numbered, and {answer} asks for a number.",
    )
    guidelines = forms.CharField(
        required=False, max_length=MAX_PROMPT_LENGTH, widget=forms.Textarea({"rows": 3, "dir": "auto"})
    )
    reason = forms.BooleanField(required=False, label="Ask for a short reason, which the instance's page shows")

    def __init__(self, corpus: Corpus, data: Any, start: Terms) -> None:
        super().__init__(data, initial=asdict(start) | {"share": f"{100 * start.share:g}"}, label_suffix="")
        self.endpoints = {endpoint.pk: endpoint for endpoint in allowed_endpoints(corpus)}
        menu = self.fields["endpoint"]
        assert isinstance(menu, forms.ChoiceField)
        menu.choices = [(key, f"{endpoint.name} ({endpoint.model})") for key, endpoint in self.endpoints.items()]
        for name, number in NUMBERS.items():
            self.fields[name] = forms.IntegerField(
                label=number.label,
                min_value=number.least,
                max_value=number.most,
                help_text=number.help,
                required=name not in _GROUPS["caps"],
            )

    @property
    def groups(self) -> dict[str, list[forms.BoundField]]:
        return {group: [self[name] for name in names] for group, names in _GROUPS.items()}

    def chosen(self) -> tuple[Endpoint, Terms]:
        given = dict(self.cleaned_data)
        endpoint = self.endpoints[given.pop("endpoint")]
        return endpoint, Terms(**given | {"share": given["share"] / 100})
