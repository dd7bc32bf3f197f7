import shutil

from adjudication.judging.decisions import decide
from corpora.models import Instance
from tests.recordings import recorded
from tests.support import streamed, train
from tests.world import discarded


def test_a_recorded_run_is_the_same_run_and_is_not_used_on_other_gold(api, sample, user, settings):
    trainings = []

    def make():
        trainings.append(train(sample, user, members=["cosine", "naive_bayes"]))
        return trainings[-1]

    def answers():
        with discarded():
            run = recorded("two members", make)
            exported = streamed(api.get(f"/api/v1/runs/{run.pk}/export/?format=csv"))
            tagged = api.post(f"/api/v1/runs/{run.pk}/predict/", {"text": "The bank was shut."}).json()["tags"]
        shutil.rmtree(settings.MEDIA_ROOT)
        return exported, tagged

    assert answers() == answers()
    assert len(trainings) == 1
    decide(user, Instance.objects.filter(split="train").first(), ["U"])
    answers()
    assert len(trainings) == 2
