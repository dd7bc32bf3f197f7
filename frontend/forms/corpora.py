"""The forms for signing in, a new account and a corpus's settings."""

from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm

from accounts.models import User
from accounts.rates import attempt_to_sign_in
from corpora.models import Corpus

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
