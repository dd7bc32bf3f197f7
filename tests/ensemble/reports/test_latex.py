"""A real TeX compiles the tables, with nothing but what their first lines ask for."""

import re
import shutil
import string
import subprocess
from collections import defaultdict

import pytest

from corpora.gold.history import mark_instances_changed
from corpora.models import FieldValue, Instance
from ensemble.inquiries.launching import launch_inquiry
from ensemble.inquiries.terms import Terms
from ensemble.models import Endpoint
from ensemble.reports import latex
from ensemble.reports.catalogue import REPORTS
from ensemble.reports.tables import Cell, Heading, Table
from ensemble.runs.studies import KINDS, launch_study
from tests.support import api_as, do_jobs, streamed
from tests.world import discarded, furnish

HOSTILE = "[end{x}%&#$_^~é«ą"
"""Short, as it goes before every name."""


@pytest.fixture
def compile_tables(tmp_path):
    """Gives the program that each document took. Tables that need the same go into one."""
    look_up = ["kpsewhich", "booktabs.sty", "luaotfload.sty"]
    if not shutil.which("kpsewhich") or subprocess.run(look_up, capture_output=True).returncode:
        pytest.skip("needs LaTeX and LuaLaTeX: Debian's texlive-latex-recommended and texlive-luatex")

    def compile_all(tables):
        by_needs = defaultdict(list)
        for table in tables:
            by_needs[tuple(re.findall(r"(?m)^% Needs (.*)", table))].append(table)
        return [compile_one(needs, alike) for needs, alike in by_needs.items()]

    def compile_one(needs, tables):
        packages = [need for need in needs if need.startswith("\\usepackage")]
        program = "pdflatex" if len(packages) == len(needs) else "lualatex"
        pages = "\\clearpage\n".join(tables)
        document = f"\\documentclass{{article}}{''.join(packages)}\n\\begin{{document}}\n{pages}\\end{{document}}\n"
        (tmp_path / "paper.tex").write_text(document, encoding="utf-8")
        # A DVI file needs no glyphs, which would be drawn first.
        flags = ["-output-format=dvi", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape"]
        done = subprocess.run([program, *flags, "paper.tex"], cwd=tmp_path, capture_output=True)
        log = (tmp_path / "paper.log").read_text(errors="replace")
        assert done.returncode == 0, log[-2000:]
        assert program == "lualatex" or "Missing character" not in log
        return program

    return compile_all


def table_of(*texts):
    rows = [[Cell(text), Cell(-1.5, mark="▼")] for text in texts]
    table = Table("key", texts[0], [Heading(texts[0]), Heading("κ", "points")], rows, note=texts[-1])
    return "".join(table.as_lines("latex"))


def test_any_text_and_any_length_compile(compile_tables):
    commands = ["\\input{missing}", "\\\\[1em]", "[1em]", "* a", "^^M^^5cundefined", "a\n\nb\r\x0c\x00\x7f\x85\u2028"]
    latin = [table_of(string.punctuation, *commands), table_of("cafe\u0301", *sorted(latex.IN_PDFLATEX)[:90])]
    latin += [table_of(*sorted(latex.IN_PDFLATEX)), table_of(*map(str, range(1500)))]
    assert set(compile_tables(latin)) == {"pdflatex"}
    assert compile_tables([table_of("银行.n", "بنك", "банк", "κακά", "ħobż", "🏦", *commands)]) == ["lualatex"]


def test_text_is_not_changed_into_ligatures_or_formulas():
    assert "\na-\\kern0pt-b 1--2 κακά $\\alpha$ & " in table_of("title", "a--b 1–2 κακά α")


@pytest.mark.once
def test_every_report_compiles(compile_tables, db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    with discarded():
        world = furnish(HOSTILE)
        manager, keys = world.users["manager"], world.keys
        run = manager.memberships.get().corpus.runs.get(pk=keys["runs"])
        FieldValue.objects.bulk_create(
            FieldValue(instance=each, name="genre", value=f"{HOSTILE}{each.pk % 2}") for each in Instance.objects.all()
        )
        mark_instances_changed(run.corpus_id)
        run.corpus.campaigns.update(field="")  # the marked one is no filter
        for kind in KINDS.keys() - {"levels"}:  # it has that one
            launch_study(run, kind)
        asked = launch_inquiry(run, manager, Endpoint.objects.get(), Terms(share=0.05, sample=0)).run
        do_jobs()
        api, tables = api_as(manager), []
        paths = [f"runs/{(asked if name == 'model' else run).pk}/reports/{name}/?by=genre" for name in REPORTS]
        paths += [f"campaigns/{keys['campaigns']}/agreement/?", f"tables/?run={run.pk}"]
        for path in paths:
            listed = api.get(f"/api/v1/{path}").json()
            assert listed.get("tables"), (path, listed)
            tables += [streamed(api.get(f"/api/v1/{path}&format=latex&table={t['key']}")) for t in listed["tables"]]
    assert sum("end\\{x\\}" in table for table in tables) > 5
    assert set(compile_tables(tables)) == {"pdflatex"}
