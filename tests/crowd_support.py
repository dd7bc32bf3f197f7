"""People who come by an open link, through the pages and screens that a browser uses."""

from bs4 import BeautifulSoup
from django.test import Client

from adjudication.models import Item
from corpora.gold.revisions import gold_of
from frontend.views.participate import COOKIE


def open_link(api, campaign, **settings):
    made = api.post(f"/api/v1/campaigns/{campaign.pk}/link/", settings, format="json")
    assert made.status_code == 201, made.json()
    return made.json()["url"]


def rightly(item):
    found = Item.objects.get(pk=item)
    return [gold_of([found.instance], found.campaign.corpus.revision)[found.instance_id][0].name]


def wrongly(item):
    return ["P"]


class Visitor:
    def __init__(self, campaign, client=None):
        self.client, self.home = client or Client(), f"/crowd/{campaign.pk}/"

    def form_at(self, url):
        """What the link's page would send with its boxes ticked."""
        form = BeautifulSoup(self.client.get(url).text, "html.parser").select_one("main form:not([action])")
        return {field["name"]: field.get("value", "") for field in form.select("input")}

    def join(self, url, **typed):
        joined = self.client.post(url, self.form_at(url) | typed)
        assert joined.get("Location") == self.home, joined.text
        return self

    @property
    def code(self):
        return self.client.cookies[COOKIE].value

    def page(self):
        return self.client.get(self.home).text

    def send(self, screen, **message):
        return self.client.post(f"{self.home}{screen}/", message, content_type="application/json").json()

    def cards(self, screen):
        return [card["key"] for card in self.send(screen)["cards"]]

    def answer(self, screen, item, senses):
        return self.send(screen, action="answer", card=item, senses=senses)

    def work_through(self, screen, answer=wrongly):
        """Gives the items that came, in their order."""
        done = []
        while cards := self.cards(screen):
            assert "error" not in self.answer(screen, cards[0], answer(cards[0]))
            self.send(screen, action="go on")
            done.append(cards[0])
        return done

    def finish(self):
        return self.client.post(f"{self.home}finish/", follow=True)
