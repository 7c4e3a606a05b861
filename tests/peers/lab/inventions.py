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

# Gives each piece of the library that the editor would hand back with other moves, and counts those that it edits.
ROUND_TRIPS = """
    const done = arguments[0];
    const words = ({ strides }) => ["moves", "captures"].flatMap((purpose) =>
      [...new Set(strides.filter((s) => s[purpose]).map((s) => [purpose, s.across, s.up, s.gait, s.range, s.is_initial].join()))]).sort().join(" ");
    (async () => {
      const { get, post } = await import("/js/api.js");
      const { Leap, readPiece } = await import("/js/invent/leaps.js");
      const pieces = new Map();
      for (const variant of (await get("rules")).library) {
        for (const piece of (await post("position", { variant })).kit.men) pieces.set(piece.moves, piece);
      }
      const [edited, changed] = [[], []];
      for (const piece of pieces.values()) {
        const leaps = Leap.all();
        if (!piece.moves || !readPiece(leaps, piece)) continue;
        const text = `[v:chess]\\ncustomPiece1 = x:${leaps.map((leap) => leap.notation).join("")}`;
        const back = (await post("rules/check", { text })).kit.men.find(({ letter }) => letter === "x");
        (words(back) === words(piece) ? edited : changed).push(piece.moves);
      }
      return { edited, changed };
    })().then(done, (error) => done(String(error)));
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

    enter("text", saved("atomic-hill") + "# Mine", last_key="")
    click("button", "Save")
    until(lambda: "# Mine" in saved("atomic-hill"))

    enter("text", "[shogi:chess]", last_key="")
    click("button", "Save")
    find("[name=text] + .fault", "The library has a variant called shogi")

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
    choose("moves-W", "")
    find("#betza", "cRfhN")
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
    enter("minutes", "0")
    enter("games", "50000", Keys.ENTER)
    find("#standings td", "my-variant")
    look_at("study")
    click("button", "Stop")
    find("#status", "stopped")


def write(text, words):
    enter("text", text, last_key="")
    find("#words", words)


def the_editor_of_pieces_loses_no_move():
    visit("/rules")
    trips = page.execute_async_script(ROUND_TRIPS)
    assert trips["changed"] == [] and {"BN", "KN", "nN", "mRcpR", "gQ"} <= set(trips["edited"]), trips

    write("[v:berolina]\ncustomPiece2 = m:BN\ncustomPiece3 = s:fsW", "piece S")
    click("summary", "A new piece")
    choose("letter", "m")
    tap("d6", within="#piece")
    click("button", "Put it in the rules")
    assert "customPiece2 = m:BDN" in value_of("text")

    choose("letter", "s")
    find("#betza", "cannot edit fsW")
    choose("letter", "b")
    click("button", "Put it in the rules")
    find("#piece .fault", "The bishop has this letter")
    choose("letter", "a")
    tap("d5", within="#piece")
    click("button", "Put it in the rules")
    assert "customPiece4 = a:" in value_of("text")


def an_edited_start_takes_its_rules_along():
    visit("/rules")
    write("[v:shogi]", "lance")
    choose("ranks", "10")
    until(lambda: "promotionRegionWhite = *8 *9 *10" in value_of("text"))
    assert "promotionRegionBlack" not in value_of("text")

    click("button", "Blank")
    find("#position [aria-label='e1, white king']")
    choose("files", "10")
    find("#position [data-square=j1]")
    click("#position .piece[aria-label='white king']")
    tap("e1", "f1", within="#position")
    until(lambda: "castlingKingsideFile = h\ncastlingQueensideFile = d" in value_of("text"))
    choose("parent", "3check")
    until(lambda: " 3+3 " in value_of("text"))

    write("[v:3check]", "check")
    find("#position [data-square=h1]:last-of-type")
    click("#position button", "Empty")
    tap("a2", within="#position")
    until(lambda: " 3+3 " in value_of("text"))

    # The file, with what is said of it, is in sight of the editors.
    page.set_window_size(1280, 800)
    enter("nMoveRule", "never")
    square("e1", "#position")
    fault = find("[name=text] + .fault")
    assert page.execute_script(
        "const { top, bottom } = arguments[0].getBoundingClientRect(); return top > 0 && bottom < innerHeight", fault
    )


def a_feature_is_written_and_measured():
    visit("/features")
    enter("name", "rim")
    enter("expression", "count(own.knigt & edge)")
    find("[name=expression] + .fault", "knight")
    enter("expression", "count(own.knight & edge)")
    find("#counted", "White: 2, from b1 g1")
    tap("g1", "f3")
    find("#counted", "White: 1, from b1")
    assert [len(every(mark)) for mark in [".table .for-white", ".table .for-black"]] == [1, 2]
    look_at("features")

    click("button", "Put it into an experiment")
    assert "count(own.knight & edge)" in find("pre", "--feature-file").text
    assert find("[name=feature][value=rim]").is_selected()
    click("[aria-label='Forget rim']")


def a_discovery_and_a_guide_are_made():
    visit("/new/discovery")
    choose("variant", "3check")
    enter("minutes", "30")
    look_at("new-discovery")
    click("button", "Start")
    find("#steps", "Self-play, part 1")
    look_at("discovery")
    click("button", "Stop")
    find("#status", "stopped")

    visit("/rules")
    write("[tiny:losalamos]\ncastling = false", "6")
    click("button", "Save and make a guide")
    enter("minutes", "30", Keys.ENTER)
    find("h1", "tiny-guide-")
    click("button", "Stop")
    find("button", "Resume")


def a_sentence_becomes_rules_or_is_cancelled():
    visit("/rules")
    enter("sentence", "pawns step once and fly", Keys.ENTER)
    find("#remarks", "pawns fly")
    find("#words", "Pawns never step twice.")
    written = value_of("text")
    click("#notice button", "Undo")
    until(lambda: value_of("text") != written)
    enter("text", written, last_key="")
    enter("sentence", "pawns step once and fly")

    for asked in range(2, 6):
        click("button", "Write the rules")
        until(lambda n=asked: pathlib.Path("requests").read_text().count("\n") == n)
        find("#waiting", "s; an answer may take 120 s.")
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
    the_editor_of_pieces_loses_no_move,
    an_edited_start_takes_its_rules_along,
    a_feature_is_written_and_measured,
    a_sentence_becomes_rules_or_is_cancelled,
    a_discovery_and_a_guide_are_made,
)
