"""Past a limit, the same plain words come from a page, the API and a command."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.core.exceptions import ValidationError
from rest_framework.throttling import SimpleRateThrottle

from accounts import rates
from accounts.models import ApiToken
from benchmarks.deployment import wait_for
from benchmarks.oversized import oversized, refusal_over_rest
from corpora.formats.parts import limits

SMALL = {"WSDWEB_MAX_UPLOAD_MB": "3", "WSDWEB_MAX_UNPACKED_MB": "5", "WSDWEB_MAX_FILE_MB": "2", "WSDWEB_MAX_FILES": "9"}


@pytest.mark.once
def test_every_way_in_refuses_what_is_too_large(installed):
    installed.environment |= SMALL
    installed.serve()
    call, browser = installed.client(), installed.browser()

    def on_a_page(name, data):
        page = browser.post(
            f"{installed.url}/uploads/", files={"files": (name, data)}, headers={"Referer": installed.url}
        )
        if "/uploads/" in page.url and page.ok:
            browser.post(page.url, {"name": name})
            wait_for(lambda: call(f"uploads/{page.url.split('/')[-2]}/")["job"]["error"], "the import to fail")
            page = browser.get(page.url)
        return page.text

    for name, (data, words) in oversized(unpacked_mb=5, file_mb=2, files=9).items():
        (installed.folder / name).write_bytes(data)
        done = installed.run("import_corpus", "large", "--train", name, check=False)
        assert done.returncode == 1
        for refusal in (done.stderr, refusal_over_rest(call, name, data), on_a_page(name, data)):
            assert words in refusal, name
    assert "An upload is at most 3 MiB" in refusal_over_rest(call, "large.txt", bytes(3 << 20))
    assert call("corpora/")["count"] == 0
    assert "Traceback" not in installed.log.read_text()


def test_a_large_request_without_files_is_refused_unread(api):
    refused = api.post("/api/v1/tokens/", {"name": "x" * (8 << 20)}, format="json")
    assert (refused.status_code, refused.json()) == (413, {"detail": "A request without files is at most 8 MiB."})


def test_a_page_of_results_has_a_greatest_size(api, user):
    ApiToken.objects.bulk_create(ApiToken(user=user, digest=str(number)) for number in range(1000))
    assert len(api.get("/api/v1/tokens/?page_size=1000").json()["results"]) == 1000
    refused = api.get("/api/v1/tokens/?page_size=1001")
    assert (refused.status_code, refused.json()) == (400, {"detail": "page_size is a number from 1 to 1,000."})


def test_guessing_at_a_password_is_slowed_without_locking_its_owner_out(client, user):
    guess, right = ({"username": "manager", "password": word} for word in ("a guess", "a long password"))
    assert [client.post("/sign-in/", guess).status_code for _ in range(11)] == [200] * 10 + [429]
    assert "Too many attempts to sign in. Try again in" in client.post("/sign-in/", right).text
    assert client.post("/sign-in/", right, REMOTE_ADDR="127.0.0.2").status_code == 302


def test_a_class_signs_in_from_one_address_where_a_guesser_is_stopped(client, user, django_user_model, monkeypatch):
    monkeypatch.setitem(SimpleRateThrottle.THROTTLE_RATES, "sign-in-address", "2/min")
    names = [django_user_model.objects.create_user(f"student{n}", password="right").username for n in range(4)]
    for password, statuses in {"right": [302] * 4, "wrong": [200, 200, 429, 429]}.items():
        replies = [client.post("/sign-in/", {"username": name, "password": password}) for name in names]
        assert [reply.status_code for reply in replies] == statuses


def test_a_use_counts_for_one_period_and_a_refusal_not_at_all(monkeypatch):
    monkeypatch.setitem(SimpleRateThrottle.THROTTLE_RATES, "predict", "2/min")

    def spend_at(second):
        monkeypatch.setattr(rates, "time", SimpleNamespace(time=lambda: second))
        rates.spend("predict", 1, "texts")

    spend_at(0)
    spend_at(30)
    with pytest.raises(ValidationError, match="in 10 seconds"):
        spend_at(50)
    spend_at(60)
    with pytest.raises(ValidationError, match="in 29 seconds"):
        spend_at(61)


def test_the_page_and_the_api_share_one_rate_of_predictions(api, client, run, user, monkeypatch):
    monkeypatch.setitem(SimpleRateThrottle.THROTTLE_RATES, "predict", "2/min")
    client.force_login(user)
    senders = [(api, f"/api/v1/runs/{run.pk}/predict/"), (client, f"/runs/{run.pk}/predict/")]
    responses = [sender.post(path, {"text": "The bank was shut."}) for sender, path in senders * 2]
    assert [response.status_code for response in responses] == [200, 200, 429, 429]
    assert int(responses[2]["Retry-After"]) > 0
    assert "Too many texts to tag" in responses[3].text


def test_the_manual_names_every_variable_and_states_the_limits():
    root = Path(__file__).parents[2]
    manual = "".join((root / "docs" / page).read_text() for page in ("deployment.md", "signing-in.md"))
    read = (root / "wsdweb" / "settings.py").read_text() + Path(limits.__file__).read_text()
    assert [name for name in re.findall(r'"(WSDWEB_\w+)"', read) if f"`{name}`" not in manual] == []
    stated = {name: value for name, value in vars(limits).items() if name.startswith("MAX_")}
    figures = [f"{value >> 20:,} MiB" if "BYTES" in name else f"{value:,}" for name, value in stated.items()]
    assert [figure for figure in figures if f"| {figure} " not in manual] == []
