"""The sample's sentences as plain text files, with a sense list: a corpus that has no labels yet."""

import re

from tests.support import SAMPLE

SENSES = """lemma,pos,sense,definition
bank,n,money,a company or its building
bank,n,river,the land beside water
bank,n,other,a store or a row of things
draw,v,sketch,make a picture
draw,v,pull,pull or attract
zebra,n,animal,a striped horse
"""


def text_files(count=10):
    contexts = re.findall(r"<context>(.*?)</context>", (SAMPLE / "train.xml").read_text(), re.DOTALL)
    plain = [re.sub(r"<[^>]+>", "", context).strip() for context in contexts]
    return {f"part{n}.txt": "\n\n".join(plain[n::count]) + "\n" for n in range(count)} | {"senses.csv": SENSES}
