"""The plain records that every format reads into, and is written from."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from corpora.formats.parts.names import natural_order
from corpora.formats.parts.wordnets import Word, Wordnet
from corpora.text.context import Context, ParsedWord

SPLITS = ("train", "test", "unlabelled")
LABEL_SOURCES = {
    "import": "Imported",
    "judged": "Judged once",
    "agreed": "Agreed",
    "estimated": "Estimated from judgements",
    "adjudicated": "Adjudicated",
    "bulk": "Given in bulk",
    "model": "Model-labelled",
}


@dataclass(frozen=True, slots=True)
class Vote:
    """One person's senses for a target, in the export of an annotation tool."""

    annotator: str
    """Empty where the file is all one person's, and does not say whose."""
    senses: tuple[str, ...]
    line: int
    occasion: int
    is_final: bool
    suggested: bool
    seconds: float | None
    made: datetime | None


@dataclass(slots=True)
class Marking:
    """How an instance was annotated in a tool."""

    text_id: str
    """The tool's id for its text, which may have other targets."""
    votes: list[Vote]


@dataclass(slots=True)
class InstanceRecord:
    lexelt: str
    id: str
    context: Context
    senses: tuple[str, ...] = ()
    document: str = ""
    split: str = ""
    line: int = 0
    label_source: str = ""
    """How its senses were reached: one of `LABEL_SOURCES`, where that is known."""
    fields: dict[str, str] = field(default_factory=dict)
    """What else its file says of it, such as its set, genre or year."""
    file: str = field(default="", compare=False)
    """The file of this import that has it."""
    other_id: str = field(default="", compare=False)
    """Its id in that file, where it was first stored with none."""
    offset: int = field(default=0, compare=False)
    """Where it was found in running text."""
    word_from_target: bool = field(default=False, compare=False)
    """Its file names no word, so `lexelt` is only the target's form until the import finds the lemma."""
    marking: Marking | None = field(default=None, compare=False)

    @property
    def judged_senses(self) -> list[str]:
        """Those that any annotator gave it, whether or not they became its gold."""
        return [sense for vote in self.marking.votes for sense in vote.senses] if self.marking else []

    @property
    def is_another_word(self) -> bool:
        """Whether someone answered “not this word”, which is a label with no sense."""
        return not self.senses and self.label_source in LABEL_SOURCES and self.label_source != "import"


@dataclass(frozen=True, slots=True)
class SenseRecord:
    lemma: str
    pos: str
    id: str
    definition: str = ""
    examples: tuple[str, ...] = ()
    parent: str = ""
    """Another sense of the same word."""
    forms: tuple[str, ...] = ()
    """Of the word, where a lemmatiser would not find them."""
    retired: bool = False
    left_out: tuple[str, ...] = ()
    """Forms that look like the word's, and are not."""
    merged: bool = False
    """Retired into its parent, which it now counts as."""
    rank: int | None = None
    """Its place among its word's senses, where that is stated and so need not be the order of the file."""
    from_labels: bool = False
    """No inventory has it. A release lists such a sense so that it keeps its colour and what was written of it."""
    lexelt: str = ""
    """Its word's full name, where the list gives that."""


@dataclass(frozen=True, slots=True)
class Document:
    name: str
    text: str
    sentences: list[tuple[ParsedWord, ...]] = field(default_factory=list)
    """Where it came parsed. Offsets are into `text`, and heads count within the sentence."""


@dataclass(frozen=True, slots=True)
class AnswerLine:
    lexelt: str
    instance: str
    senses: tuple[str, ...]
    weights: tuple[float, ...] | None = None
    """None where any sense on the line lacks a weight."""
    line: int = 0
    split: str = ""
    """Where a table of answers states it. Only such a table has the following."""
    confidence: float | None = None
    distribution: dict[str, float] | None = None
    rationale: str = ""
    inner: dict[int, dict[str, float]] | None = None
    """By each other fold, the distribution from a model that never saw that fold either."""


@dataclass(frozen=True, slots=True)
class FieldsLine:
    lexelt: str
    instance: str
    split: str
    fields: dict[str, str]
    line: int


@dataclass(slots=True)
class SenseMap:
    """Sense ids here are in their key spelling."""

    parents: dict[str, tuple[str, int]] = field(default_factory=dict)
    """Each sense's parent, and how many children that parent has."""

    def ancestors(self, sense: str) -> list[tuple[str, int]]:
        """A sense's ancestors from the parent upwards, each with its number of children."""
        chain = []
        while sense in self.parents:
            chain.append(self.parents[sense])
            sense = chain[-1][0]
        return chain

    def top(self, sense: str) -> str:
        chain = self.ancestors(sense)
        return chain[-1][0] if chain else sense


@dataclass(slots=True)
class Contents:
    """All that one file holds."""

    instances: list[InstanceRecord] = field(default_factory=list)
    answers: list[AnswerLine] = field(default_factory=list)
    fields: list[FieldsLine] = field(default_factory=list)
    senses: list[SenseRecord] = field(default_factory=list)
    wordnets: list[Wordnet] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)
    """To look for in text."""
    sense_numbers: dict[str, int] = field(default_factory=dict)
    """From an index, the numbers of senses that another file defines."""
    sense_map: SenseMap = field(default_factory=SenseMap)
    documents: list[Document] = field(default_factory=list)
    language: str = ""
    judgements: int = 0
    """Only how many, as they are read once their corpus is stored."""
    notes: list[str] = field(default_factory=list)
    """What the user should check of how the file was read."""
    unused_labels: dict[str, Counter[str]] = field(default_factory=dict)
    """The labels that the reader left out, under a heading that says why. An import adds up its files'."""


@dataclass(slots=True)
class LexeltRecord:
    name: str
    lemma: str
    pos: str
    instances: list[InstanceRecord] = field(default_factory=list)
    senses: dict[str, SenseRecord] = field(default_factory=dict)
    """The senses that an inventory lists, by id."""
    stored_senses: dict[str, bool] = field(default_factory=dict)
    """The senses that the corpus has already, each with whether its inventory lists it."""
    forms: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """Forms that the user said are not this word."""


@dataclass(slots=True)
class CorpusRecord:
    language: str
    lexelts: list[LexeltRecord]
    sense_map: SenseMap
    notes: list[str]
    """What the user should know of the import, such as key lines that matched nothing."""
    origin: str = ""
    """How its instances were chosen, for a release's data card."""
    passing_notes: list[str] = field(default_factory=list)
    """What a later key or label makes untrue. The import says it, and the corpus does not keep it."""
    wordnets: list[Wordnet] = field(default_factory=list)
    """Whole, to be stored apart from the corpus."""


def order_in_list(senses: Iterable[SenseRecord], by_id: bool = False) -> list[str]:
    """The ids of the senses that a list gives as its inventory's, first to last.

    `by_id` is for a list whose rows are known to be in some other order.
    """
    listed = [sense for sense in senses if not sense.from_labels]
    if by_id:
        return sorted((sense.id for sense in listed), key=natural_order)
    return [sense.id for sense in sorted(listed, key=lambda sense: (sense.rank is None, sense.rank or 0))]
