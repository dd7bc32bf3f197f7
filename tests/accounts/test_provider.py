"""Signing in through an OpenID Connect provider. tests/browser/test_provider.py makes the round trip in a browser."""

import os
import subprocess
import sys
from urllib.parse import parse_qs, urlsplit

import jwt
import pytest
import requests
from allauth.socialaccount.models import SocialAccount
from django.contrib.auth import get_user
from django.test import Client

from accounts.administration import disable, enable
from accounts.guests import create_guest
from accounts.links import needs_setup, new_reset_path, new_setup_path
from accounts.models import User
from accounts.tokens import create_token, use_token
from adjudication.releases.judgement_files import import_judgements, read_all
from corpora.members import invite, open_invitations, withdraw
from corpora.models import Instance
from tests.identity_provider import NAME, running_provider
from tests.support import source

SITE = "http://localhost:8000"
PASSWORD = "a long password"
DISCOVERY = "/.well-known/openid-configuration"


@pytest.fixture
def provider(settings, db, monkeypatch):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    with running_provider() as provider:
        settings.PUBLIC_URL = SITE
        settings.OIDC_ISSUER, settings.OIDC_NAME = provider.url, NAME
        settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = provider.register(f"{SITE}/sign-in/provider/callback/")
        provider.enrol("1", preferred_username="ada")
        yield provider


def depart(client, purpose="sign-in", link="", next=""):
    secret = link.split("/")[-2] if link else ""
    return client.post("/sign-in/provider/", {"purpose": purpose, "secret": secret, "next": next})


def way_back(departure, **answer):
    """The address that the provider sends the browser to, once its form is answered."""
    address = departure["Refresh"].partition("url=")[2]
    return requests.post(address, answer, allow_redirects=False).headers["Location"].removeprefix(SITE)


def round_trip(client, subject, *errand, **more):
    return client.get(way_back(depart(client, *errand, **more), sub=subject))


def who(client):
    return get_user(client).username


def causes(caplog):
    return " ".join(record.getMessage() for record in caplog.records if record.name == "wsdweb.sign_in")


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def test_an_invitation_survives_the_round_trip_and_never_reaches_the_provider(provider, client, sample, user):
    _, link = invite(sample, "viewer", user)
    departure = depart(client, "join", link)
    assert link.split("/")[-2] not in departure["Refresh"]
    assert parse_qs(urlsplit(departure["Refresh"]).query)["code_challenge_method"] == ["S256"]
    assert client.get(way_back(departure, sub="1")).url == f"/corpora/{sample.pk}/"
    assert (who(client), sample.memberships.get(user__username="ada").role) == ("ada", "viewer")
    assert not get_user(client).has_usable_password()
    assert not open_invitations().exists()

    provider.enrol("1", preferred_username="renamed")
    again = Client()
    assert round_trip(again, "1", next="/tables/").url == "/tables/"
    assert who(again) == "ada"
    assert round_trip(Client(), "1", next="//localhost:1/").url == "/"


def test_an_invitation_that_is_withdrawn_meanwhile_makes_no_account(provider, client, sample, user):
    invitation, link = invite(sample, "viewer", user)
    departure = depart(client, "join", link)
    withdraw(invitation)
    assert "has been used or has expired" in client.get(way_back(departure, sub="1")).text
    assert (who(client), User.objects.count()) == ("", 1)


def test_without_an_invitation_there_is_no_account_or_one_that_sees_nothing(provider, client, sample, settings):
    refused = round_trip(client, "1")
    assert (refused.status_code, "ada has no account here" in refused.text, User.objects.count()) == (403, True, 1)
    settings.OIDC_OPEN_SIGN_UP = True
    round_trip(client, "1")
    assert (who(client), get_user(client).is_superuser) == ("ada", False)
    assert client.get("/api/v1/corpora/").json()["count"] == 0
    assert client.get(f"/corpora/{sample.pk}/").status_code == 404


def test_no_name_or_address_leads_to_someone_else_s_account_or_work(provider, sample, user, settings):
    settings.OIDC_OPEN_SIGN_UP = True
    User.objects.filter(pk=user.pk).update(email="boss@example.org")
    case = Instance.objects.filter(lexelt__corpus=sample).first()
    table = f"lexelt,id,annotator,sense\n{case.lexelt.name},{case.name},Grace,U\n"
    import_judgements(sample, user, read_all([source(table, "judgements.csv")]))
    guest = create_guest("participant")
    names = {
        "manager-2": {"preferred_username": "manager"},
        "MANAGER-3": {"preferred_username": "ＭANAGER"},
        "boss": {"email": "boss@example.org", "email_verified": False},
        "boss-2": {"email": "boss@example.org", "email_verified": True},
        "grace-2": {"preferred_username": "grace"},
        f"participant.{guest.pk}": {"preferred_username": guest.username},
        "Zoë.O.Neil": {"name": "Zoë O'Neil\0"},
        "user": {"preferred_username": "<>"},
    }
    for number, (expected, claims) in enumerate(names.items()):
        provider.enrol(f"s{number}", **claims)
        client = Client()
        round_trip(client, f"s{number}")
        assert (who(client), get_user(client).memberships.count()) == (expected, 0)


def test_the_same_id_at_another_provider_is_another_person(provider, user, client, settings):
    round_trip(signed_in(user), "1", "connect")
    with running_provider() as other:
        settings.OIDC_ISSUER = other.url
        assert "has no account here" in round_trip(client, "1").text


def test_the_longest_ids_that_the_protocol_allows_sign_in_and_are_told_apart(provider, settings):
    settings.OIDC_OPEN_SIGN_UP = True
    for name in ("a", "b", "a"):
        provider.enrol(subject := name.rjust(255, "7"), preferred_username=name)
        round_trip(client := Client(), subject)
        assert who(client) == name


def test_a_local_user_connects_an_identity_and_disconnects_it(provider, user, client):
    own = signed_in(user)
    assert "prompt=login" in depart(own, "connect")["Refresh"]
    round_trip(own, "1", "connect")
    assert "You sign in as <b>ada</b>" in own.get("/settings/").text
    round_trip(client, "1")
    assert who(client) == "manager"

    rival = signed_in(User.objects.create_user("rival"))
    assert "already signs in here as manager" in round_trip(rival, "1", "connect").text
    assert "Sign in to your account here" in round_trip(Client(), "2", "connect").text
    round_trip(rival, "2", "connect")
    assert "your only way to sign in" in rival.post("/settings/", {"disconnect": ""}).text

    own.post("/settings/", {"disconnect": ""})
    assert round_trip(Client(), "1").status_code == 403


def test_a_disabled_account_stays_out_and_is_not_made_anew(provider, sample, user, client, settings):
    settings.OIDC_OPEN_SIGN_UP = True
    administrator = User.objects.create_superuser("root")
    round_trip(client, "1")
    ada = get_user(client)
    disable(ada, administrator)
    assert who(client) == ""
    for errand in (["sign-in"], ["join", invite(sample, "viewer", user)[1]]):
        assert "is disabled" in round_trip(client, "1", *errand).text
    assert (who(client), User.objects.count(), open_invitations().count()) == ("", 3, 1)
    enable(ada)
    round_trip(client, "1")
    assert who(client) == "ada"

    disable(ada, administrator)  # it was the manager's second account, made by mistake
    round_trip(signed_in(user), "1", "connect")
    assert SocialAccount.objects.get().user == user


def test_with_passwords_off_none_is_a_way_in_but_sessions_and_tokens_last(provider, sample, user, client, settings):
    session, (_, token) = signed_in(user), create_token(user, "script")
    settings.PASSWORDS = False
    chosen = dict.fromkeys(["password1", "password2", "new_password1", "new_password2"], "another long one")
    for path in (new_setup_path(), new_reset_path(user), invite(sample, "viewer", user)[1]):
        assert 'type="password"' not in client.get(path).text
        client.post(path, {"username": "newcomer", **chosen})
    client.post("/sign-in/", {"username": "manager", "password": PASSWORD})
    session.post("/settings/", {"old_password": PASSWORD, **chosen})
    assert 'type="password"' not in client.get("/sign-in/").text + session.get("/settings/").text
    assert (who(client), User.objects.count(), who(session), use_token(token).user) == ("", 1, "manager", user)

    settings.PASSWORDS = True
    client.post("/sign-in/", {"username": "manager", "password": PASSWORD})
    assert who(client) == "manager"


def test_the_setup_link_makes_the_first_administrator_once(provider, client, settings):
    settings.PASSWORDS = False
    link = new_setup_path()
    assert round_trip(client, "1", "setup", "/setup/made-up/").status_code == 403
    assert (needs_setup(), User.objects.count()) == (True, 0)
    round_trip(client, "1", "setup", link)
    assert (who(client), get_user(client).is_superuser) == ("ada", True)
    assert round_trip(Client(), "2", "setup", link).status_code == 403
    assert User.objects.count() == 1


def test_a_reset_link_leaves_one_way_in(provider, user, client):
    thief, (_, token) = signed_in(user), create_token(user, "left behind")
    round_trip(thief, "2", "connect")
    link = new_reset_path(user)
    round_trip(client, "1", "reset", link)
    user.refresh_from_db()
    assert (who(client), who(thief), use_token(token), user.has_usable_password()) == ("manager", "", None, False)
    assert [round_trip(Client(), "2", *errand).status_code for errand in ([], ["reset", link])] == [403, 403]

    client.post(new_reset_path(user), {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert round_trip(Client(), "1").status_code == 403


def test_the_way_back_works_once_and_only_in_the_browser_that_left(provider, user, client):
    round_trip(signed_in(user), "1", "connect")
    address, other = way_back(depart(client), sub="1"), Client()
    assert "out of date" in other.get(address).text
    assert (who(other), client.get(address).status_code, client.get(address).status_code) == ("", 302, 400)


def test_after_cancelling_the_invitation_can_be_tried_again(provider, client, sample, user):
    _, link = invite(sample, "viewer", user)
    departure = depart(client, "join", link)
    [state] = parse_qs(urlsplit(departure["Refresh"]).query)["state"]  # which this provider leaves out of a denial
    page = client.get(f"{way_back(departure, action='deny')}&state={state}").text
    assert "was cancelled" in page
    assert f'name="secret" value="{link.split("/")[-2]}"' in page
    assert "open that again" not in page


def test_a_way_back_that_has_lost_the_invitation_says_to_open_it_again(provider, client, sample, user):
    _, link = invite(sample, "viewer", user)
    assert "open that again" in client.get(way_back(depart(client, "join", link), action="deny")).text


@pytest.mark.parametrize(
    ("path", "reply", "status", "logged"),
    [
        (DISCOVERY, ("Away", 503), 503, "503"),
        (DISCOVERY, ("Not found", 404), 502, "404"),
        (DISCOVERY, "<html>", 502, "JSONDecodeError"),
        (DISCOVERY, ["a list"], 502, "AttributeError"),
        (DISCOVERY, {"issuer": "x"}, 502, "has no authorization_endpoint"),
        ("/oauth2/token", {"no": "token"}, 502, "Error retrieving access token"),
        ("/userinfo", {"sub": "2"}, 502, "a profile of someone else"),
        ("/userinfo", ("Away", 500), 503, "500"),
    ],
)
def test_a_provider_s_fault_gives_a_clear_page(provider, client, settings, caplog, path, reply, status, logged):
    settings.OIDC_OPEN_SIGN_UP = True
    address = way_back(depart(client), sub="1")
    provider.replies[path] = reply
    for page in [client.get(address), *([depart(client)] if path == DISCOVERY else [])]:
        assert (page.status_code, "whose log has the cause" in page.text) == (status, True)
    assert logged in causes(caplog)
    assert not User.objects.exists()


@pytest.mark.parametrize("wrong", [{}, {"aud": "another site"}, {"iss": "http://localhost"}, {"exp": 1}])
def test_an_id_token_counts_only_if_it_is_for_this_server_and_in_date(provider, client, settings, wrong):
    settings.OIDC_OPEN_SIGN_UP = True
    claims = {"sub": "1", "iss": provider.url, "aud": settings.OIDC_CLIENT_ID, "exp": 2**32} | wrong
    tokens = {"access_token": "x", "id_token": jwt.encode(claims, "k" * 32)}
    provider.replies |= {"/oauth2/token": tokens, "/userinfo": {"sub": "1"}}
    assert round_trip(client, "1").status_code == (502 if wrong else 302)


def test_wrong_settings_give_a_clear_page_and_a_cause_in_the_log(provider, client, settings, caplog):
    settings.OIDC_CLIENT_SECRET = "a mistyped secret"
    assert f"{NAME} refused this server" in round_trip(client, "1").text
    assert "invalid_client" in causes(caplog)
    assert "mistyped" not in caplog.text

    described = requests.get(provider.url + DISCOVERY).json()
    provider.replies[DISCOVERY] = described | {"issuer": f"{provider.url}/realm"}
    assert depart(client).status_code == 502
    assert f"it calls itself {provider.url}/realm" in caplog.text

    with running_provider() as stopped:
        settings.OIDC_ISSUER = stopped.url
    assert f"reach {NAME}" in depart(client).text


def test_with_no_provider_its_routes_and_buttons_are_absent(db, client):
    assert depart(client).status_code == client.get("/sign-in/provider/callback/").status_code == 404
    assert "/provider/" not in client.get("/sign-in/").text


def in_new_process(code, **variables):
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "wsdweb.settings"} | variables
    return subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"WSDWEB_PASSWORDS": "off"}, "needs a provider"),
        ({"WSDWEB_OIDC_ISSUER": "https://login.example.org"}, "WSDWEB_OIDC_CLIENT_ID"),
        ({"WSDWEB_OIDC_ISSUER": "http://login.example.org", "WSDWEB_OIDC_CLIENT_ID": "x"}, "something like https://"),
    ],
)
def test_settings_that_would_lock_everyone_out_or_trust_plain_http_are_refused(variables, cause):
    assert cause in in_new_process("import wsdweb.settings", **variables).stderr


def test_the_protocol_s_libraries_are_loaded_only_for_a_round_trip():
    code = (
        "import django, sys; django.setup(); import frontend.urls; print({'jwt', 'accounts.openid'} & {*sys.modules})"
    )
    assert in_new_process(code).stdout == "set()\n"
