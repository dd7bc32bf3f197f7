from corpora.text.context import Context
from frontend.passages import sentence

WRAPPED = """The auction house was hoping to stir up some
interest in old masters. In March, just as he
was leaving, Mr. Paul was named by a leading
art magazine as one of the hundred greatest
collectors. It was not."""


def test_the_sentence_is_whole_in_text_that_was_wrapped_into_lines():
    start = WRAPPED.index("art ")
    shown = sentence(Context(WRAPPED, ((start, start + 3),))).split()
    assert (shown[:2], shown[-1]) == (["In", "March,"], "collectors.")
