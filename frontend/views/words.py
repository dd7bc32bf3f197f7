"""What a word search suggests as it is typed in."""

from collections.abc import Container

from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from corpora.access import corpus_for
from corpora.api.serializers import WordSearchSerializer
from corpora.models import Corpus
from corpora.parameters import parse
from corpora.vocabulary import vocabulary_of

_SUGGESTED = 20


@require_safe
def suggestions(request: HttpRequest, id: int) -> JsonResponse:
    corpus = corpus_for(request.user, id)
    return suggested(corpus, parse(WordSearchSerializer, request.GET).get("search", ""))


def suggested(corpus: Corpus, search: str, among: Container[str] | None = None) -> JsonResponse:
    """The best matches or, before anything is typed, the largest words."""
    found = vocabulary_of(corpus).find(search, sort="" if search else "size")
    names = [word.name for word in found if among is None or word.name in among]
    return JsonResponse({"words": names[:_SUGGESTED]})
