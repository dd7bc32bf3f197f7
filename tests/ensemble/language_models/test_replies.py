import math

import pytest

from benchmarks.stand_in import completion
from ensemble.language_models.replies import NotACompletion, read_reply

SENSES = tuple(f"s{number}" for number in range(1, 14))


def read(text, **details):
    return read_reply(completion(text, **details).body, SENSES)


def with_tokens(*tokens, text=None):
    """Each token is its text, and the probabilities of itself and its alternatives."""
    body = completion(text or "".join(token for token, _ in tokens)).body
    content = [
        {
            "token": token,
            "logprob": math.log(top[token]),
            "top_logprobs": [{"token": other, "logprob": math.log(p)} for other, p in top.items()],
        }
        for token, top in tokens
    ]
    body["choices"][0]["logprobs"] = {"content": content}
    return read_reply(body, SENSES).distribution


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("2", ""),
        (" 2.\n", ""),
        ("**2**\nIt is moored.", "It is moored."),
        ("The answer is 2", ""),
        ("Sense 2: a boat is tied to 1 bank", "a boat is tied to 1 bank"),
        ("<think>1 or 3?</think>\n\n2", ""),
        ("s2\nBy its name.", "By its name."),
    ],
)
def test_an_answer_is_read_however_it_is_dressed(text, reason):
    reading = read(text)
    assert (reading.outcome, reading.distribution, reading.reason) == ("answered", {"s2": 1}, reason)


@pytest.mark.parametrize(
    "text", ["", "I cannot help with 2 of these.", "1 or 2", "1, 2", "1/2", "1.5", "2nd", "-2", "1. s1\n2. s2", "²"]
)
def test_anything_but_one_sense_is_no_answer(text):
    assert (read(text).outcome, read(text).distribution) == ("unreadable", {})


def test_each_other_abstention_has_its_cause():
    refusal = completion("2").body
    refusal["choices"][0]["message"] |= {"content": None, "refusal": "No."}
    readings = [read("0"), read("14"), read("1", finish="length"), read("2", finish="content_filter")]
    readings.append(read_reply(refusal, SENSES))
    assert [each.outcome for each in readings] == ["not_offered", "not_offered", "cut", "refused", "refused"]
    assert not any(each.distribution for each in readings)


@pytest.mark.parametrize("body", [None, [], {}, {"choices": []}, {"choices": [{"message": "2"}]}])
def test_another_shape_is_not_a_completion(body):
    with pytest.raises(NotACompletion):
        read_reply(body, SENSES)


def test_probability_is_shared_among_the_offered_numbers():
    found = with_tokens(("2", {"2": 0.4, " 2": 0.2, "3": 0.2, "The": 0.1, "77": 0.1}))
    assert found == pytest.approx({"s2": 0.75, "s3": 0.25})


def test_a_number_of_two_tokens_is_followed_through_both():
    first = ("1", {"1": 0.8, "2": 0.2})
    expected = {"s12": 0.4, "s13": 0.2, "s1": 0.2, "s2": 0.2}
    assert with_tokens(first, ("2", {"2": 0.5, "3": 0.25, "\n": 0.25})) == pytest.approx(expected)
    assert with_tokens(first, ("\n", {"\n": 0.75, "2": 0.25})) == pytest.approx({"s1": 0.6, "s12": 0.2, "s2": 0.2})


def test_the_answer_s_token_is_found_after_words_and_thinking():
    thinking = [("<think>", {"<think>": 1}), ("3", {"3": 0.5, "1": 0.5}), ("</think>", {"</think>": 1})]
    said = [("Sense", {"Sense": 0.6, "1": 0.4}), (" 3", {" 3": 0.9, " 4": 0.1})]
    assert with_tokens(*thinking, *said, text="Sense 3") == pytest.approx({"s3": 0.9, "s4": 0.1})


@pytest.mark.parametrize("logprobs", [{}, {"content": None}, {"content": [{"token": "9", "logprob": 0}]}, "yes"])
def test_log_probabilities_that_make_no_sense_are_done_without(logprobs):
    body = completion("2").body
    body["choices"][0]["logprobs"] = logprobs
    assert (read_reply(body, SENSES).probabilities, read_reply(body, SENSES).sense) == (None, "s2")


def test_what_the_model_wrote_can_be_stored():
    assert read("2\nnul\0 half\ud800" + "x" * 9000).reason[:11] == "nul\ufffd half\ufffdx"
