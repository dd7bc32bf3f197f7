"""A campaign on a list of instances."""

from corpora.models import Instance
from tests.campaign_support import start
from tests.support import corpus_of, instance, lexelt, train


def test_it_asks_in_the_list_s_order_and_keeps_to_it_after_retraining(api, user, sample):
    keys = [*Instance.objects.filter(split="train").order_by("-id").values_list("id", flat=True)[:4]]
    start(api, sample, instances=keys[:1])
    plan = {"corpus": sample.pk, "instances": keys}
    assert api.post("/api/v1/campaigns/preview/", plan, format="json").json()["instances"] == 3
    campaign = start(api, sample, instances=keys + keys)
    train(sample, user, members=["cosine"], combiners=["vote"], consensus="vote")
    asked = campaign.items.order_by("position").values_list("instance", "origin")
    assert [*asked] == [(key, "listed") for key in keys[1:]]


def test_a_list_cannot_choose_in_the_test_split_or_in_another_corpus(api, user, sample):
    tested = Instance.objects.filter(split="test").first().pk
    corpus_of(user, train=lexelt("w", instance("other", "a")))
    for plan, cause in [
        ({"instances": [tested]}, "no model sways"),
        ({"instances": [tested], "split": "test"}, "no model sways"),
        ({"instances": [Instance.objects.get(name="other").pk]}, "has no instance"),
        ({"instances": [tested], "order": "random"}, "leave the order out"),
    ]:
        assert cause in api.post("/api/v1/campaigns/", {"corpus": sample.pk} | plan, format="json").json()["detail"]
    assert not sample.campaigns.exists()
