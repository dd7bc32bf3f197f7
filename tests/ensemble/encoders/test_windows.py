import re

from corpora.text.context import Context
from ensemble.encoders.windows import Window, gloss_windows, window_of, window_to_encode
from tests.toy_words import context


def test_a_window_has_so_many_words_on_each_side():
    assert window_of(context("a b c d <bank> e f g h"), 2) == Window("c d ", "bank", " e f")
    assert window_of(context("<bank>"), 2) == Window("", "bank", "")


def test_a_window_reads_as_running_text():
    marked = "[p] He did n't  like\nthe cafe\u0301 ( a river_side <bank> , though ) ."
    assert window_of(context(marked)).text == "He didn't like the café (a river side bank, though)."


def test_a_script_without_spaces_is_cut_by_characters():
    window = window_of(context(f"{'川' * 5000}<岸>{'川' * 5000}"), 2)
    assert (len(window.before), window.target, len(window.after)) == (60, "岸", 60)


def test_a_definition_and_its_examples_become_uses_of_the_word():
    assert gloss_windows("argue", "to quarrel", ["They were arguing again", "no such word", " "]) == [
        Window("", "argue", ": to quarrel"),
        Window("They were ", "arguing", " again"),
        Window("", "argue", ": no such word"),
    ]


def test_a_definition_is_read_with_its_synonyms_and_hypernyms():
    found = gloss_windows("give_up", "(law) to stop", [], ["Give up", "quit"], ["cease", "end", "halt"])
    assert found == [Window("", "give up", ", quit: (law) to stop (cease, end)")]


def test_targets_that_share_a_passage_read_one_text_for_each_sentence():
    def texts(passage):
        contexts = (Context(passage, (word.span(),), shared=True) for word in re.finditer(r"\b\w{4,}", passage))
        return list(dict.fromkeys(window_to_encode(each).text for each in contexts))

    assert texts("Rain fell , then hail . The ( river_bank ) broke .") == [
        "Rain fell, then hail.",
        "The (river bank) broke.",
    ]
    endless = " ".join(f"word{number}" for number in range(200))
    assert " ".join(texts(endless)) == endless
    assert max(map(len, texts(endless))) <= 400
    assert window_to_encode(context("It rained. A <bank> broke.")) == Window("It rained. A ", "bank", " broke.")
