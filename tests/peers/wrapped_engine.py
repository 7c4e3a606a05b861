"""Our engine behind a wrapper, which is told by `NAME=NUMBER` words what to do wrong.

`shift`, `scale`, `noise` and `mute` change only the scores that it prints, as does the option `Shift`. `crash`, `illegal`
and `hang` strike in every Nth game. `weak` plays at random, and `deaf` takes no limit.
"""

import os
import random
import re
import subprocess
import sys
import threading

how = {name: int(value) for name, value in (word.split("=") for word in sys.argv[2:])}
engine = subprocess.Popen([sys.argv[1]], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)


def printed(found):
    noise = random.randint(-how.get("noise", 0), how.get("noise", 0))
    return f"score cp {int(found[1]) * how.get('scale', 1) + how.get('shift', 0) + noise}"


def pass_on_output():
    for line in engine.stdout:
        if line.startswith("uciok"):
            print("option name Shift type spin default 0 min -300 max 300")
        if not (line.startswith("info") and "mute" in how):
            print(re.sub(r"score cp (-?\d+)", printed, line), end="", flush=True)
    os._exit(0)


threading.Thread(target=pass_on_output, daemon=True).start()
if "weak" in how:
    engine.stdin.write("setoption name Random value true\n")

games = 0
for line in sys.stdin:
    games += line.startswith("ucinewgame")
    due = {name for name, period in how.items() if line.startswith("go") and period and games % period == 0}
    if "crash" in due:
        os._exit(3)
    elif "illegal" in due:
        print("bestmove a1a1", flush=True)
    elif line.startswith("setoption name Shift"):
        how["shift"] = int(line.split()[-1])
    elif "hang" not in due:
        engine.stdin.write("go infinite\n" if "deaf" in due else line)
engine.kill()
