import pytest

from corpora.formats.parts.registry import read_file
from corpora.importing.matching.assemble import assemble
from corpora.text.finding import Entry, Finder, shortfall
from corpora.text.finding.languages import korean, thai
from tests.support import record, source


@pytest.fixture(autouse=True)
def no_extras(monkeypatch):
    monkeypatch.setattr(korean, "has_kiwi", lambda: False)
    monkeypatch.setattr(thai, "has_tagger", lambda: False)


def found(language, words, text):
    """Each find as `word=form`, with `+particle` for one that stands apart."""
    entries = [Entry(word, *word.partition(".")[::2]) for word in words.split()]
    return " ".join(
        f"{hit.word}=" + "+".join(text[start:end] for start, end in [(hit.start, hit.end), *hit.satellites])
        for hit in Finder(language, entries).find(text)
    )


@pytest.mark.parametrize(
    ("language", "words", "text", "expected"),
    [
        ("de", "Essen.n essen.v", "Das Essen, das wir essen, isst er.", "Essen.n=Essen essen.v=essen essen.v=isst"),
        ("de", "Leben.n", "Sie leben, er lebt. Leben ist schön.", "Leben.n=Leben"),
        ("de", "Leben", "Wir leben das Leben.", "Leben=Leben"),
        ("de", "Fall.n fällen.v", "In allen Fällen fällen sie ihn.", "Fall.n=Fällen fällen.v=fällen"),
        ("de", "Fall.n", "in allen fällen", "Fall.n=fällen"),
        ("de", "Straße.n", "DIE STRASSE", "Straße.n=STRASSE"),
        ("de", "geben.v", "Gibt es das?", "geben.v=Gibt"),
        ("en", "Polish polish", "We polish the Polish car.", "polish=polish Polish=Polish"),
        ("tr", "ışık.n iş.n", "IŞIK ve İŞ", "ışık.n=IŞIK iş.n=İŞ"),
    ],
)
def test_capitals_tell_words_apart_by_the_language_s_own_rules(language, words, text, expected):
    assert found(language, words, text) == expected


@pytest.mark.parametrize(
    ("language", "words", "text", "expected"),
    [
        ("ar", "عَيْن.n", "شربنا من عين. العين تؤلمني", "عَيْن.n=عين عَيْن.n=العين"),
        ("ar", "كتاب.n", "قرأت الكِتَابَ", "كتاب.n=الكِتَابَ"),
        ("ar", "عِلْم.n عَلَم.n", "رفع العَلَم", "عَلَم.n=العَلَم"),
        ("ar", "أَرْض.n", "على الارض", "أَرْض.n=الارض"),
        ("he", "בַּיִת.n", "הוא בבית", "בַּיִת.n=בבית"),
        ("ru", "доро́га.n", "По доро́ге и на дорогу", "доро́га.n=доро́ге доро́га.n=дорогу"),
        ("ru", "за́мок.n замо́к.n", "Открой замо́к", "замо́к.n=замо́к"),
        ("ru", "ёлка.n", "Две елки", "ёлка.n=елки"),
        ("la", "rēx.n", "Videt rēgem", "rēx.n=rēgem"),
        ("es", "papa.n", "Mi papá", ""),
    ],
)
def test_optional_marks_hide_no_word(language, words, text, expected):
    assert found(language, words, text) == expected


@pytest.mark.parametrize(
    ("language", "words", "text", "expected"),
    [
        ("ar", "مدينة.n", "وبمدينتهم", "مدينة.n=وبمدينتهم"),
        ("ar", "كتب.v", "الكتب التي سيكتبها", "كتب.v=سيكتبها"),
        ("ko", "배.n 사람.n", "배가 배를 사람들은 배우 배은 배", "배.n=배가 배.n=배를 사람.n=사람들은 배.n=배"),
        ("ko", "년.n", "3년에", "년.n=년에"),
        ("tr", "dünya.n demek.v", "Dünya'da ben de dedim", "dünya.n=Dünya'da demek.v=dedim"),
        ("tr", "yaz.n yazmak.v", "Yazın sonunda yazda yazacak", "yaz.n=Yazın yaz.n=yazda yazmak.v=yazacak"),
        ("fr", "homme.n", "L’homme", "homme.n=homme"),
    ],
)
def test_attached_particles_and_clitics_hide_no_word(language, words, text, expected):
    assert found(language, words, text) == expected


@pytest.mark.parametrize(
    ("language", "words", "text", "expected"),
    [
        ("th", "ที.n ตา.n", "ฉันอยู่ที่บ้าน\nเขาเดินตามแม่", ""),
        ("th", "ที.n ตา.n", "ขอลองอีกที\nเธอหลับตา", "ที.n=ที ตา.n=ตา"),
        ("zh", "人.n", "😀人民和一个人", "人.n=人"),
        ("zh", "和服.n", "商品和服务", ""),
        ("ja", "京都.n", "東京に住む。京都に行く。", "京都.n=京都"),
        ("und", "银行.n", "\ud800去ATM银行", "银行.n=银行"),
    ],
)
def test_in_a_script_without_spaces_a_target_is_a_word(language, words, text, expected):
    assert found(language, words, text) == expected


@pytest.mark.parametrize(
    ("language", "words", "text", "expected"),
    [
        ("en", "take_off.v", "It took off. He took his hat off.", "take_off.v=took off take_off.v=took+off"),
        ("en", "take_off.v take.v", "Take it off the shelf.", "take.v=Take"),
        ("en", "e-mail.n", "An e‑mail, e‐mails or email", "e-mail.n=e‑mail e-mail.n=e‐mails e-mail.n=email"),
        ("en", "mother-in-law.n", "Both mothers–in–law", "mother-in-law.n=mothers–in–law"),
        ("en", "bank", "A banker banked", "bank=banked"),
        ("de", "aufhören.v hören.v", "Es hört bald auf. Hör auf Musik!", "aufhören.v=hört+auf hören.v=Hör"),
        ("de", "aufhören.v", "Er hört zu, steht auf und hat aufgehört.", "aufhören.v=aufgehört"),
        ("de", "rote_Karte.n", "Mit zwei roten Karten", "rote_Karte.n=roten Karten"),
        ("nl", "opbellen.v", "Ik bel je morgen op.", "opbellen.v=bel+op"),
    ],
)
def test_a_multiword_may_be_parted_or_hyphenated(language, words, text, expected):
    assert found(language, words, text) == expected


def test_a_german_auxiliary_is_not_the_verb():
    text = "Sie hat ein Haus. Er hat es gekauft, weil sein Sohn gekommen ist. Es wird regnen. Es wird kalt sein."
    assert found("de", "haben.v sein.v werden.v", text) == "haben.v=hat sein.v=sein"


def test_a_very_long_line_loses_no_word():
    assert found("en", "bank_account.n", "Open a bank account. " * 1000).count("=") == 1000


def instances(language, senses, *rows):
    """Rows are `form lemma tag head dependency`, and `+` joins a form to the next."""
    lines = []
    for number, (form, lemma, tag, head, dependency) in enumerate(map(str.split, rows), start=1):
        glue = "SpaceAfter=No" if form.endswith("+") else "_"
        lines.append("\t".join([str(number), form.rstrip("+"), lemma, tag, "_", "_", head, dependency, "_", glue]))
    inventory = "lemma,pos,sense\n" + "".join(f"{word.replace('.', ',')},1\n" for word in senses.split())
    corpus = record(language, inventory=inventory, text="\n".join(lines) + "\n\n")
    return {
        word.name: [
            [it.context.text[a:b] for a, b in it.context.spans + it.context.satellites] for it in word.instances
        ]
        for word in corpus.lexelts
    }


def test_a_parse_joins_a_verb_with_its_particle():
    rows = ["hört hören VERB 0 root", "auf auf ADP 1 compound:prt", "hört hören VERB 1 conj", "auf auf ADP 3 case"]
    assert instances("de", "aufhören.v hören.v", *rows) == {"aufhören.v": [["hört", "auf"]], "hören.v": [["hört"]]}
    rows = ["took take VERB 0 root", "what what PRON 1 obj", "fit fit VERB 2 acl", "off off ADP 1 compound:prt"]
    assert instances("en", "take_off.v", *rows) == {"take_off.v": [["took", "off"]]}


def test_a_treebank_s_lemma_decides_and_a_token_with_none_goes_by_its_form():
    rows = ["3+ _ NUM 2 nummod", "년 _ NOUN 0 root", "년 해 NOUN 2 conj", "먹었다 먹+었+다 VERB 2 conj"]
    assert instances("ko", "년.n 먹다.v", *rows) == {"년.n": [["년"]], "먹다.v": [["먹었다"]]}
    rows = ["银+ 银 NOUN 0 root", "行人 行人 NOUN 1 conj", "银行 银行 NOUN 1 conj"]
    assert instances("zh", "银行.n", *rows) == {"银行.n": [["银行"]]}


def test_an_import_says_what_it_will_miss_and_what_to_install():
    assert shortfall("de") == shortfall("zh") == ""
    assert "pip install pythainlp" in shortfall("th")
    assert "“forms”" in shortfall("ja")
    senses = read_file(source("lemma,pos,sense\n배,n,ship\n"), "inventory")
    plain = read_file(source("배가 온다.", "a.txt"), "text")
    parsed = read_file(source("1\t배\t배\tNOUN\t_\t_\t0\troot\t_\t_\n\n", "a.conllu"), "text")
    assert "pip install kiwipiepy" in assemble([senses, plain], "ko").notes[0]
    assert not assemble([senses, parsed], "ko").notes
