"""Shortcuts for the tests that ask a language model. The model is always a stand-in on loopback."""

from benchmarks.stand_in import completion
from corpora.gold.revisions import gold_of
from corpora.models import Instance
from ensemble.inquiries.endpoints import save_endpoint, set_permission
from ensemble.inquiries.launching import launch_inquiry
from ensemble.inquiries.terms import Terms
from ensemble.language_models.prompts import PASSAGE_REACH, marked
from ensemble.models import Endpoint, Inquiry
from tests.support import do_jobs

KEY = "sk-stand-in-0123456789abcdef"


def allowed_endpoint(corpus, server, **settings):
    endpoint = save_endpoint(None, Endpoint(), KEY, name="local", url=server.url, model="tiny", **settings)
    set_permission(None, corpus, endpoint, allowed=True)
    return endpoint


def ask(run, endpoint, trial=False, **terms):
    inquiry = launch_inquiry(run, None, endpoint, Terms(**terms), trial)
    do_jobs()
    return Inquiry.objects.get(pk=inquiry.pk)


def knowing_the_gold(corpus, reason=""):
    """A stand-in's replies, right wherever the corpus has gold and the sense is on offer."""
    instances = Instance.objects.filter(lexelt__corpus=corpus)
    gold = gold_of(instances, corpus.revision)
    answers = {marked(each.context, PASSAGE_REACH): gold[each.pk][0].name for each in instances if each.pk in gold}

    def reply(request):
        right = answers.get(request.passage)
        number = request.senses.index(right) + 1 if right in request.senses else 1
        return completion(f"{number}\n{reason}".strip(), {str(number): 0.9, str(1 if number > 1 else 2): 0.1})

    return reply
