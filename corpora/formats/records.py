"""What readers produce."""

from dataclasses import dataclass, field

from corpora.text.context import Context

SPLITS = ("train", "test", "unlabelled")


@dataclass(slots=True)
class InstanceRecord:
    lexelt: str
    id: str
    context: Context
    senses: tuple[str, ...] = ()
    document: str = ""
    split: str = ""
    line: int = 0


@dataclass(frozen=True, slots=True)
class SenseRecord:
    lemma: str
    pos: str
    id: str
    definition: str = ""
    examples: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class AnswerLine:
    lexelt: str
    instance: str
    senses: tuple[str, ...]
    weights: tuple[float, ...] | None = None
    """None where any sense on the line lacks a weight."""
    line: int = 0


@dataclass(slots=True)
class SenseMap:
    """Sense ids here are in their key spelling."""

    parents: dict[str, tuple[str, int]] = field(default_factory=dict)
    """Each sense's parent, and how many children that parent has."""

    def ancestors(self, sense: str) -> list[tuple[str, int]]:
        """From the parent upwards, each with its number of children."""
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
    senses: list[SenseRecord] = field(default_factory=list)
    sense_map: SenseMap = field(default_factory=SenseMap)
    language: str = ""


@dataclass(slots=True)
class LexeltRecord:
    name: str
    lemma: str
    pos: str
    instances: list[InstanceRecord] = field(default_factory=list)
    senses: dict[str, SenseRecord] = field(default_factory=dict)
    """The senses that an inventory lists, by id."""


@dataclass(slots=True)
class CorpusRecord:
    language: str
    lexelts: list[LexeltRecord]
    sense_map: SenseMap
    notes: list[str]
    """What the user should know of the import, such as key lines that matched nothing."""
