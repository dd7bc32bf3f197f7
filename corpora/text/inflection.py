"""The forms of an English word. A lemmatiser alone misses those that are words in their own right, such as *won*."""

import re
from collections import defaultdict

_IRREGULAR = {
    "v": """
        arise arose arisen, awake awoke awoken, be am is are was were been being, bear bore borne born, beat beaten,
        become became, begin began begun, bend bent, bid bade bidden, bind bound, bite bit bitten, bleed bled,
        blow blew blown, break broke broken, breed bred, bring brought, build built, burn burnt, buy bought,
        catch caught, choose chose chosen, cling clung, come came, creep crept, deal dealt, dig dug, do did done,
        draw drew drawn, dream dreamt, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen,
        feed fed, feel felt, fight fought, find found, flee fled, fling flung, fly flew flown,
        forbid forbade forbidden, forget forgot forgotten, forgive forgave forgiven, freeze froze frozen,
        get got gotten, give gave given, go went gone, grind ground, grow grew grown, hang hung, have has had,
        hear heard, hide hid hidden, hold held, keep kept, kneel knelt, know knew known, lay laid, lead led,
        lean leant, leap leapt, learn learnt, leave left, lend lent, lie lay lain, light lit, lose lost, make made,
        mean meant, meet met, pay paid, prove proven, ride rode ridden, ring rang rung, rise rose risen, run ran,
        say said, see saw seen, seek sought, sell sold, send sent, sew sewn, shake shook shaken, shine shone,
        shoot shot, show shown, shrink shrank shrunk, sing sang sung, sink sank sunk, sit sat, sleep slept,
        slide slid, smell smelt, speak spoke spoken, speed sped, spell spelt, spend spent, spill spilt, spin spun,
        spoil spoilt, spring sprang sprung, stand stood, steal stole stolen, stick stuck, sting stung,
        strike struck stricken, swear swore sworn, sweep swept, swell swollen, swim swam swum, swing swung,
        take took taken, teach taught, tear tore torn, tell told, think thought, throw threw thrown,
        tread trod trodden, understand understood, wake woke woken, wear wore worn, weave wove woven, weep wept,
        win won, wind wound, withdraw withdrew withdrawn, write wrote written""",
    "n": """
        axis axes, basis bases, calf calves, child children, foot feet, goose geese, half halves, index indices,
        knife knives, leaf leaves, life lives, man men, medium media, mouse mice, penny pence, person people,
        shelf shelves, tooth teeth, wife wives, wolf wolves, woman women""",
    "a": "bad worse worst, far farther farthest further furthest, good better best, old elder eldest",
    "r": "badly worse worst, far farther farthest further furthest, well better best",
}
_IRREGULAR_FORMS = {
    (forms[0], pos): forms[1:] for pos, listed in _IRREGULAR.items() for forms in map(str.split, listed.split(","))
}
_IRREGULAR_LEMMAS = defaultdict(list)
for _word, _forms in _IRREGULAR_FORMS.items():
    for _form in _forms:
        _IRREGULAR_LEMMAS[_form].append(_word)
_VERB_PREFIX = re.compile(r"(?:back|be|co|counter|dis|fore?|in|inter|mis|off|out|over|par|pre|re|un|under|up|with)-?")
_FOREIGN_PLURALS = """
    men:man children:child feet:foot teeth:tooth mice:mouse lice:louse geese:goose oxen:ox people:person ves:f ves:fe
    ae:a i:us i:o a:um a:on es:is ices:ex ices:ix mata:ma ina:en era:us ora:us eaux:eau im: zzes:z"""
_PLURAL_ENDINGS = [tuple(pair.split(":")) for pair in _FOREIGN_PLURALS.split()]
_ENDINGS = {"n": ("s",), "v": ("s", "ed", "ing"), "a": ("er", "est"), "r": ()}
_SHORT_SYLLABLE = re.compile(r"(?:^|[^aeiou]|qu)[aeiou][^aeiouwxy]$")


def english_forms(lemma: str, pos: str) -> set[str]:
    """With no part of speech, those of a noun and of a verb."""
    forms = {lemma}
    for each in pos or "nv":
        forms.update(_IRREGULAR_FORMS.get((lemma, each), ()))
        if len(lemma) > 2 or lemma in ("do", "go"):
            forms.update(form for ending in _ENDINGS[each] for form in _with_ending(lemma, ending))
    return forms


def english_lemmas(form: str) -> set[tuple[str, str]]:
    """Each lemma and part of speech of which this could be an inflection. Most are no words: a dictionary must say."""
    lemmas = set(_IRREGULAR_LEMMAS.get(form, ()))
    if prefix := _VERB_PREFIX.match(form):
        for cut in {prefix.end(), 2, 5}:
            if _VERB_PREFIX.fullmatch(form[:cut]):
                lemmas.update((form[:cut] + verb, pos) for verb, pos in _IRREGULAR_LEMMAS.get(form[cut:], ()))
    for pos, endings in _ENDINGS.items():
        for ending in endings or _ENDINGS["a"]:
            if form.endswith(ending):
                stem = form.removesuffix(ending)
                guesses = (stem, f"{stem}e", stem[:-1], f"{stem[:-1]}y", f"{stem[:-2]}y", f"{stem[:-1]}ie")
                lemmas.update((lemma, pos) for lemma in guesses if _inflects_to(lemma, ending, form))
    return lemmas


def rare_singulars(form: str) -> set[str]:
    """The nouns of which this could be a plural by a rule that few follow, as *fungi* and *firemen* do."""
    return {form.removesuffix(plural) + singular for plural, singular in _PLURAL_ENDINGS if form.endswith(plural)}


def _inflects_to(lemma: str, ending: str, form: str) -> bool:
    is_long_enough = len(lemma) > 2 or lemma in ("be", "do", "go", "ad", "ax", "up")
    with_k = lemma.endswith("c") and form == f"{lemma}k{ending}"  # panicked
    return is_long_enough and (with_k or form in _with_ending(lemma, ending))


def _with_ending(lemma: str, ending: str) -> list[str]:
    if re.search("[^aeiou]y$", lemma) and ending != "ing":
        return [lemma[:-1] + ("ies" if ending == "s" else f"i{ending}")]
    if ending == "s":
        if lemma.endswith("o"):
            return [f"{lemma}s", f"{lemma}es"]
        return [lemma + ("es" if lemma.endswith(("s", "x", "z", "ch", "sh")) else "s")]
    if lemma.endswith("e"):
        if ending == "ing" and lemma.endswith(("ie", "ee", "oe", "ye")):
            return [lemma[:-2] + "ying" if lemma.endswith("ie") else lemma + ending]
        return [lemma[:-1] + ending]
    if not _SHORT_SYLLABLE.search(lemma):
        return [lemma + ending]
    # One syllable always doubles (hopping, not hoping). In longer words it depends on the stress.
    doubled = lemma + lemma[-1] + ending
    return [doubled] if len(re.findall("[aeiouy]+", lemma.replace("qu", "q"))) == 1 else [doubled, lemma + ending]
