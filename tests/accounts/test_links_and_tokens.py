from datetime import timedelta

import pytest
from django.core.management import call_command
from django.test import Client
from django.utils import timezone
from rest_framework.test import APIClient

from accounts.links import new_setup_path
from accounts.models import ApiToken, OneTimeLink, User
from corpora.members import invite
from tests.support import api_as

ACCOUNT = {"username": "first", "password1": "a long password", "password2": "a long password"}


def test_the_first_account_needs_the_link_which_works_once(client, db):
    replaced, path = new_setup_path(), new_setup_path()
    front = client.get("/")
    assert "wsdweb setup_link" in front.text
    assert path.split("/")[2] not in front.text
    assert client.post(replaced, ACCOUNT).status_code == 404

    assert client.post(path, ACCOUNT).url == "/"
    assert client.post(path, ACCOUNT | {"username": "second"}).status_code == 404
    assert [(user.username, user.is_superuser) for user in User.objects.all()] == [("first", True)]
    assert new_setup_path() is None


def test_a_weak_password_does_not_spend_the_link(client, db):
    path = new_setup_path()
    assert "too short" in client.post(path, ACCOUNT | {"password1": "a", "password2": "a"}).text
    assert client.post(path, ACCOUNT).status_code == 302


def test_an_invitation_admits_one_person_in_its_role(client, sample, user):
    path = invite(sample, "adjudicator", user)[1]
    client.post(path, ACCOUNT)
    assert sample.memberships.get(user__username="first").role == "adjudicator"
    assert not User.objects.get(username="first").is_superuser
    assert client.get(path).status_code == 404


def test_an_invitation_expires(client, sample, user):
    path = invite(sample, "viewer", user)[1]
    OneTimeLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert client.post(path, ACCOUNT).status_code == 404


def test_a_corpus_keeps_its_last_manager(api, client, sample, user):
    client.force_login(user)
    client.post(invite(sample, "viewer", user)[1])
    path = f"/api/v1/members/{sample.memberships.get().pk}/"
    assert (api.patch(path, {"role": "viewer"}).status_code, api.delete(path).status_code) == (400, 400)
    assert sample.memberships.get().role == "manager"


@pytest.mark.parametrize("scheme", ["Bearer", "Token"])
def test_a_token_is_shown_once_stored_hashed_and_can_be_revoked(api, scheme):
    made = api.post("/api/v1/tokens/", {"name": "script"}).json()
    secret = made["token"]
    assert secret not in str(list(ApiToken.objects.values())) + api.get("/api/v1/tokens/").text
    script = APIClient(headers={"Authorization": f"{scheme} {secret}"})
    assert script.get("/api/v1/corpora/").status_code == 200
    api.delete(f"/api/v1/tokens/{made['id']}/")
    assert script.get("/api/v1/corpora/").status_code == 401


def test_a_reset_link_sets_a_password_once_and_ends_other_sessions(client, user, capsys):
    elsewhere, password = Client(), dict.fromkeys(("new_password1", "new_password2"), "another long password")
    elsewhere.force_login(user)
    administrator = api_as(User.objects.create_superuser("root"))
    replaced = administrator.post(f"/api/v1/accounts/{user.pk}/reset/").json()["url"]
    call_command("reset_link", "manager")
    path = capsys.readouterr().out.strip().removeprefix("http://127.0.0.1:8000")
    assert client.post(replaced, password).status_code == 404
    assert client.post(path, password).url == "/"
    assert client.post(path, password).status_code == 404
    assert User.objects.get(pk=user.pk).check_password("another long password")
    assert (client.get("/settings/").status_code, elsewhere.get("/settings/").status_code) == (200, 302)
