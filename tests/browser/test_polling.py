from benchmarks.deployment import wait_for


def test_polling_stops_while_the_page_that_it_asked_for_loads(page):
    polls, reloads = [], []

    def finished(route):
        polls.append(route)
        route.fulfill(headers={"HX-Refresh": "true"})

    page.route("**/poll", finished)
    page.route(page.url, lambda route: reloads.append(route))  # held, as by a slow server
    page.evaluate(
        """document.body.insertAdjacentHTML("beforeend", '<p hx-get="/poll" hx-trigger="every 100ms">');
        htmx.process(document.body)"""
    )
    wait_for(lambda: page.wait_for_timeout(50) or reloads, "the reload")
    page.wait_for_timeout(1000)
    settled = len(polls)
    page.wait_for_timeout(1000)
    assert len(polls) == settled
