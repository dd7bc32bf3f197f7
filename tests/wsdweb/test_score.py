import json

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


def test_another_corpus_s_sense_map_is_refused(doubts):
    flags = ("--grain", "coarse", "--sensemap", "map")
    assert doubts(KEY, *flags, map="money 2 top") == ""
    for idle in ("other 2 top", "money\n1\n"):
        with pytest.raises(SystemExit, match="map, line 1: it links none of the senses"):
            doubts(KEY, *flags, map=idle)


@pytest.mark.parametrize("grain", ["mixed", "coarse"])
def test_a_grain_that_needs_a_sense_map_is_refused_without_one(doubts, capsys, grain):
    with pytest.raises(SystemExit, match=f"A {grain}-grained score needs a sense map"):
        doubts(KEY, "--grain", grain)
    assert capsys.readouterr().out == ""


@pytest.fixture
def scored(tmp_path, capsys):
    def score(answers, key="d0.s0.t0 a%1\nd0.s0.t1 b%1\n"):
        (tmp_path / "answers").write_text(answers)
        (tmp_path / "key").write_text(key)
        main([str(tmp_path / "answers"), str(tmp_path / "key"), "--json"])
        printed = json.loads(capsys.readouterr().out)
        return printed["correct"], printed["attempted"], printed["total"]

    return score


@pytest.mark.parametrize(
    ("answers", "correct", "attempted"),
    [
        ("d0.s0.t0 a%1\nd0.s0.t1 b%1\nd0.s0.t0 a%2", 1.5, 2),
        ("d0.s0.t0 a%2\nd0.s0.t0 a%1\nd0.s0.t0 a%1", 0.5, 1),
        ("d0.s0.t0 a%1 a%1 a%1 a%2", 0.5, 1),
        ("d0.s0.t0\nd0.s0.t0 a%1", 1, 1),
        ("d0.s0.t0 a%1/0.75\nd0.s0.t0 a%2/0.25", 0.75, 1),
        ("id,prediction\nd0.s0.t0,a%2\nd0.s0.t0,a%1\n", 0.5, 1),
    ],
)
def test_an_all_words_instance_s_answers_are_a_set_over_its_lines(scored, answers, correct, attempted):
    assert scored(answers) == (correct, attempted, 2)


def test_an_all_words_key_may_take_several_lines_but_not_hold_two_sets(scored):
    assert scored("d0.s0.t0 a%2", key="d0.s0.t0 a%1\nd0.s0.t1 b%1\nd0.s0.t0 a%2") == (1, 1, 2)
    with pytest.raises(SystemExit, match="line 3: line 1 has other senses"):
        scored("d0.s0.t0 a%2", key="d0.s0.t0 a%1\nd0.s0.t1 b%1\nd0.s0.t0 c%1")


PUBLISHED = {
    "syntagrank": 71.7, "lmms": 75.4, "generationary": 76.3, "glossbert": 76.9,
    "ares": 77.9, "ewiser": 78.3, "bem": 79.0, "esc": 80.7,
}  # fmt: skip


@pytest.mark.parametrize("system", PUBLISHED)
def test_all_words_systems_get_their_published_f1(public_data, capsys, system):
    folder = public_data / "all-words-benchmark"
    main([str(folder / "systems" / f"{system}.key.gz"), str(folder / "ALL.gold.key.txt"), "--json"])
    assert round(100 * json.loads(capsys.readouterr().out)["f1"], 1) == PUBLISHED[system]
