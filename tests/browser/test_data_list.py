"""The Data page's list of columns, in a browser."""

from playwright.sync_api import expect

from benchmarks import browser as app


def test_quick_ticks_all_count_and_the_keyboard_keeps_its_place(page, app_url):
    page.goto(app_url)
    app.upload(page, app.ROOT / "data" / "churn.csv", "Your data")
    boxes = [page.get_by_role("checkbox", name=f"Use {name}") for name in ("region", "plan", "age")]
    for box in boxes:
        box.click()
    expect(page.get_by_text("left out by you")).to_have_count(3)
    place = boxes[-1].bounding_box()
    page.keyboard.press("Space")
    expect(page.get_by_text("left out by you")).to_have_count(2)
    assert boxes[-1].bounding_box() == place
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.get_by_text("Cut into bands").click()
    page.get_by_role("button", name="Make the bands").click()
    expect(page.get_by_role("checkbox", name="Use age band")).to_be_checked()
    expect(page.get_by_role("button", name="age: see and prepare")).to_be_focused()
