"""A small file of each format, by name, with its role."""

import io

import openpyxl

ALL_WORDS = """<?xml version="1.0" encoding="UTF-8" ?>
<corpus lang="en" source="mine">
<text id="d000">
<sentence id="d000.s000">
<wf lemma="the" pos="DET">The</wf>
<instance id="d000.s000.t000" lemma="bank" pos="NOUN">banks</instance>
<instance id="d000.s000.t001" lemma="close_down" pos="VERB">closed down</instance>
</sentence>
<sentence id="d000.s001">
<wf lemma="we" pos="PRON">We</wf>
<instance id="d000.s001.t000" lemma="bank" pos="VERB">bank</instance>
<wf lemma="at" pos="ADP">at</wf>
<instance id="d000.s001.t001" lemma="bank" pos="NOUN">banks</instance>
</sentence>
</text>
</corpus>
"""
CONLLU = """# newdoc id = river
# text = Ducks swam to the banks.
1 Ducks duck NOUN NNS Number=Plur 2 nsubj _ _
2 swam swim VERB VBD _ 0 root _ _
3 to to ADP IN _ 5 case _ _
4 the the DET DT _ 5 det _ _
5 banks bank NOUN NNS Number=Plur 2 obl _ SpaceAfter=No
6 . . PUNCT . _ 2 punct _ _

1 Planes plane NOUN NNS _ 2 nsubj _ _
2 bank bank VERB VBP _ 0 root _ _
"""
CONLLU = "".join(line if line[0] == "#" else line.replace(" ", "\t") for line in CONLLU.splitlines(keepends=True))
FILES = {
    "test.xml": (
        "test",
        '<corpus lang="en">\n<lexelt item="bank.n">\n<instance id="bank.1" docsrc="d">\n<context>\nA '
        '<head sats="s">bank</head> &amp; <sat id="s">up</sat>\n</context>\n</instance>\n</lexelt>\n</corpus>\n',
    ),
    "words.data.xml": ("test", ALL_WORDS),
    "river.conllu": ("text", CONLLU),
    "notes.txt": ("text", "The bank shut. Dr. Lee banks\nelsewhere, by the banks of the Wye.\n"),
    "rows.csv": (
        "train",
        'lexelt,id,senses,start,end,context\nbank.n,1,money,2,6,"A bank, shut"\nbank.n,2,U,0,4,bank\n',
    ),
    "rows.tsv": (
        "train",
        "lemma\tpos\tsense\tcontext\nbank\tn\tmoney\tA [[bank]] shut\nbank\tn\triver\t<b>Banks</b>\n",
    ),
    "rows.jsonl": (
        "train",
        '{"lexelt": "bank.n", "senses": ["a"], "context": "A bank", "spans": [[2, 6]], '
        '"details": {"tags": [[0, 1, "D"]]}}\n',
    ),
    "key": ("key", "bank.n bank.1 money river/0.5\nbank.n bank.2 U !! unsure\n"),
    "sensemap": ("sensemap", "money 2 firm 1 top\nbranch 2 firm\nriver\n"),
    "senses.csv": (
        "inventory",
        "lemma,pos,sense,definition,parent\nbank,n,money,a firm,\nbank,n,branch,its office,money\n",
    ),
    "bank.cor": ("train", '800001\nThe <tag "512">bank</> shut.\n\n800002\nSteep <tag "513 or 512">banks</>.\n'),
}


def workbook(*rows):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()
