"""The Learn page's animation, played in a browser."""

import re

from playwright.sync_api import expect

from benchmarks.browser import open_page, settled

PICTURES = "canvases => canvases.map(canvas => canvas.toDataURL())"


def opened(page, url):
    page.goto(url)
    expect(page.locator(".player .js-plotly-plot")).to_have_count(3)
    settled(page)
    return page.locator(".player .epoch")


def test_it_plays_all_three_charts_with_no_word_from_the_server(page, app_url):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    epoch = opened(page, f"{app_url}/learn?data=tutorial&epochs=20")
    canvases, ticks = page.locator(".player canvas"), page.locator(".player .ytick")
    expect(epoch).to_have_text("Epoch 20 of 20")
    expect(canvases.last).to_be_in_viewport(ratio=1)
    at_end, axes = canvases.evaluate_all(PICTURES), ticks.all_text_contents()
    assert sent
    sent.clear()

    page.get_by_role("button", name="Play").click()
    page.get_by_role("button", name="Pause").click()
    midway = canvases.evaluate_all(PICTURES)
    assert all(a != b for a, b in zip(midway, at_end, strict=True))
    assert ticks.all_text_contents() == axes
    page.get_by_role("button", name="Play").click()
    expect(epoch).to_have_text("Epoch 20 of 20")
    assert canvases.evaluate_all(PICTURES) == at_end

    page.get_by_role("slider", name="Epoch shown").press("Home")
    page.get_by_role("button", name="Step forward").press("Enter")
    page.get_by_role("slider", name="Epoch shown").press("ArrowRight")
    expect(epoch).to_have_text("Epoch 2 of 20")
    assert not sent


def test_a_finished_path_ends_on_the_star(page, app_url):
    """The canvas and plotly place their marks separately, and must agree."""
    opened(page, f"{app_url}/learn?data=iris&solvers=auto")
    pixel = page.locator(".player figure").last.evaluate(
        """figure => {
            const canvas = figure.querySelector("canvas");
            const star = figure.querySelector(".point").getScreenCTM();
            const box = canvas.getBoundingClientRect();
            const pen = canvas.getContext("2d");
            return [...pen.getImageData(star.e - box.x, star.f - box.y, 1, 1).data];
        }"""
    )
    assert pixel == [*bytes.fromhex("B5A800"), 255]


def test_a_lesson_plays_in_the_same_player_and_outlives_a_visit_elsewhere(page, app_url):
    page.set_viewport_size({"width": 390, "height": 800})
    epoch = opened(page, f"{app_url}/learn")
    player = page.locator(".player").element_handle()
    page.get_by_text("Rate too large").click()
    expect(page.get_by_role("button", name="Pause")).to_be_in_viewport()
    expect(page.get_by_text("The rate is too large")).to_be_attached()
    assert player.evaluate("player => player.isConnected && player.scrollWidth <= 390")

    page.go_back()
    expect(epoch).to_contain_text("of 300")
    page.go_forward()
    expect(epoch).to_contain_text("of 60")
    settled(page)

    open_page(page, "Data")
    open_page(page, "Learn")
    expect(epoch).to_have_text("Epoch 60 of 60")
    expect(page).to_have_url(re.compile("rate=50"))


def test_the_five_million_steps_show_progress_and_stop(page, app_url):
    opened(page, f"{app_url}/learn")
    page.get_by_text("Iris tutorial").click()
    page.get_by_role("button", name="Run the true 5,000,000 steps").click()
    expect(page.get_by_text(re.compile("epoch [1-9][0-9,]* of 5,000,000"))).to_be_visible()
    page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
    expect(page.get_by_text("Stopped after")).to_be_attached()
