"""A UCI engine whose strength is a known function of its options. It resigns by its score, the sooner the worse they are.

`Margin` is best at 60, the string `Ratio` at 0.5, and `Idle` does nothing. It crashes from a `Depth` of 8 on. Each
start is noted in the file that its argument names.
"""

import os
import random
import sys
import zlib

import chess

OPTIONS = {
    "Margin": "spin default 20 min 0 max 100000",
    "Ratio": "string default 1.5",
    "Idle": "spin default 50 min 0 max 100",
    "Depth": "spin default 5 min 1 max 12",
    "Hash": "spin default 16 min 1 max 1024",
    "Ponder": "check default false",
}
values = {name: declaration.split()[2] for name, declaration in OPTIONS.items()}


def go(position):
    if int(values["Depth"]) >= 8:
        print("the stack is gone", file=sys.stderr, flush=True)
        os._exit(3)

    board = chess.Board()
    for move in position.partition(" moves ")[2].split():
        board.push_uci(move)
    loss = ((int(values["Margin"]) - 60) / 40) ** 2 + (float(values["Ratio"]) - 0.5) ** 2
    luck = random.Random(zlib.crc32(f"{position} {values}".encode()))
    score = -999 if luck.random() < 0.15 * (1 + loss) else 0
    move = luck.choice(list(board.legal_moves))
    print(f"info depth 1 score cp {score}\nbestmove {move}", flush=True)


with open(sys.argv[1], "a") as starts:
    starts.write("started\n")
for line in sys.stdin:
    command, *words = line.split()
    if command == "uci":
        options = "".join(f"option name {name} type {declaration}\n" for name, declaration in OPTIONS.items())
        print(f"id name tunable\n{options}uciok", flush=True)
    elif command == "isready":
        print("readyok", flush=True)
    elif command == "setoption":
        values[words[1]] = words[3]
    elif command == "position":
        position = line.strip()
    elif command == "go":
        go(position)
    elif command == "quit":
        break
