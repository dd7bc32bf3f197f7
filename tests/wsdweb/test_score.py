import pytest

from wsdweb.score import main

KEY = "w w.1 money\nw w.2 1\n"


@pytest.fixture
def doubts(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def score(answers, *flags, **more):
        for name, text in {"answers": answers, "key": KEY, **more}.items():
            (tmp_path / name).write_text(text)
        main(["answers", "key", *flags])
        return capsys.readouterr().err

    return score


def test_plain_mistakes_get_no_note(doubts):
    assert doubts("w w.1 1\nw w.2 river") == ""


@pytest.mark.parametrize(
    ("answers", "note"),
    [
        ("w w.1 money\nw w.2 1.0", "1 line with a sense that the key spells or separates another way"),
        ("w w.1 money,1", "1 line with a sense that the key spells or separates another way"),
        ("w w.1 money 0.93\nw w.2 1 0.6", "2 lines with a sense that is nowhere in the key"),
        ("w w.1 money # sure\nw w.2 1", "1 line with a sense that is nowhere in the key"),
        ("w w.1 1\nw w.1 money", "1 line repeated, so ignored: line 2"),
        ("w w.1 money\nw w.7 1", "1 line not in the key, so ignored: line 2"),
    ],
)
def test_a_slip_of_form_that_lowers_the_score_is_named(doubts, answers, note):
    assert f"answers: {note}" in doubts(answers)


def test_another_corpus_s_sense_map_is_named(doubts):
    flags = ("--grain", "coarse", "--sensemap", "map")
    assert doubts(KEY, *flags, map="money 2 top") == ""
    assert "map: it links none of the senses" in doubts(KEY, *flags, map="other 2 top")
