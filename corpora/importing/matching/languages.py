"""Settles an import's language: the one that its files state, or else the one that its text seems to be in."""

from functools import cache
from typing import Any

import langcodes

from corpora.formats.contract import ReadFile
from corpora.formats.parts.errors import InputError
from corpora.formats.parts.names import language_code

_PIECES = 40
_PIECE_LENGTH = 500
_FEWEST_BYTES = 60
_LEAST_CONFIDENCE = 0.5
_NO_LANGUAGE = "zxx"


def language_of(files: list[ReadFile], notes: list[str]) -> str:
    """An ISO 639 code, which is `und` if nothing tells. What the user should check joins `notes`."""
    codes = {code for file in files if (code := language_code(file.contents.language))}
    if len(codes) > 1:
        raise InputError(f"The files are in different languages ({', '.join(sorted(codes))}); name the one to use.")
    if codes:
        return codes.pop()
    if code := _proposed(files) or _of_the_wordnets(files):
        notes.append(f"The files state no language. It was taken to be “{code}”; if not, import them again naming it.")
        return code
    notes.append("The files name no known language, so words will be analysed without lemmas or tags.")
    return "und"


def _proposed(files: list[ReadFile]) -> str:
    sample = _sample(files)
    if len(sample.encode()) < _FEWEST_BYTES:
        return ""
    code, confidence = _identifier().classify(sample)
    if confidence < _LEAST_CONFIDENCE or code == _NO_LANGUAGE:
        return ""
    # Lemmatisers and encoders know Arabic and Chinese, and not each of their varieties.
    return langcodes.Language.get(code).prefer_macrolanguage().language or ""


def _sample(files: list[ReadFile]) -> str:
    """Pieces from all over the text, as a file may open with a licence in another language."""
    texts = [document.text for file in files for document in file.contents.documents]
    pieces = [text[start : start + _PIECE_LENGTH] for text in texts for start in range(0, len(text), _PIECE_LENGTH)]
    pieces += [each.context.text[:_PIECE_LENGTH] for file in files for each in file.contents.instances]
    return "\n".join(dict.fromkeys(pieces[:: len(pieces) // _PIECES + 1]))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # every process loads this module, and few need it

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _of_the_wordnets(files: list[ReadFile]) -> str:
    codes = {wordnet.language for file in files for wordnet in file.contents.wordnets} - {""}
    return codes.pop() if len(codes) == 1 else ""
