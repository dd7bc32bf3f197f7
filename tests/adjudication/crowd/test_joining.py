import io
import threading
import zipfile
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.db import connection
from django.test import Client
from django.utils import timezone

from accounts.models import User
from adjudication.campaigns import managing
from adjudication.crowd import joining, links
from adjudication.crowd.models import OpenLink, Participant
from adjudication.releases.publishing import publish
from frontend.views.participate import COOKIE
from tests.campaign_support import start
from tests.crowd_support import Visitor, open_link
from tests.support import api_as, do_jobs, member, streamed


def ids():
    return list(Participant.objects.values_list("external_id", flat=True))


def test_a_person_is_known_by_the_link_s_parameter_and_comes_back_by_their_cookie(api, campaign):
    url = open_link(api, campaign) + "?PROLIFIC_PID=abc123&STUDY_ID=9"
    visitor = Visitor(campaign).join(url, external_id="someone else")
    assert ids() == ["abc123"]
    assert visitor.client.get(url)["Location"] == visitor.home
    cookie = visitor.client.cookies[COOKIE]
    assert (cookie["path"], cookie["httponly"]) == (visitor.home, True)
    assert visitor.code not in str(Participant.objects.values())


def test_a_manager_names_the_parameter_and_a_link_without_it_asks(api, campaign):
    url = open_link(api, campaign, parameter="workerId", id_prompt="Student number")
    Visitor(campaign).join(f"{url}?workerId=A1&PROLIFIC_PID=no")
    for address in (url, f"{url}?workerId={{{{%25PID%25}}}}"):
        assert "Student number" in Client().get(address).text
    assert "Fill in “Student number”" in Client().post(url, {"external_id": "  "}).text
    Visitor(campaign).join(url, external_id=" Ana  Pérez ")
    assert ids() == ["A1", "Ana Pérez"]


def test_a_whole_class_can_join_from_one_address_and_stay_anonymous(api, campaign):
    url = open_link(api, campaign, id_prompt="", cap=120)
    assert {Client().post(url).status_code for _ in range(120)} == {302}
    assert ids() == [""] * 120


@pytest.mark.parametrize("bad", ["x" * 101, "a%00b"])
def test_an_id_that_is_no_plain_text_is_refused(api, campaign, bad):
    refused = Client().post(f"{open_link(api, campaign)}?PROLIFIC_PID={bad}")
    assert (refused.status_code, ids()) == (400, [])


def test_previews_and_double_clicks_take_no_place(api, campaign):
    url = open_link(api, campaign, id_prompt="")
    for _ in range(3):
        assert (Client().get(url).status_code, Client().head(url).status_code) == (200, 200)
    assert ids() == []
    visitor = Visitor(campaign)
    form = visitor.form_at(url)
    visitor.client.post(url, form)
    first = visitor.client.cookies.pop(COOKIE).value  # a second click drops the first one's answer
    visitor.client.post(url, form)
    visitor.client.post(url, form | {"csrfmiddlewaretoken": "as from another tab"})
    assert (len(ids()), visitor.code) == (1, first)


def test_an_id_is_not_enough_to_become_someone_but_their_return_code_is(api, campaign):
    url = open_link(api, campaign)
    owner, other = Visitor(campaign).join(f"{url}?PROLIFIC_PID=abc"), Visitor(campaign)
    assert owner.code in owner.page()
    assert "has already joined" in other.client.get(f"{url}?PROLIFIC_PID=abc").text
    for address, form in ((f"{url}?PROLIFIC_PID=abc", {}), (url, {"external_id": "ABC"})):
        assert "already joined" in other.client.post(address, form).text
    for guess in ("abc", "", Participant.objects.get().digest):
        assert other.client.post(f"{other.home}return/", {"code": guess}).status_code == 404
    assert (other.client.get(other.home).status_code, ids()) == (404, ["abc"])

    other.client.post(f"{other.home}return/", {"code": owner.code.lower().replace("-", " ").replace("o", "0")})
    assert other.code == owner.code


def test_a_manager_s_new_return_code_ends_the_old_one(api, campaign):
    lost = Visitor(campaign).join(open_link(api, campaign), external_id="abc")
    code = api.post(f"/api/v1/participants/{Participant.objects.get().pk}/return-code/").json()["code"]
    found = Visitor(campaign)
    found.client.post(f"{found.home}return/", {"code": code})
    assert [each.client.get(each.home).status_code for each in (lost, found)] == [404, 200]


def test_a_code_opens_only_its_own_campaign(api, sample, campaign):
    other = start(api, sample, budget=2)
    open_link(api, other)
    visitor = Visitor(campaign).join(open_link(api, campaign), external_id="abc")
    assert visitor.client.get(f"/crowd/{other.pk}/judge/").status_code == 404
    assert visitor.client.post(f"/crowd/{other.pk}/return/", {"code": visitor.code}).status_code == 404


def test_people_take_turns_at_one_browser(api, campaign):
    url = open_link(api, campaign)
    visitor = Visitor(campaign).join(f"{url}?PROLIFIC_PID=first")
    first = Participant.objects.get()
    assert "Someone else has been taking part" in visitor.client.get(f"{url}?PROLIFIC_PID=second").text
    form = visitor.form_at(f"{url}?PROLIFIC_PID=second")
    visitor.client.post(f"{url}?PROLIFIC_PID=second", form)
    assert "second" in visitor.page()
    still_open = visitor.client.post(f"{visitor.home}judge/", {}, headers={"X-Screen-User": str(first.pk)})
    assert still_open.status_code == 409

    visitor.client.post(f"{visitor.home}leave/")
    visitor.client.post(f"{url}?PROLIFIC_PID=second", form)  # by Back
    assert visitor.client.get(visitor.home).status_code == 404


def test_someone_whose_campaign_was_deleted_is_not_invited_to_carry_on(api, campaign):
    visitor = Visitor(campaign).join(open_link(api, campaign), external_id="abc")
    api.delete(f"/api/v1/corpora/{campaign.corpus_id}/")
    assert "has deleted this campaign" in visitor.page()
    assert "has deleted this campaign" not in Visitor(campaign).page()


def test_the_manager_is_not_told_that_anyone_can_join_a_full_link(api, user, client, campaign):
    url, path = open_link(api, campaign, cap=1), f"/campaigns/{campaign.pk}/crowd/"
    client.force_login(user)
    assert "Anyone who has it can join" in client.get(path).text
    Visitor(campaign).join(url, external_id="abc")
    assert "Anyone who has it can join" not in client.get(path).text


def test_a_signed_in_manager_keeps_their_account_and_judges_apart_from_it(api, user, client, campaign):
    client.force_login(user)
    visitor = Visitor(campaign, client).join(open_link(api, campaign, quota=1), external_id="a try")
    visitor.work_through("judge")
    assert client.get(f"/campaigns/{campaign.pk}/crowd/").status_code == 200
    assert campaign.items.get(judgements__isnull=False).judgements.get().user.is_guest
    assert "Sign out" not in visitor.page()


def test_a_full_or_expired_link_admits_nobody_new_and_lets_the_others_carry_on(api, campaign):
    url = open_link(api, campaign, cap=1)
    early = Visitor(campaign).join(url, external_id="early")
    assert "All the places are taken" in Client().post(url, {"external_id": "late"}).text
    past = timezone.now() - timedelta(minutes=1)
    changed = api.patch(f"/api/v1/campaigns/{campaign.pk}/link/", {"cap": 5, "expires_at": past}, format="json").json()
    assert (changed["url"], changed["shut"]) == (url, "This link has expired.")
    assert "has expired" in Client().post(url, {"external_id": "late"}).text
    assert ids() == ["early"]
    assert early.cards("judge")


def test_withdrawal_ends_the_address_and_the_work_until_there_is_a_new_link(api, campaign):
    url = open_link(api, campaign)
    visitor = Visitor(campaign).join(url, external_id="abc")
    held = visitor.cards("judge")
    assert api.delete(f"/api/v1/campaigns/{campaign.pk}/link/").status_code == 204
    assert "has ended" in visitor.answer("judge", held[0], ["U"])["error"]
    assert visitor.cards("judge") == []
    new = open_link(api, campaign)
    assert [Client().get(each).status_code for each in (url, new)] == [404, 200]
    assert visitor.cards("judge") == held


def test_removal_shuts_a_person_out_and_frees_their_place_and_items_but_not_their_id(api, campaign):
    url = open_link(api, campaign, cap=1)
    visitor = Visitor(campaign).join(url, external_id="abc")
    assert visitor.cards("judge")
    path = f"/api/v1/participants/{Participant.objects.get().pk}/"
    assert api.post(f"{path}remove/").json()["removed"]
    assert visitor.client.post(f"{visitor.home}judge/").status_code == 403
    assert not campaign.items.filter(reserved__gt=0).exists()
    assert "already joined" in Client().post(url, {"external_id": "abc"}).text
    Visitor(campaign).join(url, external_id="next")
    api.post(f"{path}readmit/")
    assert visitor.cards("judge")


def test_consent_is_to_the_text_that_was_shown_and_is_kept(api, campaign):
    url = open_link(api, campaign, consent="We keep **answers**.") + "?PROLIFIC_PID=abc"
    visitor, route = Visitor(campaign), f"/api/v1/campaigns/{campaign.pk}/link/"
    assert "<strong>answers</strong>" in visitor.client.get(url).text
    old_form = visitor.form_at(url)
    api.patch(route, {"consent": "We keep everything."}, format="json")
    for form in ({}, old_form):
        assert "read the text as it now stands" in visitor.client.post(url, form).text
    assert ids() == []
    visitor.join(url)
    api.patch(route, {"consent": "Later words."}, format="json")
    record = api.get(f"/api/v1/participants/{Participant.objects.get().pk}/").json()
    assert (record["consent"], record["consented_at"]) == ("We keep everything.", record["joined_at"])


def test_participants_are_no_accounts_and_their_ids_stay_with_the_managers(api, user, sample, campaign):
    visitor = Visitor(campaign).join(open_link(api, campaign, quota=2), external_id="5f00d-platform-id")
    [item, _] = visitor.work_through("judge")
    visitor.send("judge", action="flag", card=item, comment="Odd")
    guest, administrator = Participant.objects.get().user, User.objects.create_superuser("root")
    browser = Client()
    browser.force_login(administrator)
    lists = ["/server/", "/api/v1/accounts/", "/api/v1/members/", f"/corpora/{sample.pk}/campaigns/new/"]
    assert [path for path in lists if guest.username in browser.get(path).text] == []
    for action in ("reset", "enable"):
        assert api_as(administrator).post(f"/api/v1/accounts/{guest.pk}/{action}/").status_code == 404

    browser.force_login(member(sample, "viewer"))
    shown = [browser.get(f"/campaigns/{campaign.pk}/{tab}").text for tab in ("", "judgements/", "flags/")]
    shown.append(streamed(browser.get(f"/api/v1/campaigns/{campaign.pk}/export/")))
    assert all(guest.username in text and "platform-id" not in text for text in shown)
    release = publish(user, sample, "v1", "CC0")
    do_jobs()
    archive = zipfile.ZipFile(io.BytesIO(api.get(f"/api/v1/releases/{release.pk}/archive/").getvalue()))
    released = b"".join(map(archive.read, archive.namelist())).decode()
    assert ("annotator1" in released, "platform-id" in released, guest.username in released) == (True, False, False)


@pytest.mark.parametrize(
    "bad", [{"completed_url": "javascript:alert(1)"}, {"cap": 0}, {"parameter": "a&b"}, {"pass_mark": 101}]
)
def test_bad_settings_are_refused(api, campaign, bad):
    refused = api.post(f"/api/v1/campaigns/{campaign.pk}/link/", bad, format="json")
    assert (refused.status_code, [*refused.json()], OpenLink.objects.count()) == (400, [*bad], 0)


def test_a_campaign_that_people_have_joined_is_not_deleted(api, user, client, campaign):
    client.force_login(user)
    assert "Delete this campaign?" in client.get(f"/campaigns/{campaign.pk}/").text
    Visitor(campaign).join(open_link(api, campaign), external_id="abc")
    assert "Delete this campaign?" not in client.get(f"/campaigns/{campaign.pk}/").text
    with pytest.raises(ValidationError, match="closed but not deleted"):
        managing.delete(campaign)


def test_people_who_join_at_once_do_not_pass_the_cap(transactional_db, campaign):
    links.open_link(campaign, cap=3)
    together, refused = threading.Barrier(8), []

    def join(name):
        link = OpenLink.objects.get()
        together.wait()
        try:
            joining.join(link, name)
        except ValidationError:
            refused.append(name)
        finally:
            connection.close()

    threads = [threading.Thread(target=join, args=[f"id{number // 2}"]) for number in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (len(set(ids())), len(ids()), len(refused)) == (3, 3, 5)
