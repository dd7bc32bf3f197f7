"""A server with no passwords, under a path and in two processes, and an OpenID Connect provider on another host."""

import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from benchmarks.deployment import free_port, wait_for
from tests.browser.steps import click
from tests.identity_provider import NAME, running_provider


def authorize(page, subject):
    page.get_by_placeholder("sub").fill(subject)
    click(page, "Authorize")


def serious_faults(page):
    return [each["id"] for each in Axe().run(page).response["violations"] if each["impact"] in ("serious", "critical")]


def test_from_the_first_administrator_to_an_invited_viewer_and_a_backup(installed, chromium, monkeypatch):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    port, faults = free_port(), []
    site = f"http://localhost:{port}/lab/wsd"
    expect.set_options(timeout=60_000)
    with running_provider() as provider, sync_playwright() as playwright:
        client_id, secret = provider.register(f"{site}/sign-in/provider/callback/")
        provider.enrol("17", preferred_username="grace")
        provider.enrol("18", email="ada@example.org")
        installed.environment |= {
            "WSDWEB_URL": site,
            "WSDWEB_WEB_PROCESSES": "2",
            "WSDWEB_PASSWORDS": "off",
            "WSDWEB_OIDC_ISSUER": provider.url,
            "WSDWEB_OIDC_NAME": NAME,
            "WSDWEB_OIDC_CLIENT_ID": client_id,
            "WSDWEB_OIDC_CLIENT_SECRET": secret,
        }
        installed.start("wsdweb", "serve", "--workers", 0, "--port", port)
        wait_for(lambda: "/setup/" in installed.log.read_text(), "the server")
        browser = playwright.chromium.launch(executable_path=chromium)
        grace, ada = browser.new_page(), browser.new_page()
        for page in (grace, ada):
            page.set_default_timeout(60_000)
            page.on("pageerror", lambda error: faults.append(error))

        grace.goto(installed.setup_link())
        click(grace, f"Make it with {NAME}")
        authorize(grace, "17")
        click(grace, "Load the sample")
        corpus = grace.url
        grace.goto(f"{corpus}members/")
        grace.locator("form[method=post] select[name=role]").select_option("viewer")
        click(grace, "Make a link")
        invitation = re.search(r"http\S+", grace.locator(".copy pre").inner_text())[0]

        ada.goto(corpus)
        assert (ada.locator("[type=password]").count(), serious_faults(ada)) == (0, [])
        click(ada, f"Sign in with {NAME}")
        authorize(ada, "18")
        expect(ada.get_by_text("ada@example.org has no account here")).to_be_visible()
        assert serious_faults(ada) == []

        ada.goto(invitation)
        provider.replies["/.well-known/openid-configuration"] = ("Away", 503)
        click(ada, f"Join with {NAME}")
        expect(ada.get_by_text(f"can't reach {NAME}")).to_be_visible()
        provider.replies.clear()
        ada.get_by_role("button", name=f"Try again with {NAME}").dblclick()
        authorize(ada, "18")
        expect(ada).to_have_url(corpus)
        expect(ada.get_by_role("banner")).to_contain_text("ada")

        click(ada, "Sign out")
        ada.goto(f"{site}/settings/")
        click(ada, f"Sign in with {NAME}")
        authorize(ada, "18")
        expect(ada.get_by_text("You sign in as ada@example.org")).to_be_visible()

        # The operator gives the administrator's account to a new identity.
        grace.context.clear_cookies()
        grace.goto(installed.run("reset_link", "grace").stdout.strip())
        click(grace, f"Connect {NAME}")
        authorize(grace, "19")
        expect(grace.get_by_role("link", name="Server")).to_be_visible()
    assert faults == []
    assert "Traceback" not in installed.log.read_text()

    installed.run("backup", "all.zip")
    installed.environment = {name: value for name, value in installed.environment.items() if "OIDC" not in name}
    installed.environment |= {
        "WSDWEB_PASSWORDS": "",
        "DATABASE_URL": "",
        "WSDWEB_DATA_DIR": str(installed.folder / "new"),
    }
    installed.run("restore", "all.zip")
    listing = "print(*SocialAccount.objects.order_by('uid').values_list('uid', 'user__username'))"
    assert installed.run("shell", "-v0", "-c", listing).stdout == "('18', 'ada') ('19', 'grace')\n"
