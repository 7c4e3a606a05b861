"""Play and Replay in a browser."""

import pathlib
from urllib.parse import urlencode

from driver import (
    centre,
    choose,
    click,
    complaint,
    drag,
    enter,
    every,
    find,
    look_at,
    page,
    press,
    square,
    take,
    tap,
    until,
    visit,
)
from selenium.webdriver import Keys

FAIL_ONCE = """
    const [route, real] = [arguments[0], window.fetch];
    window.fetch = (path, init) => path.endsWith(route) ? ((window.fetch = real), Promise.reject()) : real(path, init);
"""


def play(**game):
    visit(f"/play?{urlencode({'opponent': 'agent', 'depth': 1, 'feature': 'material', **game})}")
    until(lambda: find("#status").text not in ["", "Thinking…"])


def plies():
    return len(every(".moves > :not(.muted)"))


def stands(name, piece):
    until(lambda: square(name).get_attribute("aria-label").endswith(f", {piece}"))


def a_bad_setup_is_refused_in_the_form():
    visit("/play?skill=25")
    find("[name=skill] + .fault", "Give a number from 0 to 20.")
    enter("skill", "3")
    enter("fen", "no position", Keys.ENTER)
    find("[name=fen] + .fault")
    look_at("refused")

    enter("fen", "")
    choose("opponent", "agent")
    for box in every("[name=feature]:checked"):
        centre(box).click()
    click("button", "New game")
    find(".fault", "Tick at least one feature.")

    visit("/play")
    find(".seat b", "assay, rated 1200")
    choose("opponent", "agent")
    click("button", "New game")
    name = find(".seat b", "Agent: ").get_attribute("title")
    assert "material" in name and "negative_material" not in name


def moves_by_pointer():
    play(variant="chess", fen="7k/P6p/8/8/8/8/8/K7 w - - 0 1")
    drag(square("a7"), "a8")
    until(lambda: find(".promotion").is_displayed())
    look_at("promotion")
    click(".promotion [aria-label='white knight']")
    find(".moves", "a8=N")
    until(lambda: plies() == 2)
    click("button", "Undo")
    until(lambda: plies() == 0)

    play(variant="atomic", fen="rnbqkbnr/pppppppp/8/4N3/8/8/PPPPPPPP/RNBQKB1R w KQkq - 0 1")
    tap("e5", "f7")
    find("#status", "1-0, king exploded")
    assert len(every(".blast")) == 4

    play(variant="crazyhouse", fen="rnbqkb1r/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR[N] w KQkq - 0 1")
    drag(find(".seat .piece"), "e5")
    until(lambda: plies() == 2)
    page.refresh()
    find(".moves", "N@e5")

    play(variant="3check", opponent="engine", skill=0, color="black")
    find(".seat", "3 checks to win")


def castling_takes_both_gestures():
    for variant, king, rank in [("chess", "e1", "4K2R"), ("chess960", "b1", "1K5R")]:
        for target in ["g1", "h1"]:
            play(variant=variant, fen=f"4k3/p7/8/8/8/8/P7/{rank} w K - 0 1")
            tap(king, target)
            find(".moves", "O-O")


def moves_by_keyboard():
    play(variant="chess")
    square("a1").send_keys(Keys.RIGHT)
    press(Keys.ENTER, Keys.RIGHT, Keys.UP, Keys.UP, Keys.ENTER)
    stands("c3", "white knight")
    until(lambda: plies() == 2)

    enter("move", "Qh8", Keys.ENTER)
    find("[name=move] + .fault", "not one legal move")
    enter("move", "nf3", Keys.ENTER)
    stands("f3", "white knight")

    play(variant="chess", fen="7k/P6p/8/8/8/8/8/K7 w - - 0 1")
    square("a1").send_keys(*[Keys.UP] * 6)
    press(Keys.ENTER, Keys.UP, Keys.ENTER, Keys.ENTER)
    until(lambda: plies() == 2)
    assert page.switch_to.active_element == square("a8")

    # Coordinates stand beside the squares, where axe's check of contrast holds for all of them alike.
    assert "".join(label.text for label in every(".board > .coordinate")) == "87654321abcdefgh"


def a_failed_request_takes_the_move_back():
    play(variant="chess")
    for turn, (route, move) in enumerate([("/move", ["a2", "a3"]), ("/position", ["h2", "h3"])]):
        page.execute_script(FAIL_ONCE, route)
        tap(move[0])
        square(move[1]).click()
        find("#status", "taken back", may_complain=True)
        assert "does not answer" in complaint() and plies() == 2 * turn

        click("button", "Try again", may_complain=True)
        until(lambda t=turn: plies() == 2 * t + 2, may_complain=True)
        assert complaint() == ""


def a_reload_that_fails_keeps_the_game():
    play(variant="chess")
    page.execute_script(FAIL_ONCE, "/move")
    page.execute_script("location.hash = '/play?elo=600&moves=e2e4+e7e5+g1f3'")
    find("#status", "cannot go on", may_complain=True)
    assert "e2e4+e7e5+g1f3" in page.current_url and plies() == 3
    click("button", "Try again", may_complain=True)
    until(lambda: plies() == 4, may_complain=True)


def a_game_is_stepped_through_flipped_and_resigned():
    play(variant="chess", moves="e2e4 e7e5")
    press(Keys.HOME)
    stands("e2", "white pawn")
    assert every(".movable") == []
    press(Keys.END, "f")
    until(lambda: every("[data-square]")[0] == square("h1"))

    click("button", "Resign")
    find("#status", "resignation")
    page.refresh()
    find("#status", "0-1, resignation")


def other_boards_and_men():
    play(variant="capablanca")
    tap("h1", "g3")
    stands("g3", "white chancellor")
    look_at("capablanca")

    play(variant="xiangqi")
    assert every(".ground") and not every("[data-shade=dark]") and "Red" in every(".seat")[1].text
    assert square("b1").get_attribute("title") == "red horse" and every("[data-square=b1] [data-letter=H]")
    enter("move", "H2+3", Keys.ENTER)
    stands("g3", "red horse")
    find(".moves", "H2+3")
    look_at("xiangqi")

    play(variant="janggi")
    click(".seat button", "Pass")
    find(".moves", "pass")
    look_at("janggi")

    play(variant="minishogi", fen="4k/S4/5/5/K4[G] w - - 0 1")
    turns = [square(name).find_element("tag name", "piece").value_of_css_property("rotate") for name in ["a1", "e5"]]
    assert turns == ["none", "180deg"]
    tap("a4", "a5")
    find(".promotion", "Promote?")
    look_at("shogi")
    click(".promotion .piece")
    stands("a5", "sente promoted silver (gold)")
    find(".moves", "S-5a+")
    until(lambda: plies() == 2)
    click(".seat [aria-label='sente gold, 1']")
    tap("b2")
    stands("b2", "sente gold")

    play(variant="seirawan")
    tap("b1", "c3")
    look_at("gating")
    click(".promotion [aria-label='white hawk']")
    stands("b1", "white hawk")

    play(variant="shatranj")
    assert len(every("[data-square=c1] .ways circle")) == 4


def a_draft():
    play(variant="setup", moves="K@e1 K@e8 P@a2 R@e6")
    find("#status", "Check. Pick a piece")
    look_at("draft")

    play(variant="setup")
    pieces = "pawn a2,pawn b2,king a1,queen b1,queen c1,queen d1,rook e1,bishop f1,pawn g2,pawn h2"
    for turn, piece in enumerate(pieces.split(",")):
        role, name = piece.split()
        until(lambda t=turn: plies() == 2 * t and "Pick" in find("#status").text)
        click(f".seat [title='white {role}']")
        tap(name)
    until(lambda: find("#status").text.endswith("Your move."))
    assert "points left" not in find(".table").text


def replay_is_an_analysis_board():
    moves = "1. f3 {-0.50/5} e5 {+0.60/5} 2. g4 {-M2/5} Qh4# {+M1/5} 0-1"
    pathlib.Path("runs/mate.pgn").write_text(f'[White "a"]\n[Black "b"]\n[Result "0-1"]\n\n{moves}\n')
    visit("/runs/mate.pgn/games/1")
    start = find("#contributions").text
    press(Keys.END, Keys.LEFT)
    until(lambda: find("#contributions").text != start)

    page.refresh()
    find(".moves [aria-current]", "g4")
    find("main p", "Here: Black has a forced win.")
    find(".line", "Black wins in 1")
    look_at("replay")

    find(".movable")
    tap("g8", "f6")
    find("#trial", "Tried: Nf6")
    page.refresh()
    stands("f6", "black knight")
    click(".line button")
    until(lambda: len(find("#trial span").text.split()) == 3)
    click("button", "Back to the game")
    stands("g8", "black knight")

    for ply in range(3):
        click("[aria-label=Back]")
        until(lambda p=ply: f"ply={2 - p}" in page.current_url and len(every(".line")) == 3)

    page.execute_script(FAIL_ONCE, "/explain")
    click("[aria-label=Forward]")
    until(complaint, may_complain=True)
    assert every("#contributions") == []

    visit("/runs/mate.pgn/games/1?ply=1&tried=e2e4")
    find("#notice", "are left out")
    stands("f3", "white pawn")


def a_game_is_annotated():
    visit("/annotate")
    enter("pgn", "1. e5 *")
    click("button", "Annotate")
    find("[name=pgn] + .fault", "llegal move")

    pathlib.Path("mine.pgn").write_text('[White "me"]\n\n1. f3 e5 2. g4 *\n')
    find("[type=file]").send_keys(str(pathlib.Path("mine.pgn").resolve()))
    find("#accuracy", "1 blunder")
    click(".moves button", "g4??")
    page.refresh()
    find("#slip", "Better was")
    look_at("annotated")


take(
    a_bad_setup_is_refused_in_the_form,
    moves_by_pointer,
    castling_takes_both_gestures,
    moves_by_keyboard,
    a_failed_request_takes_the_move_back,
    a_reload_that_fails_keeps_the_game,
    a_game_is_stepped_through_flipped_and_resigned,
    other_boards_and_men,
    a_draft,
    replay_is_an_analysis_board,
    a_game_is_annotated,
)
