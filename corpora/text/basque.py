"""Basque stems and cases from word endings. Snowball's stemmer leaves most case endings on: *etxean*, *etxeko*."""

import re

_CASES = {
    "comitative": ("ekin",),
    "benefactive": ("entzat",),
    "motivative": ("gatik",),
    "ablative": ("tik",),
    "partitive": ("rik",),
    "local genitive": ("ko", "go"),
    "genitive": ("en",),
    "inessive": ("an",),
    "allative": ("ra",),
    "dative": ("ari", "ei"),
    "instrumental": ("z",),
    "ergative plural": ("ek",),
    "ergative or plural": ("ak",),
    "absolutive": ("a",),
}
_DECLINED = re.compile(
    r"""(.{3,}?)
    (?: (?:ar|e)?(?:en|ekin|entzat|engan|engatik|ekiko)
      | (?:e|eta)?(?:ko|tik|ra|rako|rantz|raino)(?:a|ak|ek|an|aren|en)?  # these can be declined again
      | a?ri | ei | etan | [ae]n | [ae]k | r?ik | [ae]?z | a | go )?""",
    re.VERBOSE,
)
_VERB_ENDING_OR_VOWEL = re.compile(r"(?<=...)(?:tze?|te|tuta|tu|du|[aeiou])$")


def basque_stem(word: str) -> str:
    match = _DECLINED.fullmatch(word)
    return _VERB_ENDING_OR_VOWEL.sub("", match[1]).replace("rr", "r") if match else word


def basque_case(word: str) -> str:
    return next((case for case, endings in _CASES.items() if len(word) > 3 and word.endswith(endings)), "bare")
