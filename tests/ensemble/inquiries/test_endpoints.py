import json
import logging
import threading
import zipfile

import pytest

from benchmarks.deployment import kill_with_children, wait_for
from benchmarks.stand_in import completion, error
from ensemble.inquiries.endpoints import check_endpoint
from ensemble.models import Endpoint, EndpointKey
from tests.model_support import KEY, ask
from tests.support import SAMPLE_FLAGS, api_as


@pytest.fixture
def admin(django_user_model, user):
    return django_user_model.objects.create_superuser("operator")


def test_an_administrator_registers_and_tests_an_endpoint_from_the_page(client, admin, server):
    client.force_login(admin)
    given = {"name": "local", "model": "tiny", "key": f" {KEY}\n", "concurrency": 2, "timeout": 30}
    assert KEY not in client.post("/endpoints/", given | {"url": "localhost"}).text
    page = client.post("/endpoints/", given | {"url": f"{server.url}/chat/completions"}).url
    server.reply = lambda _: completion("2", {"2": 0.9, "1": 0.1})
    assert "rightly, and with log probabilities" in client.post(page, {"test": ""}, follow=True).text
    client.post(page, given | {"url": server.url, "key": ""})  # an empty field keeps the key
    server.reply = lambda _: error(404, "No such model.")
    assert "has no model “tiny”" in client.post(page, {"test": ""}, follow=True).text
    sent = [(request.path, request.headers["authorization"]) for request in server.received]
    assert sent == [("/v1/chat/completions", f"Bearer {KEY}")] * 2


@pytest.mark.parametrize(
    "change",
    [
        *({"url": url} for url in ("", "localhost:80/v1", "file:///v1", "http://[", "http://localhost:x/")),
        *({"url": url} for url in (f"http://me:{KEY}@localhost/v1", f"http://localhost/v1?key={KEY}")),
        *({"url": "http://a..b/v1"}, {"url": "http://127.0.0.999/v1"}, {"timeout": "nan"}),
        *({"key": f"{KEY}\nX: y"}, {"concurrency": 0}, {"timeout": 9999}, {"name": "x" * 101}),
    ],
)
def test_a_bad_setting_is_refused_without_being_repeated(admin, server, change):
    given = {"name": "local", "url": server.url, "model": "tiny"} | change
    response = api_as(admin).post("/api/v1/endpoints/", given, format="json")
    assert (response.status_code, KEY in response.text, Endpoint.objects.exists()) == (400, False, False)


def test_a_new_address_gets_neither_the_key_nor_the_permissions(run, admin, server, endpoint):
    api, path = api_as(admin), f"/api/v1/endpoints/{endpoint.pk}/"
    assert api.patch(path, {"concurrency": 8}, format="json").json()["has_key"]
    assert endpoint.permissions.exists()
    assert "Enter the key again" in api.patch(path, {"url": f"{server.url}/other"}, format="json").text
    assert not api.patch(path, {"url": f"{server.url}/other", "key": ""}, format="json").json()["has_key"]
    assert not endpoint.permissions.exists()
    assert not EndpointKey.objects.exists()


def test_a_key_under_another_secret_is_asked_for_again(endpoint, server, settings):
    settings.SECRET_KEY = "another"
    assert "WSDWEB_SECRET_KEY" in check_endpoint(endpoint).message
    assert not server.received


def test_the_key_is_in_no_page_reply_or_log_even_if_the_server_repeats_it(run, client, admin, server, endpoint, caplog):
    caplog.set_level(logging.DEBUG)
    server.reply = lambda _: completion(f"1\nYour key is {KEY}.")
    trial, asked = ask(run, endpoint, trial=True), ask(run, endpoint, share=0.1, sample=0)
    server.reply = lambda _: error(404, f"No model for {KEY}")
    failed = ask(run, endpoint, share=0.5)
    client.force_login(admin)
    paths = ["/server/", "/endpoints/", f"/endpoints/{endpoint.pk}/", f"/trials/{trial.pk}/", f"/runs/{failed.run_id}/"]
    paths += [f"/runs/{asked.run_id}/details/", "/api/v1/endpoints/", "/api/v1/inquiries/", "/api/v1/runs/"]
    shown = "".join(client.get(path).text for path in [*paths, f"/api/v1/inquiries/{asked.pk}/questions/"])
    assert "Your key is [key]." in shown
    assert KEY not in shown + caplog.text + EndpointKey.objects.get().sealed


def test_a_killed_worker_repeats_only_what_was_in_flight_and_a_backup_has_no_key(installed, server):
    installed.environment["WSDWEB_LEASE_SECONDS"] = "4"
    installed.run("import_corpus", "sample", *SAMPLE_FLAGS)
    installed.run("train", "sample", "--preset", "paper", "--members", "naive_bayes", "--workers", 1)
    installed.run("endpoint", "local", "--url", server.url, "--model", "tiny", "--key", input=KEY)
    killed = threading.Event()

    def reply(request):
        if server.received.index(request) >= 20:
            killed.wait(120)
        return completion("1")

    server.reply = reply
    asking = installed.start("wsdweb", "ask", "sample", "local", "--allow", "--sample", 20)
    wait_for(lambda: len(server.received) == 24, "four requests to be in flight")
    kill_with_children(asking)
    killed.set()
    # The same command takes up the job that was left.
    done = json.loads(installed.run("ask", "sample", "local", "--sample", 20, "--json").stdout)
    prompts = [request.prompt for request in server.received]
    assert (done["id"], done["outcomes"]) == (1, {"answered": len(set(prompts))})
    assert len(prompts) - len(set(prompts)) == 4

    installed.run("backup", "all.zip")
    with zipfile.ZipFile(installed.folder / "all.zip") as archive:
        assert not [name for name in archive.namelist() if "endpointkey" in name or KEY.encode() in archive.read(name)]
        assert archive.read("tables/ensemble_keptreply.jsonl").count(b"\n") == len(set(prompts))


def test_after_a_restore_the_key_is_asked_for(api, run, server, endpoint):
    EndpointKey.objects.all().delete()
    assert "Backups hold no keys" in api.post("/api/v1/inquiries/", {"run": run.pk, "endpoint": endpoint.pk}).text
