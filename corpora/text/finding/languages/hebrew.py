"""Hebrew: conjunctions, prepositions and the article are written as one with the next word."""

import re

from corpora.text.finding.languages.base import Language, Reading
from corpora.text.lemmas import dictionary_lemma, is_in_dictionary

_PROCLITICS = re.compile("ו?(?:כש|ש)?(?P<nominal>[בכל]|מ?ה|מ)?")
_MOST_PROCLITICS = 4


class Hebrew(Language):
    def inflects(self, written: str) -> set[Reading]:
        readings = super().inflects(written)
        if is_in_dictionary(written, "he") and dictionary_lemma(written, "he") == written:
            return readings
        for size in range(1, min(_MOST_PROCLITICS + 1, len(written) - 1)):
            if proclitics := _PROCLITICS.fullmatch(written[:size]):
                host, barred = written[size:], "v" if proclitics["nominal"] else ""
                readings.add(Reading(host, barred))
                if is_in_dictionary(host, "he"):
                    readings.add(Reading(dictionary_lemma(host, "he"), barred))
        return readings
