"""What a manager chooses when asking a language model. The page, the API and the command share these."""

from dataclasses import dataclass
from typing import NamedTuple

from django.core.exceptions import ValidationError

from ensemble.inquiries.endpoints import REPLY_TOKENS
from ensemble.language_models.asking import Cap
from ensemble.language_models.prompts import DEFAULT_TEMPLATE, PromptError, Wording

MAX_PROMPT_LENGTH = 20_000
SPLIT_CHOICES = {
    "": "Test and unlabelled, or else training",
    "test": "Test",
    "unlabelled": "Unlabelled",
    "train": "Training, to find suspect gold",
    "all": "All",
}


class Number(NamedTuple):
    label: str
    least: int
    most: int
    help: str


NUMBERS = {
    "sample": Number("Labelled sample", 0, 10_000, "Training instances from which the model's weight is learnt."),
    "examples": Number("Similar labelled examples", 0, 20, "In each prompt, from the other training folds."),
    "reply_tokens": Number("Tokens a reply", 1, 100_000, "A longer reply is cut. A model that thinks needs thousands."),
    "max_requests": Number("Cap on requests", 1, 10**9, "The job stops asking here."),
    "max_tokens": Number("Cap on tokens", 1, 10**12, "Sent and received. The job stops asking here."),
}


@dataclass(frozen=True)
class Terms:
    share: float = 0.4
    """Of each split's instances, those that the ensemble is least sure of."""
    split: str = ""
    sample: int = 200
    prompt: str = DEFAULT_TEMPLATE
    guidelines: str = ""
    examples: int = 0
    reason: bool = False
    reply_tokens: int = REPLY_TOKENS
    max_requests: int | None = None
    max_tokens: int | None = 2_000_000

    @property
    def wording(self) -> Wording:
        """With plain line ends, so that a browser's prompt is the same as a program's and finds its replies."""
        prompt, guidelines = (text.replace("\r\n", "\n").strip() for text in (self.prompt, self.guidelines))
        return Wording(prompt, guidelines, self.examples, self.reason)

    @property
    def cap(self) -> Cap:
        return Cap(self.max_requests, self.max_tokens)

    def check(self) -> None:
        if not 0 < self.share <= 1:
            raise ValidationError("The share must be above 0 and at most 1, as in 0.4 for 40%.")
        if self.split not in SPLIT_CHOICES:
            raise ValidationError(f"The split is one of: {', '.join(filter(None, SPLIT_CHOICES))}.")
        for name, number in NUMBERS.items():
            value = getattr(self, name)
            if value is not None and not number.least <= value <= number.most:
                raise ValidationError(f"{number.label}: give a number from {number.least} to {number.most:,}.")
        if max(len(self.prompt), len(self.guidelines)) > MAX_PROMPT_LENGTH:
            raise ValidationError(f"The prompt and the guidelines are each at most {MAX_PROMPT_LENGTH:,} characters.")
        if "\0" in self.prompt + self.guidelines:
            raise ValidationError("The prompt or the guidelines have a NUL character. Save them as UTF-8.")
        try:
            self.wording.check()
        except PromptError as error:
            raise ValidationError(str(error)) from error
