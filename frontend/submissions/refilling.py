"""Writes the fields that a form sent into that form on a fresh page."""

from urllib.parse import urljoin, urlsplit

from bs4 import BeautifulSoup, Tag
from django.template.loader import render_to_string

Fields = dict[str, list[str]]

_NOT_TYPED = ("hidden", "password", "file", "submit", "button")
"""A hidden field is the fresh page's to set, and a password is never sent back."""


def refill(html: str, address: str, action: str, sent: Fields) -> str:
    """The page at `address`, with the form that posts to `action` as it was sent, and unfolded."""
    page = BeautifulSoup(html, "html.parser")
    for textarea in page.select("textarea"):
        # A browser drops the line break after the tag, and Beautiful Soup keeps it.
        textarea.string = "\n" + textarea.get_text().removeprefix("\n")
    path = urlsplit(action).path
    posting = page.select("form[method=post i]")
    forms = [form for form in posting if urlsplit(urljoin(address, str(form.get("action", "")))).path == path]
    likeness = [_likeness(_controls(page, form), sent) for form in forms]
    if forms and max(likeness) > 0:
        _fill(_controls(page, forms[likeness.index(max(likeness))]), sent)
    elif page.main:
        _show_apart(page.main, sent)
    return str(page)


def _controls(page: BeautifulSoup, form: Tag) -> list[Tag]:
    outside = [control for control in page.select("[form][name]") if control["form"] == form.get("id")]
    return [*form.select(":is(input, select, textarea, button)[name]:not([form])"), *outside]


def _likeness(controls: list[Tag], sent: Fields) -> int:
    """Of forms that post to one address, the one that was sent has its fields, and the same hidden values."""
    names = {control["name"] for control in controls}
    hidden = [control for control in controls if control.get("type") == "hidden"]
    return len(names & sent.keys()) + sum(each.get("value") in sent.get(str(each["name"]), []) for each in hidden)


def _fill(controls: list[Tag], sent: Fields) -> None:
    waiting = {name: iter(values) for name, values in sent.items()}  # fields may share a name
    for control in controls:
        name, kind = str(control["name"]), control.get("type", control.name)
        if kind in _NOT_TYPED or control.has_attr("disabled"):
            continue
        before = str(control)
        if kind in ("checkbox", "radio"):
            _set_flag(control, "checked", control.get("value", "on") in sent.get(name, []))
        elif kind == "select" and (name in sent or control.has_attr("multiple")):
            for option in control.select("option"):
                _set_flag(option, "selected", option.get("value", option.get_text().strip()) in sent.get(name, []))
        elif name in sent and kind == "textarea":
            control.string = "\n" + next(waiting[name], "").replace("\r\n", "\n")
        elif name in sent and (text := next(waiting[name], "")) != control.get("value", ""):
            control["value"] = text
        if str(control) != before:
            for fold in control.find_parents("details"):
                fold["open"] = ""


def _set_flag(tag: Tag, flag: str, is_on: bool) -> None:
    if is_on:
        tag[flag] = ""
    elif tag.has_attr(flag):
        del tag[flag]


def _show_apart(main: Tag, sent: Fields) -> None:
    """The form is gone, as when its campaign has closed. What reads like prose is shown, to be copied."""
    prose = [text for name, texts in sent.items() if "password" not in name for text in texts if " " in text.strip()]
    if prose:
        main.insert(0, BeautifulSoup(render_to_string("frontend/parts/typed.html", {"texts": prose}), "html.parser"))
