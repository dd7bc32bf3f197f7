"""A WordNet folder of a few words."""

BANKS = ["bank%1:17:01::", "bank%1:14:00::"]
FILES = {
    "data.noun": """\
  1 The licence is indented.
00000200 14 n 01 bank 0 000 | a firm that keeps money
00000300 17 n 02 bank 1 river_bank 0 001 @ 00000600 n 0000 | land beside water; "a steep bank"
00000400 05 n 01 mouse 0 000 | a small rodent
00000500 06 n 01 mouse 0 000 | a device that moves a pointer
00000600 17 n 01 slope 0 001 ~ 00000300 n 0000 | ground that rises
""",
    "index.noun": """\
bank n 2 0 2 0 00000300 00000200
mouse n 2 0 2 0 00000400 00000500
river_bank n 1 0 1 0 00000300
slope n 1 0 1 0 00000600
""",
    "data.adj": """\
00000100 00 a 01 wet 1 001 & 00000200 a 0000 | covered with water
00000200 00 s 01 damp(a) 0 001 & 00000100 a 0000 | a little wet
""",
    "index.adj": "damp a 1 0 1 0 00000200\nwet a 1 0 1 0 00000100\n",
    "noun.exc": "mice mouse\noxen ox\n",
}


def write_wordnet(folder):
    folder.mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text)
    return folder
