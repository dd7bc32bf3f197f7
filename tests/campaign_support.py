"""Campaigns and annotators, through the API."""

from collections import Counter
from datetime import timedelta

from django.db.models import F

from adjudication.models import Campaign, Item, Lease
from corpora.gold.revisions import history_of
from tests.support import api_as


def start(api, corpus, **settings):
    created = api.post("/api/v1/campaigns/", {"corpus": corpus.pk} | settings, format="json")
    assert created.status_code == 201, created.json()
    return Campaign.objects.get(pk=created.json()["id"])


def let_leases_lapse():
    Lease.objects.update(expires_at=F("expires_at") - timedelta(hours=1))


def assert_counters_are_right():
    for item in Item.objects.filter(leases__isnull=False).distinct():
        assert item.reserved == item.leases.filter(reserves=True, state="held").count()
    for campaign in Campaign.objects.all():
        for person in campaign.annotators.all():
            own = Counter(campaign.leases.filter(user=person.user_id).values_list("state", flat=True))
            assert (person.judged, person.skipped) == (own["answered"], own["skipped"])


def senses_of(item):
    return [sense.name for sense in Item.objects.get(pk=item).lexelt.senses.exclude(name__in=["U", "P"])]


def outcome(item):
    """An item's state, and the source and senses of its instance's gold."""
    item = Item.objects.get(pk=item)
    latest = history_of(item.instance)[0]
    return item.state, latest.revision.source, sorted(sense.name for sense in latest.senses)


class Annotator:
    def __init__(self, user):
        self.user, self.name, self.api = user, user.username, api_as(user)

    def post(self, path, **body):
        return self.api.post(f"/api/v1/{path}/", body, format="json")

    def take(self, campaign, count=1):
        return [held["item"] for held in self.post(f"assignments/{campaign.pk}/next", count=count).json()["items"]]

    def say(self, item, *senses, **more):
        return self.post("judgements", item=item, senses=senses, **more)

    def answer_next(self, campaign, *senses):
        [item] = self.take(campaign)
        assert self.say(item, *senses).status_code == 201
        return item

    def finish(self, campaign, answer=lambda item: ["U"]):
        """Gives the items that came, in their order."""
        done = []
        while held := self.take(campaign):
            assert self.say(held[0], *answer(held[0])).status_code == 201
            done.append(held[0])
        return done
