"""Passes UCI on to ENGINE, and dies at the sight of more than 40 pieces, as some engines do."""

import os
import subprocess
import sys

engine = subprocess.Popen(sys.argv[1], stdin=subprocess.PIPE, text=True, bufsize=1)
for line in sys.stdin:
    if line.startswith("position fen") and sum(map(str.isalpha, line.split()[2])) > 40:
        engine.kill()
        os._exit(1)
    engine.stdin.write(line)
