"""Starting, following and managing runs in a browser."""

import os
import pathlib
import shutil
import time

from driver import assay, choose, click, enter, every, find, look_at, page, take, until, value_of, visit
from selenium.webdriver import Keys

HOSTILE = "<img src=x onerror=alert(1)>"
LONG_NAME = "WWW My Engine 17.1 with the new network and late move reductions, 64-bit AVX2"


def game(white="a", variant="Standard", first="e4"):
    return f'[Variant "{variant}"]\n[White "{white}"]\n[Black "b"]\n[Result "1-0"]\n\n1. {first} e5 1-0\n\n'


def write(name, text):
    path = pathlib.Path(name).resolve()
    path.write_text(text)
    return str(path)


def badges(state):
    return len(every(f".result .badge.{state}"))


def start_experiment(games, seed):
    visit("/new")
    find("[name=feature]")
    choose("weights", "equal")
    choose("search", "plain")
    enter("games", games)
    enter("seed", seed)
    click("button", "Start")


def a_form_is_checked_and_kept():
    visit("/new")
    find("#forecast", "Elo on each effect")
    click("button", "None")
    for feature in ["material", "mobility", "king_safety"]:
        click(f"[name=feature][value={feature}]")
    choose("limit", "nodes")
    enter("amount", "2.5")
    find(".field .fault", "Give a whole number")
    look_at("new")

    enter("amount", "5,000")
    choose("variant", "horde")
    wanted = "--variant horde --features material,king_safety,mobility --weights fitted"
    assert "--nodes 5000" in find("pre", wanted).text
    click("nav a", "Play")
    find("h1", "Play")
    page.back()
    assert "--nodes 5000" in find("pre", wanted).text

    choose("limit", "depth")
    enter("amount", "99")
    click("button", "Start")
    find(".field .fault", "It must be from 1 to 12 here, not 99.")
    enter("amount", "1")


def runs_belong_to_the_server():
    start_experiment("200,000", "1")
    find("h2", "Effects")
    find(".board piece")
    look_at("live")
    first = page.current_url.split("#")[1]
    click("button", "Stop")
    click("button", "Resume")
    find("#status", "of 200,000 games")

    for seed in "234":
        start_experiment("120", seed)
        find("#status", "Waiting for another run")
    click("a", "Games so far")
    find("main p", "0 games")
    visit("/")
    page.refresh()
    # A run that was started as a stream stops after five seconds without a listener.
    time.sleep(6)
    until(lambda: (badges("running"), badges("queued")) == (1, 3))
    find(".result", "of 200,000 games")

    visit(first)
    click("button", "Stop")
    find("#status", "stopped")
    click("nav .brand")
    until(lambda: badges("complete") == 4)

    start_experiment("120", "2")
    find("#notice", "Nothing was played")
    advice = find(".conclusions").text
    assert "with “Extend”" in advice and "--" not in advice


def a_shell_plays_and_its_results_are_known():
    shell = assay(
        "run --weights equal --search plain --features classic --games 1000000 --depth 1 --workers 1 --out runs/deep/shell"
    )
    try:
        visit("/")
        click(".result a", "deep/shell")
        find("#status", "Running.")
        find("main", "Another process plays it")
    finally:
        shell.kill()
    find("button", "Resume")

    engine = f"cmd={shell.args[0]} arg=engine depth=1"
    flags = f"-each {engine} -openings format=random -rounds 2 -out runs/match"
    assert assay(f"tournament -engine name='{LONG_NAME}' -engine name=b option.Random=true {flags}").wait() == 0
    shutil.copytree("runs/match", "runs/copy", copy_function=shutil.copy)
    visit("/runs/copy")
    chart = find("svg[aria-label^=Elo]")
    assert LONG_NAME in " ".join(chart.get_property("textContent").split())
    # The chart is 440 wide, and Firefox pads each box by two.
    assert page.execute_script(
        """const boxes = Array.from(arguments[0].querySelectorAll("text"), (text) => text.getBBox());
        const meet = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && Math.abs(a.y - b.y) < 13;
        return boxes.every((a) => a.x + a.width <= 442 && a.y >= 0 && !boxes.some((b) => a !== b && meet(a, b)));""",
        chart,
    )
    look_at("tournament")

    write("runs/loose.pgn", game())
    visit("/runs/loose.pgn")
    find("header", "1 game, 2 players")
    write("runs/loose.pgn", game() + game(first="d4"))
    page.refresh()
    find("header", "2 games")


def rows_lead_to_their_games():
    visit("/runs/sample")
    find("h1", "What wins")
    look_at("results")
    click("rect[data-games*=player]")
    find("main p", " against ")
    look_at("games")

    page.back()
    link = find("td[data-games*=player] a")
    games = page.execute_script("return arguments[0].closest('tr').cells[5].textContent", link)
    page.execute_script("arguments[0].click()", link)
    assert find("main p", "in the final").text.startswith(f"{games} games of ")

    write("runs/mixed.pgn", game() + game(variant="Atomic") + game(variant="Atomic", first="d4"))
    visit("/runs/mixed.pgn")
    click("main a", "chess: 1 game")
    click("td a", "a")
    find("main p", "1 game of a, in chess")


def only_effects_are_compared():
    visit("/")
    assert not find("[aria-label='Compare copy']").is_enabled()
    for box in every(".result > input:enabled"):
        box.click()
    click(".result summary")
    look_at("home")
    click("button", "Compare")
    find("h1", "Runs compared")
    look_at("compare")
    page.back()
    until(lambda: len(every(".result > input:checked")) > 1)

    write("runs/broken.pgn", "no game")
    find(".result:has(.failed)", "broken.pgn")


def a_result_is_managed():
    visit("/")
    enter("search", "copy")
    until(lambda: len(every(".result")) == 1)
    click(".result summary")
    find(".result pre", "assay tournament ")
    enter("name", "sample", Keys.ENTER)
    find(".field .fault", "The name sample is taken.")
    enter("name", "again", Keys.ENTER)
    click(".result a", "again")

    click("summary", "Command")
    assert value_of("to") == "8"
    click("button", "Extend")
    find("header", "8 games")
    click("summary", "Command")
    click("button", "Delete")
    find("h2", "Results")
    assert not pathlib.Path("runs/again").exists()
    click("#notice button", "Undo")
    find(".result a", "again")

    visit("/runs/again")
    click("summary", "Command")
    click("button", "Delete")
    click("a", "Trash")
    find("h1", "Trash")
    look_at("trash")
    click("[aria-label='Restore again']")
    find("main", "It is empty.")


def a_match_shows_its_verdict():
    each = f"-each cmd={os.environ['ASSAY']} arg=engine depth=1 -openings format=random -repeat -maxmoves 60"
    for name, first, second, rounds in [
        ("won", "", "option.Random=true", 99),
        ("lost", "option.Random=true", "", 99),
        ("open", "", "", 1),
    ]:
        engines = f"-engine name={name}-new {first} -engine name=old {second}"
        assert (
            assay(
                f"tournament {engines} {each} -sprt elo0=0 elo1=100 model=logistic -rounds {rounds} -out runs/{name}"
            ).wait()
            == 0
        )

    visit("/")
    enter("search", "OLD")
    until(lambda: len(every(".result")) == 3)
    for selector, words in [
        (".pass", "won-new against old: passed"),
        (".fail", "failed"),
        (".undecided", "no verdict yet"),
    ]:
        find(f".result .duel{selector}", words)
    look_at("verdicts")
    click(".result a", "won")
    find(".conclusions", "won-new passes the test")
    assert all(word in find(".duel.pass").text for word in ["LLR", "W ", "Pentanomial"])


def other_runs_are_started_and_followed():
    visit("/new/match")
    choose("variant", "shatranj")
    choose("limit", "nodes")
    enter("amount", "200")
    enter("games", "100000")
    choose("sprt", "gain")
    look_at("new-match")
    click("button", "Start")
    find("h2", "A game in progress")
    until(lambda: find(".table").text.count("score for White") == 2)
    find("figcaption", "LLR of assay-engine against assay")
    find(".duel", "no verdict yet")
    look_at("match")
    click("button", "Stop")

    visit("/new/tuning")
    choose("limit", "depth")
    enter("amount", "1")
    enter("games", "5000")
    click("#options [value*=zor]")
    assert "zor" in value_of("tune")
    enter("tune", "Nothing", Keys.ENTER)
    find("[name=tune] + .fault", "Nothing")
    look_at("new-tuning")
    enter("tune", "Tune_*zor*", Keys.ENTER)
    find("h2", "The path of the search")
    look_at("tuning")
    click("button", "Stop")
    find("#status", "stopped")


def every_dropped_file_is_read():
    visit("/")
    find("input[type=file]").send_keys(write("my games.pgn", game(HOSTILE)) + "\n" + write("more.pgn", game()))
    find("#notice", "2 files analysed")
    find(".result a", "pgn-more-")
    click(".result a", "pgn-my-games-")
    click("td a", HOSTILE)
    click("td a", "Game")
    find(".seat", HOSTILE)
    assert every("img") == []


take(
    a_form_is_checked_and_kept,
    runs_belong_to_the_server,
    a_shell_plays_and_its_results_are_known,
    rows_lead_to_their_games,
    only_effects_are_compared,
    a_result_is_managed,
    a_match_shows_its_verdict,
    other_runs_are_started_and_followed,
    every_dropped_file_is_read,
)
