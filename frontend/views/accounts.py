"""Signing in, the first account, password resets, and a user's own settings."""

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import LoginView
from django.core.exceptions import NON_FIELD_ERRORS
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts import identities
from accounts.administration import revocable_tokens
from accounts.links import create_first_account, live_links, reset_password, user_to_reset
from accounts.models import OneTimeLink
from accounts.tokens import create_token
from corpora.api.base import user_of
from frontend.forms.corpora import PASSWORD_ADVICE, AccountForm, SignInForm


class SignIn(LoginView):
    template_name = "frontend/sign_in.html"
    form_class = SignInForm

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        status = 429 if form.has_error(NON_FIELD_ERRORS, "throttled") else 200
        return self.render_to_response(self.get_context_data(form=form), status=status)


def spent_link(request: HttpRequest, advice: str) -> HttpResponse:
    context = {"heading": "This link has been used or has expired", "text": advice}
    return render(request, "frontend/notice.html", context, status=404)


@login_not_required
def setup(request: HttpRequest, secret: str) -> HttpResponse:
    if not live_links(OneTimeLink.Purpose.SETUP, secret).exists():
        return spent_link(
            request, "If the first account exists, sign in. If not, “wsdweb setup_link” prints a new link."
        )
    form = AccountForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        create_first_account(secret, form.save(commit=False))
        login(request, form.instance)
        return redirect("home")
    return render(request, "frontend/setup.html", {"form": form})


@login_not_required
def reset(request: HttpRequest, secret: str) -> HttpResponse:
    if (user := user_to_reset(secret)) is None:
        return spent_link(request, "Ask an administrator for a new one.")
    form = SetPasswordForm(user, request.POST if request.method == "POST" else None, label_suffix="")
    if form.is_valid():
        reset_password(secret, user, form.cleaned_data["new_password1"])
        login(request, user)
        messages.success(request, "Your password is changed. Your other sign-ins, tokens and open links have ended.")
        return redirect("home")
    form.fields["new_password1"].help_text, form.fields["new_password2"].help_text = PASSWORD_ADVICE, ""
    return render(request, "frontend/reset.html", {"form": form})


@never_cache
def settings(request: HttpRequest) -> HttpResponse:
    user, secret = user_of(request), ""
    form = PasswordChangeForm(user, request.POST if "old_password" in request.POST else None, label_suffix="")
    if "name" in request.POST:
        _, secret = create_token(user, request.POST["name"].replace("\0", "").strip() or "Token")
    elif "disconnect" in request.POST:
        identities.disconnect(user)
        messages.success(request, "Only your password signs in to this account now.")
        return redirect("settings")
    elif form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed.")
        return redirect("settings")
    form.fields["old_password"].widget.attrs.pop("autofocus")
    form.fields["new_password1"].help_text = form.fields["new_password2"].help_text = ""
    context = {
        "form": form,
        "secret": secret,
        "tokens": user.tokens.all(),
        "has_password": identities.has_password(user),
        "connected_as": identities.connected_name(user),
    }
    return render(request, "frontend/settings.html", context)


@require_POST
def revoke_token(request: HttpRequest, id: int) -> HttpResponse:
    token = get_object_or_404(revocable_tokens(request.user), pk=id)
    token.delete()
    messages.success(request, f"The token “{token.name}” is revoked.")
    if token.user_id == request.user.pk:
        return redirect("settings")
    return redirect("account", token.user_id)
