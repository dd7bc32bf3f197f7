import json
import subprocess
import sys
from dataclasses import replace

import pytest

from ensemble.learning.config import (
    OPTIONS,
    PRESETS,
    Config,
    ConfigError,
    describe_encoders,
    describe_systems,
    make_config,
)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_is_valid_survives_json_and_has_one_consensus(preset):
    config = make_config(preset, members=None, encoders=[])
    assert config == replace(PRESETS[preset].config, **PRESETS[preset].sparse)
    assert config == make_config(**config.to_dict()) == Config.from_dict(json.loads(json.dumps(config.to_dict())))
    names = [system.name for system in describe_systems(config)]
    assert len(set(names)) == len(names)
    assert names[-1] == "consensus"


def test_the_paper_has_six_classifiers_and_ten_combiners():
    roles = [system.role for system in describe_systems(make_config("paper", lesk=False))]
    assert roles == ["baseline", *["member"] * 6, *["combiner"] * 9, "consensus"]


@pytest.mark.parametrize(
    ("options", "members", "consensus"),
    [
        ({"language": "en"}, 10, "adaptive"),
        ({"language": "eu"}, 10, "adaptive"),
        ({"language": "en", "words": 1000}, 4, "adaptive"),
        ({"language": "en", "words": 1000, "members": ["svm", "ridge"]}, 2, "adaptive"),
        ({"language": "en", "words": 1000, "encoders": []}, 7, "mse"),
        ({"language": "en", "encoders": []}, 7, "mse"),
        ({"language": "en", "members": ["cosine", "svm"]}, 2, "mse"),
        ({"language": "eu", "encoders": ["ours"]}, 10, "adaptive"),
        ({"language": "eu", "encoders": [], "consensus": "calibrated"}, 7, "calibrated"),
    ],
)
def test_standard_without_an_encoder_mixes_every_sparse_member(options, members, consensus):
    config = make_config(**options)
    assert (len(config.members), config.consensus) == (members, consensus)


def test_every_field_can_be_chosen():
    assert {option.name for option in OPTIONS} == Config.__dataclass_fields__.keys() - {"preset", "seed"}


def test_the_order_of_choices_changes_nothing():
    assert make_config(members=["tbl", "cosine", "tbl"]) == make_config(members=["cosine", "tbl"])


def test_the_consensus_is_always_among_the_combiners():
    assert make_config("paper", combiners=["vote", "average"]).consensus == "vote"
    assert make_config(combiners=["vote"], consensus="rank").combiners == ("rank", "vote")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"preset": "best ever"}, "no preset “best ever”"),
        ({"members": []}, "Classifiers: choose at least one"),
        ({"members": ["oracle"]}, "there is no “oracle”. Choose from: naive_bayes"),
        ({"combiners": []}, "Combiners: choose at least one"),
        ({"weight_level": ["word"]}, "Level of the weights: there is no"),
        ({"members": ["tbl"], "uncombined": ["tbl"]}, "Leave at least one in"),
        ({"features": ["local"], "subsets": ["word_bag"]}, "None of the chosen feature subsets"),
        ({"members": ["svm"], "encoders": ["ours"]}, "No chosen classifier reads the encoder"),
        ({"bagging": "yes"}, "true or false"),
        ({"seed": -1}, "whole number"),
        ({"colour": "red"}, "no option “colour”"),
        ({"spacy_model": "xx_no_such_model"}, "spaCy"),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason(arguments, reason):
    with pytest.raises(ConfigError, match=reason):
        make_config(**arguments)


def test_reading_the_options_loads_no_heavy_library():
    script = "import sys, ensemble.learning.config; print({'scipy.sparse', 'simplemma', 'nltk'} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize(
    ("preset", "language", "said"),
    [
        ("standard", "en", "from Xenova/all-MiniLM-L6-v2"),
        ("standard", "es", "from sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"),
        ("standard", "und", "from sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"),
        ("best", "en", "from FacebookAI/roberta-large"),
        ("best", "eu", "from FacebookAI/xlm-roberta-base"),
    ],
)
def test_a_preset_says_which_encoder_a_language_gets(preset, language, said):
    assert said in describe_encoders(make_config(preset, language=language), language)
