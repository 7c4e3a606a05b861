"""Uses the web lab in Chromium: CHROMIUM DRIVER URL PGN. With SCREENSHOTS set to a folder, it saves every page there."""

import os
import sys
from urllib.parse import urlencode

import chromium
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

url, upload = sys.argv[3:]
page = chromium.start(*sys.argv[1:3])


def until(condition):
    def look(_):
        assert not page.find_element(By.ID, "problem").is_displayed(), page.find_element(By.ID, "problem").text
        return condition()

    return WebDriverWait(page, 40, 0.05, [StaleElementReferenceException]).until(look)


def find(selector, text=""):
    def first():
        return next((e for e in page.find_elements(By.CSS_SELECTOR, selector) if text in e.text), None)

    return until(first)


def click(selector, text=""):
    def attempt():
        element = find(selector, text)
        page.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()
        return True

    until(attempt)


def enter(name, value):
    find(f"[name={name}]").send_keys(Keys.CONTROL, "a", Keys.NULL, value, Keys.TAB)


def look_at(name):
    """The page must fit a phone, and the console must be clean."""
    for width, scheme in reversed(chromium.SCREENS):
        chromium.become(page, width, scheme)
        until(lambda w=width: page.execute_script("return document.documentElement.scrollWidth") <= w)
        if "SCREENSHOTS" in os.environ:
            page.execute_async_script("scrollTo(0, 0); setTimeout(arguments[0], 400)")
            page.save_screenshot(f"{os.environ['SCREENSHOTS']}/{name}-{width}.png")
    assert page.get_log("browser") == [], name


def point_at(actions, square):
    board = find("cg-board")
    file, rank, size = ord(square[0]) - ord("a"), int(square[1]) - 1, board.size["width"] / 8
    return actions.move_to_element_with_offset(board, int((file - 3.5) * size), int((3.5 - rank) * size))


def tap(*squares):
    for square in squares:
        point_at(ActionChains(page, duration=20), square).click().perform()


def play(**game):
    page.get(f"{url}#/play?{urlencode({'skill': 0, **game})}")
    find("h1", game["variant"])
    until(lambda: find("#status").text not in ["", "Thinking…"])


def plies():
    return len(page.find_elements(By.CSS_SELECTOR, ".moves > :not(.muted)"))


def run_an_experiment():
    click("nav a", "New experiment")
    find("#forecast", "Elo on each effect")
    look_at("new")
    click("button", "None")
    for feature in ["material", "mobility", "king_safety"]:
        click(f"[name=feature][value={feature}]")
    enter("games", "200000")
    find("pre", "--features material,king_safety,mobility --weights equal")
    click("button", "Start")
    find("h2", "Effects")
    find("cg-board piece")
    page.refresh()
    find("#status", "of 200000 games")
    find("cg-board piece")
    look_at("live")
    click("button", "Stop")
    click("button", "Resume")
    click("button", "Stop")
    find("#status", "stopped")

    click("nav a", "New experiment")
    find("[name=feature]")
    enter("games", "120")
    click("button", "Start")
    find("h1", "What wins in atomic")


def open_games():
    page.get(f"{url}#/runs/sample")
    find("h1", "What wins")
    look_at("results")
    click("rect[data-games*=player]")
    find("main p", " against ")
    look_at("games")
    click("td a", "Game")
    start = find("#contributions").text
    ActionChains(page).send_keys(Keys.END, Keys.LEFT, Keys.LEFT, Keys.LEFT).perform()
    until(lambda: find("#contributions").text != start)
    assert find(".moves [aria-current]") == page.find_elements(By.CSS_SELECTOR, ".moves button")[-4]
    look_at("replay")


def compare_runs():
    click("nav .brand")
    find("h2", "Runs")
    for box in page.find_elements(By.CSS_SELECTOR, "td input:enabled"):
        box.click()
    look_at("home")
    click("button", "Compare")
    find("h1", "Runs compared")
    look_at("compare")


def play_games():
    play(variant="chess", fen="7k/P6p/8/8/8/8/8/K7 w - - 0 1")
    point_at(point_at(ActionChains(page), "a7").click_and_hold(), "a8").release().perform()
    until(lambda: find(".promotion").is_displayed())
    look_at("promotion")
    click(".promotion [aria-label='white knight']")
    find(".moves", "a8=N")
    until(lambda: plies() == 2)
    click("button", "Undo")
    until(lambda: plies() == 0)

    play(variant="atomic", fen="rnbqkbnr/pppppppp/8/4N3/8/8/PPPPPPPP/RNBQKB1R w KQkq - 0 1")
    tap("e5")
    find("square.move-dest")
    tap("f7")
    find("#status", "1-0, king exploded")
    until(lambda: len(page.find_elements(By.CSS_SELECTOR, "square.blast")) == 4)
    look_at("explosion")

    play(variant="crazyhouse", fen="rnbqkb1r/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR[N] w KQkq - 0 1")
    point_at(ActionChains(page).click_and_hold(find(".seat .man")), "e5").release().perform()
    find(".moves", "N@e5")
    page.refresh()
    until(lambda: plies() == 2)

    play(variant="3check", opponent="agent", feature="material", color="black")
    find(".seat", "3 checks to win")


def draft_an_army():
    play(variant="setup")
    men = "pawn a2,pawn b2,king a1,queen b1,queen c1,queen d1,rook e1,bishop f1,pawn g2,pawn h2"
    for turn, man in enumerate(men.split(",")):
        role, square = man.split()
        until(lambda t=turn: plies() == 2 * t and "Pick" in find("#status").text)
        click(f".seat [aria-label='white {role}']")
        find("square.target")
        if turn == 6:
            find(".seat", "10 points left")
            look_at("draft")
        tap(square)
    until(lambda: find("#status").text.endswith("Your move."))
    assert "points left" not in find(".table").text


def invent_a_variant():
    click("nav a", "Invent")
    find("#words", "Bringing a king to d4, e4, d5 or e5 wins.")
    Select(find("[name=mustCapture]")).select_by_value("true")
    find("#words", "A side that can capture must.")
    click("button", "Playtest")
    find("#findings", "The side that moves first scores")
    look_at("rules")
    enter("sentence", "pawns step once and fly")
    click("button", "Write the rules")
    find("#remarks", "pawns fly")
    find("#words", "Pawns never step twice.")
    click("button", "Save and play")
    find("h1", "Play slow")
    find("#status", "Your move")
    tap("e2")
    until(lambda: len(page.find_elements(By.CSS_SELECTOR, "square.move-dest")) == 1)


def upload_a_pgn():
    click("nav .brand")
    find("input[type=file]").send_keys(upload)
    click("td a", "<img src=x onerror=alert(1)>")
    click("td a", "Game")
    find(".seat", "<img src=x onerror=alert(1)>")
    assert page.find_elements(By.TAG_NAME, "img") == []


with page:
    chromium.become(page, *chromium.SCREENS[0])
    page.get(url)
    for step in [
        run_an_experiment,
        open_games,
        compare_runs,
        play_games,
        draft_an_army,
        invent_a_variant,
        upload_a_pgn,
    ]:
        try:
            step()
        except Exception:
            print(page.current_url, page.find_element(By.TAG_NAME, "body").text, page.get_log("browser"), sep="\n")
            raise
        assert page.get_log("browser") == [], step.__name__
