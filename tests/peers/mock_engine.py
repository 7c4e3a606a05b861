"""A UCI engine with one fault, named by its first argument. It plays the first legal move in alphabetical order.

With `once=FILE` the fault happens only if FILE does not exist yet, and then creates it. `score=N` is the score that it
reports, and `pids=FILE` gets its process number and that of a child. With `wander=1` it neither captures, checks
nor repeats, and with `bound=1` its last scores are only bounds. `pv=MOVE` is the variation that it reports.
"""

import os
import subprocess
import sys
import time

import chess

fault = sys.argv[1]
settings = dict(word.split("=", 1) for word in sys.argv[2:])


def say(text):
    sys.stdout.buffer.write(text if isinstance(text, bytes) else text.encode() + b"\n")
    sys.stdout.buffer.flush()


def is_due():
    marker = settings.get("once")
    if marker and os.path.exists(marker):
        return False
    if marker:
        open(marker, "w").close()
    return True


def wandering_moves(board):
    visited = {move.from_square for move in board.move_stack}
    for move in board.legal_moves:
        if not (board.is_zeroing(move) or board.gives_check(move) or move.to_square in visited):
            yield move


def go(board):
    moves = wandering_moves(board) if "wander" in settings else board.legal_moves
    move = min(move.uci() for move in moves)
    if fault != "none" and is_due():
        if fault == "crash":
            os._exit(3)
        if fault == "hang":
            time.sleep(600)
        if fault == "slow":
            time.sleep(0.3)
        while fault == "flood":
            say(b"info string " + b"x" * 100_000 + b"\ninfo depth 1\n" * 1000)
        if fault == "binary":
            say(b"info string \xff\xfe\x00\n\x80\x81\n" + b"y" * 200_000 + b"\n")
        if fault == "illegal":
            move = 'a1h8}"{'
        if fault == "twice":
            say(f"bestmove {move}")
    say(f"info depth 1 score cp {settings.get('score', 0)} pv {settings.get('pv', move)}")
    if "bound" in settings:
        say("info depth 2 score mate -9 upperbound\ninfo depth 2 score mate 9 lowerbound")
    say(f"bestmove {move}")


def main():
    pids = [os.getpid()]
    if "pids" in settings:
        pids.append(subprocess.Popen(["sleep", "600"]).pid)
        with open(settings["pids"], "a") as file:
            file.write("".join(f"{pid}\n" for pid in pids))
    if fault == "late":
        time.sleep(1.5)
    board = chess.Board()
    for line in sys.stdin:
        command, *words = line.split()
        if command == "uci":
            say("id name mock\noption name UCI_Variant type combo default chess var chess var kingofthehill\nuciok")
        elif command == "isready":
            say("readyok")
        elif command == "position":
            start, _, moves = " ".join(words).partition(" moves ")
            board = chess.Board() if start == "startpos" else chess.Board(start.removeprefix("fen "))
            for move in moves.split():
                board.push_uci(move)
        elif command == "go":
            go(board)
        elif command == "quit" and fault != "stubborn":
            return
    if fault == "stubborn":
        time.sleep(600)


main()
