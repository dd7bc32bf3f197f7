"""The form that sets up a campaign's open link."""

from typing import Any

from django import forms

from adjudication.crowd import links
from adjudication.crowd.models import OpenLink

_GROUPS = {
    "door": ("cap", "expires_at", "parameter", "id_prompt"),
    "consent": ("consent",),
    "steps": ("practice", "qualification", "pass_mark", "quota"),
    "endings": links.ENDINGS,
}


class OpenLinkForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = OpenLink
        fields = [*links.SETTINGS]
        widgets = {
            "expires_at": forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M"),
            "consent": forms.Textarea({"rows": 5, "dir": "auto"}),
        }
        labels = {
            "cap": "Places",
            "expires_at": "Expires (UTC)",
            "parameter": "Parameter with the id",
            "id_prompt": "Without an id, ask for",
            "practice": "Practice items",
            "qualification": "Qualification items",
            "pass_mark": "Pass mark (%)",
            "quota": "Answers from each person",
            "completed_code": "Completion code",
            "completed_url": "Return address",
            "failed_code": "Code if they don't qualify",
            "failed_url": "Address if they don't qualify",
            "no_work_code": "Code if no work is left",
            "no_work_url": "Address if no work is left",
        }
        help_texts = {
            "parameter": "As your platform adds it to the link.",
            "id_prompt": "Such as “Your student number”. Empty: people stay anonymous.",
            "consent": "People must agree to it before they join, and that is recorded. Markdown works. Empty: none.",
            "practice": "Each is followed by the right answer.",
            "qualification": "Check items, with one try and no feedback.",
            "pass_mark": "Of the qualification's items.",
            "quota": "Empty: until the work runs out.",
        }

    def __init__(self, data: Any, link: OpenLink) -> None:
        current = {name: getattr(link, name) for name in links.SETTINGS}
        super().__init__(data, initial=current, label_suffix="")

    def groups(self) -> dict[str, list[forms.BoundField]]:
        return {group: [self[name] for name in names] for group, names in _GROUPS.items()}
