"""What users type stays text, in every page and every spreadsheet."""

import csv
import io
import re
import zipfile
from html import escape
from urllib.parse import urljoin, urlsplit

from bs4 import BeautifulSoup

from tests.world import HOSTILE, discarded, routes, text_of


def crawl(world, role):
    """Every route, and then a link of each shape that the pages offer."""
    client, seen = world.client(role), set()
    waiting = [path for route in routes() for path in world.paths(route)]
    for address in waiting:
        path, query = urlsplit(address)[2:4]
        shape = re.sub(r"\d+", "#", path), *re.findall(r"(?:table|format)=\w+", query), "word=" in query
        if shape not in seen:
            seen.add(shape)
            response = client.get(address)
            assert response.status_code < 500, address
            text = text_of(response)
            yield address, response, text
            if response.get("Content-Type", "").startswith("text/html"):
                page = BeautifulSoup(text, "html.parser")
                links = [each.get("href") or each["hx-get"] for each in page.select("a[href], [hx-get]")]
                waiting += [urljoin(address, link) for link in links if link.startswith(("/", "?"))]


def formulas_in(table):
    cells = (cell for row in csv.reader(io.StringIO(table)) for cell in row)
    return [cell for cell in cells if re.match(r"\s*[-+=@]", cell) and not re.fullmatch(r"[-+]?[\d.e-]+", cell)]


def test_markup_and_formulas_stay_text_everywhere(world):
    pages, tables = set(), set()
    for role in ("administrator", "annotator", "participant"):
        for address, response, text in crawl(world, role):
            kind = response.get("Content-Type", "").partition(";")[0]
            if kind == "text/html":
                assert "<x-evil" not in text, address
                assert "script-src 'self';" in response["Content-Security-Policy"], address
                assert not re.search(r"<script>|<[^>]* (on\w+|hx-on\S*)=", text), address
                pages |= {address} if escape(HOSTILE) in text else set()
            elif kind == "text/csv":
                assert formulas_in(text) == [], address
                tables |= {address} if "x-evil" in text else set()
            else:
                assert response["X-Content-Type-Options"] == "nosniff", address
    assert len(pages) > 40
    assert len(tables) > 10


def test_a_release_s_tables_hold_no_formula(world):
    response = world.client("viewer").get(f"/api/v1/releases/{world.keys['releases']}/archive/")
    archive = zipfile.ZipFile(io.BytesIO(response.getvalue()))
    tables = [archive.read(name).decode() for name in archive.namelist() if name.endswith((".csv", ".tsv"))]
    assert any("x-evil" in table for table in tables)
    assert [formula for table in tables for formula in formulas_in(table)] == []


def test_markup_in_an_address_or_a_form_is_not_echoed(world):
    for route in (route for route in routes() if not route.startswith("/api/")):
        path = world.paths(route)[0]
        page = BeautifulSoup(text_of(world.client("manager").get(path)), "html.parser")
        for form in page.select("main form"):
            client, fields = world.client("manager"), {each["name"]: HOSTILE for each in form.select("[name]")}
            send = client.post if form.get("method") == "post" else client.get
            with discarded():
                response = send(urljoin(path, form.get("action", "")), fields, follow=True)
                assert response.status_code < 500, (path, fields)
                assert "<x-evil" not in text_of(response) or "html" not in response["Content-Type"], (path, fields)
