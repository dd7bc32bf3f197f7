def click(page, name):
    page.get_by_role("link", name=name, exact=True).or_(page.get_by_role("button", name=name, exact=True)).first.click()
    page.wait_for_load_state()


def train(page, preset):
    """From a dashboard."""
    page.get_by_text("Other presets").click()
    page.get_by_label(preset).check()
    click(page, "Train")


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)
