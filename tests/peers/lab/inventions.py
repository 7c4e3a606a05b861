"""Inventing variants in a browser."""

import pathlib

from driver import choose, click, enter, every, find, look_at, page, square, take, tap, until, value_of, visit
from selenium.webdriver import Keys

HILL = "Bringing a king to d4, e4, d5 or e5 wins."
# Holds back the answer to the next playtest until `release` is called.
HOLD_PLAYTEST = """
    const real = window.fetch;
    window.fetch = async (path, init) => {
      if (!init.body?.includes('"games"')) return real(path, init);
      window.fetch = real;
      await new Promise((resolve) => (window.release = resolve));
      return real(path, init).finally(() => (window.isOver = true));
    };
"""


def saved(name):
    path = pathlib.Path(f"runs/variants/{name}.ini")
    return until(lambda: path.exists() and path.read_text())


def cleared_fields_stay_cleared():
    visit("/rules")
    find("#words", HILL)
    for name in ["flagRegionWhite", "flagRegionBlack", "flagPieceWhite", "flagPieceBlack"]:
        enter(name, "")
    choose("mustCapture", "true")
    page.refresh()
    assert HILL not in find("#words", "A side that can capture must.").text

    click("button", "Save")
    assert "flag" not in saved("atomic-hill")


def a_playtest_is_of_the_rules_on_show():
    visit("/rules")
    click("button", "pawn-race")
    page.execute_script(HOLD_PLAYTEST)
    click("button", "Playtest")
    click("button", "greedy")
    page.execute_script("release()")
    until(lambda: page.execute_script("return window.isOver"))
    assert find("#findings").text == ""

    click("button", "pawn-race")
    enter("nMoveRule", "1", last_key="")
    click("button", "Playtest")
    find("#findings", "The side that moves first scores")
    look_at("rules")


def saved_variants_are_kept_safe_and_revised():
    visit("/rules")
    enter("text", "[atomic-hill:chess]\nwings = true", last_key="")
    find("[name=text] + .fault", "Line 2: ")
    enter("text", "[atomic-hill:chess]\ncastling = false\n[a:atomic-hill]", last_key="")
    find("#words", "castling")
    click("button", "Save")
    find("[name=text] + .fault", "There are other rules called atomic-hill")

    click("[aria-label='Open atomic-hill']")
    assert value_of("mustCapture") == "true"
    choose("castling", "false")
    click("button", "Save")
    click("button", "Replace the saved atomic-hill")
    find("#notice", "is saved")
    assert "castling = false" in saved("atomic-hill")

    click("[aria-label='Delete atomic-hill']")
    find("#notice", "is deleted")
    assert not pathlib.Path("runs/variants/atomic-hill.ini").exists()
    click("#notice button", "Undo")
    find(".saved", "atomic-hill")


def a_piece_and_a_position_are_drawn():
    visit("/rules")
    click("button", "Blank")
    assert value_of("text").strip() == "[my-variant:chess]"
    stands = "#position [aria-label='d1, white queen']"
    until(lambda: HILL not in find("#words").text and every(stands))
    choose("ranks", "6")

    click("summary", "A new piece")
    tap("e6", "d5", "d5", within="#piece")
    choose("heading-N", "f")
    choose("purpose-W", "c")
    find("#betza", "cWWfhN")
    shown = {mark.get_attribute("data-square") for mark in every("#piece .target")}
    assert shown == {"b5", "c6", "e6", "f5"}
    click("button", "Put it in the rules")

    click("#position .piece[aria-label='white piece A']")
    tap("d3", within="#position")
    find("#words", "The piece A slides straight, only to capture")
    assert "startFen = rnbqkbnr/pppppppp/8/3A4/PPPPPPPP/RNBQKBNR w" in value_of("text")
    look_at("editors")

    # The lab moves the piece as the editor drew it: forward as a knight, and as a rook when it takes.
    click("button", "Save and play")
    find("#status", "Your move")
    tap("d3")
    assert {mark.get_attribute("data-square") for mark in every(".target")} == {"b4", "c5", "d5", "e5", "f4"}

    visit("/rules")
    click("button", "Save and study")
    find("h1", "New study")
    assert value_of("variant") == "my-variant"
    look_at("new-study")
    enter("amount", "64")
    enter("games", "50000", Keys.ENTER)
    find("#standings td", "my-variant")
    look_at("study")
    click("button", "Stop")
    find("#status", "stopped")


def a_sentence_becomes_rules_or_is_cancelled():
    visit("/rules")
    enter("sentence", "pawns step once and fly", Keys.ENTER)
    find("#remarks", "pawns fly")
    find("#words", "Pawns never step twice.")

    for asked in range(2, 6):
        click("button", "Write the rules")
        until(lambda n=asked: pathlib.Path("requests").read_text().count("\n") == n)
        click("button", "Cancel")

    click("button", "Save and play")
    find("h1", "Play slow")
    find("#status", "Your move")
    tap("e2")
    assert every(".target") == [square("e3")]
    tap("e3")
    until(lambda: len(every(".moves > :not(.muted)")) == 2)


take(
    cleared_fields_stay_cleared,
    a_playtest_is_of_the_rules_on_show,
    saved_variants_are_kept_safe_and_revised,
    a_piece_and_a_position_are_drawn,
    a_sentence_becomes_rules_or_is_cancelled,
)
