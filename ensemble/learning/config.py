"""What a run trains: presets, the options that change them, and the systems that result."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, NamedTuple, Self

from ensemble.classifiers import CLASSIFIERS
from ensemble.combiners import COMBINERS
from ensemble.combiners.weights import LEVELS
from ensemble.encoders import LARGE_ENGLISH, MOST_ENCODERS, MULTILINGUAL, SMALL_ENGLISH, SMALL_MULTILINGUAL
from ensemble.features.catalogue import FEATURE_CLASSES, FULL_SET, SUBSETS, TAG_FORMS, in_classes, in_subset

BASELINE = "most_frequent"
CONSENSUS = "consensus"
DEFAULT_PRESET = "standard"
ANY_LANGUAGE = "*"
DEFINITIONS = "definitions"
VECTOR_MEMBERS = ("neighbours", "ridge", "joint_ridge", "gloss", DEFINITIONS)
"""What an encoder adds to a preset."""
ALL_WORDS = 1000
ALL_WORDS_MEMBERS = ("neighbours", "ridge", "gloss", DEFINITIONS)
"""For a corpus of ALL_WORDS words or more. On SemCor the sparse members add half a point, for several times the time
and more memory than a process that tags running text can have."""
FROM_THE_INVENTORY = {"lesk": "Lesk", "first_sense": "First sense"}
"""The members that need no labels, in the order in which they are heard when the others abstain."""
MEMBER_LABELS = {
    **{name: kind.label for name, kind in CLASSIFIERS.items()},
    DEFINITIONS: "Definitions",
    **FROM_THE_INVENTORY,
}


class ConfigError(ValueError):
    """A configuration that can't work. The message is for the user."""


@dataclass(frozen=True)
class Config:
    """Build one with `make_config`, which checks it. `OPTIONS` says what the fields mean."""

    preset: str
    members: tuple[str, ...]
    combiners: tuple[str, ...]
    consensus: str
    seed: int = 0
    uncombined: tuple[str, ...] = ()
    features: tuple[str, ...] = tuple(FEATURE_CLASSES)
    subsets: tuple[str, ...] = (FULL_SET,)
    tag_form: str = "full"
    weight_level: str = "interpolated"
    collocations: str = "restrict"
    bagging: bool = False
    tie_break: bool = True
    lesk: bool = True
    spacy_model: str = ""
    encoders: tuple[str, ...] = ()

    @property
    def combined(self) -> tuple[str, ...]:
        """The members that the combiners read."""
        return tuple(name for name in self.members if name not in self.uncombined)

    @property
    def reserve(self) -> tuple[str, ...]:
        """The members that every combiner turns to where all the combined ones abstain."""
        if not self.lesk:
            return ()
        # Lesk would never be heard beside `definitions`, and would have the text analysed for itself alone.
        is_idle = DEFINITIONS in self.combined and not self.reads_features
        return ("first_sense",) if is_idle else tuple(FROM_THE_INVENTORY)

    @property
    def reads_features(self) -> bool:
        """Whether any of its members reads more than contextual vectors."""
        return any(CLASSIFIERS[name].reads_features for name in self.members if name in CLASSIFIERS)

    @property
    def panel(self) -> tuple[str, ...]:
        """Every system that answers by itself, rather than from others' answers."""
        return tuple(dict.fromkeys((BASELINE, *self.members, *self.reserve)))

    @property
    def reads_definitions(self) -> bool:
        """Whether it can answer a word that has no label."""
        return not {"gloss", "lesk", DEFINITIONS}.isdisjoint(self.panel)

    def to_dict(self) -> dict[str, Any]:
        return {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(self).items()}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        fields: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in values.items()}
        return cls(**fields)


class Preset(NamedTuple):
    label: str
    description: str
    """What the user gets."""
    config: Config
    """Before any encoder's members are added."""
    encoders: Mapping[str, tuple[str, ...]] = {}
    """By language."""
    sparse: Mapping[str, Any] = {}
    """The options that differ in a run that has no encoder."""
    folds_by_document: bool = True
    """The papers dealt instances to folds, and their presets do the same so that the figures compare."""
    replicates: bool = False
    """It is a paper's system."""

    def encoders_for(self, language: str) -> tuple[str, ...]:
        """A corpus always has a language, if only "und". With none, as for made-up words, there is no encoder."""
        if not language:
            return ()
        return self.encoders.get(language, self.encoders.get(ANY_LANGUAGE, ()))


class Option(NamedTuple):
    name: str
    label: str
    help: str
    kind: Literal["many", "one", "flag", "text", "names"]
    choices: tuple[tuple[str, str], ...] = ()


class SystemSpec(NamedTuple):
    name: str
    label: str
    role: Literal["baseline", "member", "combiner", "consensus"]
    votes: bool
    """It counts in each instance's agreement."""


_STANDARD = Config(
    "standard",
    members=("naive_bayes", "bayes_ratio", "cosine", "decision_list", "svm"),
    combiners=("average", "rank", "vote", "adaptive"),
    consensus="adaptive",
)
# Sparse members are much alike, and in cross-validation a mixture of them all beats `calibrated` by about 0.4 points.
_SPARSE = {
    "members": ("naive_bayes", "bayes_ratio", "cosine", "decision_list", "tbl", "mmvc", "svm"),
    "combiners": ("average", "mse", "rank", "vote", "calibrated"),
    "consensus": "mse",
}

PRESETS = {
    "standard": Preset(
        "Standard",
        "Accurate, with confidences that you can rely on. It learns from definitions too, so it needs no labels.",
        _STANDARD,
        {"en": (SMALL_ENGLISH,), ANY_LANGUAGE: (SMALL_MULTILINGUAL,)},
        _SPARSE,
    ),
    "best": Preset(
        "Best",
        "The most accurate: 2 to 6 points above Standard on SENSEVAL-2, for a far longer wait.",
        replace(_STANDARD, preset="best"),
        {"en": (LARGE_ENGLISH,), ANY_LANGUAGE: (MULTILINGUAL,)},
        _SPARSE,
    ),
    "paper": Preset(
        "Florian and Yarowsky (2002)",
        "Figures to set beside that paper's tables. Less accurate than Standard, but quicker, and it works offline.",
        Config(
            "paper",
            members=("naive_bayes", "bayes_ratio", "cosine", "decision_list", "tbl", "mmvc"),
            combiners=("average", "mse", "em", "pb", "rank", "vote", "tag_pair", "em_vote", "pb_vote", "stacking"),
            consensus="stacking",
        ),
        folds_by_document=False,
        replicates=True,
    ),
    "swarthmore": Preset(
        "Swarthmore (2004)",
        "Figures to set beside that SENSEVAL-3 system's. Less accurate than Standard, and it works offline.",
        Config(
            "swarthmore",
            members=("plain_cosine", "plain_bayes", "plain_list"),
            combiners=("two_tier_vote",),
            consensus="two_tier_vote",
            features=("bag", "local", "topic"),
            subsets=tuple(SUBSETS),
            collocations="label",
            bagging=True,
        ),
        folds_by_document=False,
        replicates=True,
    ),
}

_MEMBERS = tuple(MEMBER_LABELS.items())
_COMBINERS = tuple((name, combiner.label) for name, combiner in COMBINERS.items())
_COLLOCATIONS = (
    ("off", "Treat them like any other sense"),
    ("restrict", "Allow them only where their words occur"),
    ("label", "Label by the collocation within two words"),
    ("label_content", "Label by any of its content words within two words"),
)

OPTIONS = (
    Option("members", "Classifiers", "The most frequent sense is always added as a baseline.", "many", _MEMBERS),
    Option("uncombined", "Kept out of the combiners", "These are still trained and scored.", "many", _MEMBERS),
    Option("combiners", "Combiners", "Each is stored and scored as a system.", "many", _COMBINERS),
    Option("consensus", "Consensus", "The combiner that gives the run's final answer.", "one", _COMBINERS),
    Option(
        "weight_level", "Level of the weights", "Where combiners' weights are estimated.", "one", (*LEVELS.items(),)
    ),
    Option("features", "Feature classes", "What the classifiers may read.", "many", (*FEATURE_CLASSES.items(),)),
    Option(
        "subsets",
        "Feature subsets",
        "With several, each classifier is trained on each subset and answers by their vote.",
        "many",
        tuple((name, label) for name, (label, _) in SUBSETS.items()),
    ),
    Option("tag_form", "Part-of-speech tags", "Shorter tags are less sparse.", "one", (*TAG_FORMS.items(),)),
    Option(
        "collocations", "Multiword senses", "Senses whose id is a phrase, such as art_gallery.", "one", _COLLOCATIONS
    ),
    Option("bagging", "Bagging", "Decision lists and cosine answer by a vote of five resampled models.", "flag"),
    Option("tie_break", "Tie-break", "In the two-tier vote, favour the full feature set and decision lists.", "flag"),
    Option("lesk", "Lesk back-off", "Where no classifier answers, ask Lesk, and then the first sense.", "flag"),
    Option("spacy_model", "spaCy model", "An installed pipeline's name or folder, for its tags and parses.", "text"),
    Option("encoders", "Encoders", "Hugging Face models or folders, for contextual vectors of the target.", "names"),
)


def make_config(
    preset: str = DEFAULT_PRESET, seed: int = 0, language: str = "", words: int = 0, **overrides: Any
) -> Config:
    """A preset for a corpus of so many words in this language, with some options changed. None changes nothing."""
    if preset not in PRESETS:
        raise ConfigError(f"There is no preset “{preset}”. Choose from: {', '.join(PRESETS)}.")
    if isinstance(seed, bool) or not isinstance(seed, int) or seed < 0:
        raise ConfigError("The seed must be a whole number, zero or more.")
    options = {option.name: option for option in OPTIONS}
    if unknown := sorted(overrides.keys() - options.keys()):
        raise ConfigError(f"There is no option “{unknown[0]}”. Choose from: {', '.join(options)}.")
    chosen = {name: _checked(options[name], value) for name, value in overrides.items() if value is not None}
    usual = PRESETS[preset]
    config = replace(usual.config, seed=seed, **{"encoders": usual.encoders_for(language), **chosen})
    config = _with_vector_members(config, "members" in chosen)
    if words >= ALL_WORDS and config.encoders and usual.encoders and "members" not in chosen:
        config = replace(config, members=ALL_WORDS_MEMBERS)
    if chosen.get("encoders") and not config.encoders:
        readers = ", ".join(f"“{MEMBER_LABELS[name]}”" for name in VECTOR_MEMBERS)
        raise ConfigError(f"No chosen classifier reads the encoder. Leave it out, or choose one of {readers}.")
    if not config.encoders:
        config = replace(config, **{**usual.sparse, **chosen, "encoders": ()})

    for name in ("members", "combiners", "features", "subsets"):
        if not getattr(config, name):
            raise ConfigError(f"{options[name].label}: choose at least one.")
    if not config.combined and "uncombined" in chosen:
        raise ConfigError("Every classifier is kept out of the combiners. Leave at least one in.")
    if not any(in_subset(subset)[in_classes(config.features)].any() for subset in config.subsets):
        raise ConfigError("None of the chosen feature subsets has a feature of the chosen classes.")
    if config.spacy_model:
        # Imported here, as it brings in the lemmatisers.
        from corpora.text.spacy_analyser import why_unusable

        if reason := why_unusable(config.spacy_model):
            raise ConfigError(reason)

    consensus = config.consensus if "consensus" in chosen or config.consensus in config.combiners else ""
    return replace(
        config,
        consensus=consensus or config.combiners[-1],
        combiners=tuple(name for name in COMBINERS if name in (*config.combiners, consensus)),
        uncombined=tuple(name for name in config.uncombined if name in config.members and config.combined),
    )


def describe_systems(config: Config) -> list[SystemSpec]:
    """The run's systems in display order. The combiner that is the consensus appears once, under that name."""
    return [
        SystemSpec(BASELINE, "Most frequent sense", "baseline", votes=False),
        *(SystemSpec(name, MEMBER_LABELS[name], "member", votes=True) for name in config.members),
        # Those that are only in reserve don't vote, so tables show them as the baselines that they are.
        *(
            SystemSpec(name, MEMBER_LABELS[name], "baseline", votes=False)
            for name in config.reserve
            if name not in config.members
        ),
        *(
            SystemSpec(name, COMBINERS[name].label, "combiner", votes=False)
            for name in config.combiners
            if name != config.consensus
        ),
        SystemSpec(CONSENSUS, f"Consensus ({COMBINERS[config.consensus].label})", "consensus", votes=False),
    ]


def describe_encoders(config: Config, language: str) -> str:
    """A sentence on the run's encoders, or on why it has none. Empty for a preset that never has any."""
    preset = PRESETS[config.preset]
    if config.encoders:
        return f"Contextual vectors from {' and '.join(config.encoders)}."
    return "No encoder, as chosen." if preset.encoders_for(language) else ""


def _with_vector_members(config: Config, members_are_chosen: bool) -> Config:
    """Encoders and the members that read them come together or not at all."""
    if config.encoders and not members_are_chosen:
        return replace(config, members=tuple(name for name in MEMBER_LABELS if name in config.members + VECTOR_MEMBERS))
    readers = [MEMBER_LABELS[name] for name in config.members if _needs_vectors(name)]
    if readers and not config.encoders:
        raise ConfigError(f"“{readers[0]}” needs an encoder, and this run has none. Name one, or leave it out.")
    return config if readers else replace(config, encoders=())


def _needs_vectors(member: str) -> bool:
    return member == DEFINITIONS or (member in CLASSIFIERS and CLASSIFIERS[member].needs_vectors)


def _checked(option: Option, value: Any) -> Any:
    """The value in its standard form: several choices come in the order of the list, whatever order was given."""
    if option.kind == "flag":
        if not isinstance(value, bool):
            raise ConfigError(f"{option.label}: give true or false.")
        return value
    if option.kind == "text":
        return str(value).strip()
    if option.kind == "names":
        names = list(value) if isinstance(value, list | tuple | set) else [value]
        if not all(isinstance(name, str) for name in names):
            raise ConfigError(f"{option.label}: give a list of names.")
        if len(names) > MOST_ENCODERS:
            raise ConfigError(f"{option.label}: name at most {MOST_ENCODERS}.")
        return tuple(sorted({name.strip() for name in names} - {""}))
    several = option.kind == "many" and isinstance(value, Iterable) and not isinstance(value, str)
    given, known = list(value) if several else [value], [name for name, _ in option.choices]
    for name in given:
        if name not in known:
            raise ConfigError(f"{option.label}: there is no “{name}”. Choose from: {', '.join(known)}.")
    return tuple(name for name in known if name in given) if option.kind == "many" else value
