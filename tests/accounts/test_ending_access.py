"""Whoever loses an account, a password or a role keeps no other way in."""

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from rest_framework.test import APIClient

from accounts.links import new_reset_path, new_setup_path
from accounts.models import OneTimeLink, User
from accounts.tokens import create_token
from adjudication.access import possible_judges
from corpora import members
from corpora.models import Corpus
from tests.support import api_as

PASSWORD = "a long password"
NEW_PASSWORD = dict.fromkeys(("new_password1", "new_password2"), "another long password")


@pytest.fixture
def corpus(user):
    corpus = Corpus.objects.create(name="Ours")
    corpus.memberships.create(user=user, role="manager")
    return corpus


@pytest.fixture
def colleague(corpus):
    """The membership of a second manager."""
    return corpus.memberships.create(user=User.objects.create_user("colleague", password=PASSWORD), role="manager")


@pytest.fixture
def root(db):
    return User.objects.create_superuser("root")


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def link(corpus, maker, role="manager"):
    return members.invite(corpus, role, maker)[1]


def opens(path):
    return Client().get(path).status_code == 200


def token_works(secret):
    return APIClient(headers={"Authorization": f"Bearer {secret}"}).get("/api/v1/corpora/").status_code == 200


def test_a_removed_manager_cannot_rejoin_by_their_own_invitation(api, corpus, user, colleague):
    elsewhere = Corpus.objects.create(name="Theirs")
    elsewhere.memberships.create(user=colleague.user, role="manager")
    theirs, ours, unrelated = link(corpus, colleague.user), link(corpus, user), link(elsewhere, colleague.user)
    assert api.delete(f"/api/v1/members/{colleague.pk}/").status_code == 204
    assert signed_in(colleague.user).post(theirs).status_code == 404
    assert [membership.user for membership in corpus.memberships.all()] == [user]
    assert opens(ours)
    assert opens(unrelated)


def test_a_demotion_ends_invitations_for_good(corpus, colleague):
    path = link(corpus, colleague.user)
    members.change_role(colleague, "manager")
    assert opens(path)
    members.change_role(colleague, "adjudicator")
    members.change_role(colleague, "manager")
    assert not opens(path)


def test_an_administrator_s_invitation_lasts_while_they_are_one(corpus, root):
    path = link(corpus, root)
    members.remove(corpus.memberships.create(user=root, role="manager"))
    assert opens(path)
    User.objects.filter(pk=root.pk).update(is_superuser=False)
    assert not opens(path)


def test_an_invitation_with_no_recorded_maker_ends_when_any_manager_leaves(corpus, user, colleague):
    path = link(corpus, user)
    OneTimeLink.objects.update(maker=None)
    assert opens(path)
    members.remove(colleague)
    assert not opens(path)


def test_removing_someone_who_could_not_invite_ends_no_invitation(corpus, user):
    path = link(corpus, user)
    OneTimeLink.objects.update(maker=None)
    members.remove(corpus.memberships.create(user=User.objects.create_user("reader"), role="viewer"))
    assert opens(path)


def test_open_invitations_are_listed_without_their_links_and_can_be_withdrawn(api, corpus, user):
    route, page = f"/api/v1/corpora/{corpus.pk}/invitations/", signed_in(user)
    first, second, used = (api.post(route, {"role": role}).json() for role in ("viewer", "annotator", "adjudicator"))
    signed_in(User.objects.create_user("newcomer")).post(used["link"])
    listed = api.get(route).json()["results"]
    assert [(each["role"], each["maker"]) for each in listed] == [("annotator", "manager"), ("viewer", "manager")]
    assert "/join/" not in str(listed)
    assert page.get(f"/corpora/{corpus.pk}/members/").text.count("/withdraw/") == 2

    assert api.delete(f"/api/v1/invitations/{first['id']}/").status_code == 204
    assert (opens(first["link"]), opens(second["link"])) == (False, True)
    page.post(f"/invitations/{second['id']}/withdraw/")
    assert not opens(second["link"])
    assert api.get(route).json()["count"] == 0


def test_the_menu_keeps_its_choice_and_the_link_names_its_role(corpus, user):
    page, path = signed_in(user), f"/corpora/{corpus.pk}/members/"

    def menu(response):
        return response.text.partition("Invite someone as")[2]

    assert '"annotator" selected' in menu(page.get(path))
    made = page.post(path, {"role": "adjudicator"})
    assert "admits one <strong>adjudicator</strong>" in made.text
    assert '"adjudicator" selected' in menu(made)
    assert '"adjudicator" selected' in menu(page.get(path))
    address = made.context["link"]
    assert opens(address)
    assert not opens(address.replace("/join/adjudicator-", "/join/manager-"))


def test_a_link_has_the_server_s_address_however_its_maker_came(api, corpus, settings):
    settings.PUBLIC_URL = "http://wsd.example.org"
    made = api.post(f"/api/v1/corpora/{corpus.pk}/invitations/", {"role": "viewer"}).json()
    assert made["link"].startswith("http://wsd.example.org/join/viewer-")


def test_a_role_change_and_a_removal_ask_first(corpus, user, colleague):
    page, path, theirs = signed_in(user), f"/members/{colleague.pk}/", corpus.memberships.filter(pk=colleague.pk)
    assert "Change colleague from manager to viewer?" in page.get(path, {"role": "viewer"}).text
    assert "Remove colleague from Ours?" in page.get(path, {"role": "manager", "remove": ""}).text
    assert theirs.get().role == "manager"
    assert "The role of colleague is now viewer." in page.post(path, {"role": "viewer"}, follow=True).text
    assert theirs.get().role == "viewer"
    page.post(path, {"remove": ""})
    assert not theirs.exists()


def test_a_reset_ends_the_account_s_tokens_and_links(corpus, user, colleague):
    ours, theirs = create_token(user, "script")[1], create_token(colleague.user, "script")[1]
    invitation, reset = link(corpus, user), new_reset_path(user)
    assert token_works(ours)
    Client().post(reset, NEW_PASSWORD)
    assert (token_works(ours), opens(invitation), token_works(theirs)) == (False, False, True)


def test_a_password_change_ends_reset_links_and_a_sign_in_does_not(user):
    path, secret, page = new_reset_path(user), create_token(user, "script")[1], Client()
    page.post("/sign-in/", {"username": "manager", "password": PASSWORD})
    assert opens(path)
    assert page.post("/settings/", {"old_password": PASSWORD, **NEW_PASSWORD}).status_code == 302
    assert (opens(path), token_works(secret)) == (False, True)


def test_the_setup_link_ends_however_the_first_administrator_is_made(db):
    path = new_setup_path()
    call_command("createsuperuser", username="root", email="", interactive=False, verbosity=0)
    assert not opens(path)


def test_an_administrator_sees_and_revokes_anyone_s_tokens(user, root):
    (first, first_secret), (second, second_secret) = create_token(user, "cron"), create_token(user, "laptop")
    api, page = api_as(root), signed_in(root)
    assert [each["name"] for each in api.get(f"/api/v1/accounts/{user.pk}/tokens/").json()["results"]] == [
        "laptop",
        "cron",
    ]
    assert "laptop" in page.get(f"/accounts/{user.pk}/").text
    api.delete(f"/api/v1/tokens/{first.pk}/")
    assert (token_works(first_secret), token_works(second_secret)) == (False, True)
    assert page.post(f"/settings/tokens/{second.pk}/revoke/").url == f"/accounts/{user.pk}/"
    assert not token_works(second_secret)


def test_disabling_ends_every_way_in_and_enabling_brings_back_only_the_password(corpus, user, colleague, root):
    leaver, page = colleague.user, signed_in(root)
    session, secret = signed_in(leaver), create_token(leaver, "script")[1]
    links = [link(corpus, leaver), new_reset_path(leaver)]

    def can_sign_in():
        return Client().post("/sign-in/", {"username": "colleague", "password": PASSWORD}).status_code == 302

    page.post(f"/accounts/{leaver.pk}/", {"disable": ""})
    assert not can_sign_in()
    assert leaver not in possible_judges(corpus)
    with pytest.raises(CommandError, match="is disabled"):
        call_command("reset_link", "colleague")

    assert api_as(root).post(f"/api/v1/accounts/{leaver.pk}/enable/").json()["enabled"]
    assert can_sign_in()
    assert session.get("/settings/").status_code == 302
    assert not token_works(secret)
    assert not any(map(opens, links))
    assert page.get("/server/").status_code == 200


def test_a_disabled_administrator_s_reset_links_for_others_end(user, root):
    other = User.objects.create_superuser("other")
    path = api_as(other).post(f"/api/v1/accounts/{user.pk}/reset/").json()["url"]
    assert opens(path)
    assert api_as(root).post(f"/api/v1/accounts/{other.pk}/disable/").json()["enabled"] is False
    assert not opens(path)


def test_an_administrator_cannot_disable_themselves(root):
    assert api_as(root).post(f"/api/v1/accounts/{root.pk}/disable/").status_code == 400
    assert User.objects.get().is_active


def test_a_disabled_manager_does_not_count_as_the_one_that_a_corpus_keeps(api, corpus, user, colleague):
    User.objects.filter(pk=colleague.user_id).update(is_active=False)
    assert api.delete(f"/api/v1/members/{corpus.memberships.get(user=user).pk}/").status_code == 400
