"""Runs the same command lines through assay's links and the real fastchess, cutechess-cli and Ordo, and compares.

Usage: compare_peers.py ASSAY ENGINE EPD SYZYGY [WORD]

The peers come from PATH. ENGINE is a UCI engine that plays the same at the same depth, such as Stockfish. EPD is a
book, and SYZYGY a folder with the tables of up to four pieces. With WORD, only the lines that have it are run.
"""

import difflib
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

LINES = "1. e4 e5 2. Nf3 Nc6|1. d4 d5 2. c4|1. c4 c5|1. e4 c5 2. Nf3 d6 3. d4|1. Nf3|1. b3 e5|1. g3 d5|1. f4 d5 2. e3"
ENDGAMES = [
    "8/8/4k3/3r4/4R3/4K3/4P3/8 b - - 0 40",
    "8/3k4/8/2pP4/8/8/3K3P/8 w - - 0 50",
    "8/8/8/4k3/8/8/8/KBN5 w - - 0 1",
    "8/8/3k4/8/3n4/8/3R3p/K7 w - - 3 60",
]
EPD = "-openings file=book.epd format=epd"
PGN = "-openings file=book.pgn format=pgn"
ENDS = "-openings file=ends.epd format=epd -rounds 4 -games 2 -repeat -tb tables"
DRAW = "-draw movenumber=12 movecount=2 score=150"
RESIGN = "-resign movecount=2 score=300"
SPRT = f"-games 2 -repeat -rounds 60 {RESIGN} -sprt elo0=0 elo1=100 alpha=0.1 beta=0.1"

# The number of engines, and the flags.
BOTH = [
    (2, ""),
    (2, f"{EPD} -rounds 6 -games 2 -repeat"),
    (2, f"{EPD} start=5 -rounds 3 -games 1 -repeat"),
    (2, f"{EPD} -rounds 5 -games 1 -noswap -ratinginterval 2"),
    (2, f"{EPD} -rounds 3 -games 2 -reverse -ratinginterval 1"),
    (2, f"{EPD} -games 6 -rounds 1"),
    (2, f"{PGN} -rounds 4 -games 2 -repeat -maxmoves 10"),
    (2, f"{PGN} plies=2 -rounds 10 -games 1 -maxmoves 12"),
    (2, f"{EPD} -rounds 5 -games 2 -repeat {DRAW}"),
    (2, f"{PGN} -rounds 5 -games 2 -repeat {DRAW}"),
    (2, f"{EPD} -rounds 5 -games 2 -repeat -resign movecount=3 score=200"),
    (2, f"{EPD} -rounds 5 -games 2 -repeat -resign movecount=2 score=60 twosided=true"),
    (2, f"{EPD} {SPRT} -ratinginterval 3"),
    (2, ENDS),
    (2, f"{ENDS} -tbpieces 3 -tbignore50"),
    (3, f"{EPD} -rounds 2 -games 2 -repeat {RESIGN}"),
    (4, f"{PGN} -rounds 3 -games 1 -reverse {RESIGN}"),
    (4, f"{EPD} -tournament gauntlet -seeds 2 -rounds 2 -games 2 {RESIGN}"),
]
FASTCHESS = [
    (2, f"{EPD} order=random start=3 -srand 42 -rounds 4"),
    (2, f"{EPD} {SPRT} model=logistic -report penta=false"),
    (2, f"{EPD} {SPRT} model=bayesian"),
    (2, f"{EPD} {SPRT} -output format=cutechess -scoreinterval 3"),
    (3, f"{EPD} -rounds 1 -output format=cutechess"),
    (2, f"{ENDS} -tbadjudicate DRAW"),
    (2, f"{PGN} -rounds 2 -pgnout file=games.pgn notation=lan nodes=true seldepth=true tbhits=true pv=true"),
    (2, f"{PGN} -rounds 2 -pgnout file=games.pgn notation=uci 'match_line=^bestmove' -check-mate-pvs -testEnv"),
    (2, f"{EPD} -rounds 1 -each option.Nothing=1 option.MultiPV=0 option.Threads=1"),
]
CUTECHESS = [
    (3, f"{EPD} policy=encounter -games 3 -rounds 2 {RESIGN} -outcomeinterval 6"),
    (4, f"{EPD} policy=round -games 2 {RESIGN} -resultformat wide3"),
    (4, f"{EPD} -tournament pyramid -games 2 -repeat {RESIGN} -resultformat draws"),
    (5, f"{EPD} -tournament knockout -seeds 5 -games 2 -repeat {RESIGN}"),
    (4, f"{EPD} -tournament knockout -seeds 4 -games 3 {RESIGN}"),
    (2, f"{EPD} -rounds 4 -each trust"),
    (2, "-variant fischerandom -openings file=shuffled.epd format=epd -games 2 -repeat"),
]
ORDO = [
    "",
    "-a 0 -A P3 -W -D",
    "-w 35 -d 30 -z 100",
    "-m fixed.csv -W",
    "-y loose.csv -W -D",
    "-y loose.csv -r related.csv -w 30 -u 10 -d 40 -k 5",
    "-M -t 195",
    "-Y names.csv -X",
]
ORDO_TOLERANCE = 0.5

# What depends on the clock, or only on how a number is spelt; and fastchess's remarks on its settings.
SPELLINGS = [
    (r"^(Total Time|Indexing|Warning: No opening|Warning: Unknown opening|Warning; Bayesian).*\n", ""),
    (r"-nan", "nan"),
    (r"(?<=[ (])-(0(\.0+)?)(?![.\d])", r"\1"),
    (r" [\d.]+s(?=[,}])", ""),
    (r" (nps|time) \d+", ""),
    (r"\d+\.\.\. ", ""),
    (r" +", " "),
]
TAGS = ["Event", "Round", "White", "Black", "Result", "FEN", "PlyCount", "Variant"]


def plain(text: str) -> str:
    for pattern, replacement in SPELLINGS:
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    return text


def report(output: str) -> list[str]:
    """fastchess warns of a bad option in every game, and assay once."""
    lines = plain(output).splitlines()
    warnings = {line for line in lines if re.match(r"Warning; .* option ", line)}
    return [line for line in lines if line not in warnings] + sorted(warnings)


def games(path: Path) -> list[str]:
    """The tags that both write, and each move with its comment, a line for each."""
    lines = []
    for block in path.read_text().split("\n\n"):
        if block.startswith("["):
            lines += sorted(tag for tag in block.splitlines() if tag[1:].split()[0] in TAGS)
        else:
            lines += plain(" ".join(block.split())).split("} ")
    return lines


def prepare(folder: Path, book: Path, tables: Path) -> None:
    (folder / "book.epd").symlink_to(book)
    (folder / "tables").symlink_to(tables)
    (folder / "book.pgn").write_text("".join(f'[Result "*"]\n\n{line} *\n\n' for line in LINES.split("|")))
    (folder / "ends.epd").write_text("\n".join(ENDGAMES) + "\n")
    (folder / "shuffled.epd").write_text("bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w KQkq - 0 1\n")
    (folder / "fixed.csv").write_text('"P1",2400\n"P20",2700\n')
    (folder / "loose.csv").write_text('"P1",2400,30\n"P20",2700,50\n"P7",2500,10\n')
    (folder / "related.csv").write_text('"P5","P4",0,20\n')
    (folder / "names.csv").write_text('"P9","P10"\n')

    chance = random.Random(1)
    with (folder / "pool.pgn").open("w") as pool:
        for _ in range(3000):
            white, black = chance.sample(range(30), 2)
            score = 1 / (1 + 10 ** ((15 * (black - white) - 30) / 400))
            drawn = 1.4 * score * (1 - score)
            [result] = chance.choices(["1-0", "1/2-1/2", "0-1"], [score - drawn / 2, drawn, 1 - score - drawn / 2])
            pool.write(f'[White "P{white}"]\n[Black "P{black}"]\n[Result "{result}"]\n\n{result}\n\n')


def run(program: str, flags: str, folder: Path) -> str:
    (folder / "games.pgn").write_text("")
    done = subprocess.run([program, *shlex.split(flags)], cwd=folder, capture_output=True, text=True, check=False)
    return f"{done.stdout}exit {done.returncode}"


def match_differences(programs: list[str], flags: str, folder: Path) -> list[str]:
    theirs, ours = (report(run(one, flags, folder)) + games(folder / "games.pgn") for one in programs)
    if not any(line.startswith("Finished game") for line in theirs):
        return ["the peer played no game", *theirs]
    return list(difflib.unified_diff(theirs, ours, n=0, lineterm=""))


def rating_differences(programs: list[str], flags: str, folder: Path) -> list[str]:
    tables = (run(program, f"-q -p pool.pgn -N2 {flags}", folder) for program in programs)
    theirs, ours = (dict(re.findall(r" (P\d+) +: +(\S+)", table)) for table in tables)
    if not theirs or theirs.keys() != ours.keys():
        return [f"the lists have {len(theirs)} and {len(ours)} players"]

    gap = max(abs(float(theirs[name]) - float(ours[name])) for name in theirs)
    print(f"  the largest difference is {gap:.2f}")
    return [] if gap <= ORDO_TOLERANCE else ["that is too large"]


def main() -> None:
    if len(sys.argv) < 5:
        sys.exit(__doc__)
    assay, engine, book, tables = (Path(word).absolute() for word in sys.argv[1:5])

    def command(peer: str, players: int, flags: str) -> str:
        engines = " ".join(f"-engine name=e{number} depth={[5, 4, 3, 6, 2][number]}" for number in range(players))
        shared, _, more = flags.partition("-each ")
        output = "" if "-pgnout" in flags else f"-pgnout {'file=' if peer == 'fastchess' else ''}games.pgn"
        return f"{engines} {shared} {output} -each {shlex.quote(f'cmd={engine}')} proto=uci tc=inf option.Hash=1 {more}"

    cases = [("fastchess", command("fastchess", *case)) for case in BOTH + FASTCHESS]
    cases += [("cutechess-cli", command("cutechess-cli", *case)) for case in BOTH + CUTECHESS]
    cases += [("ordo", flags) for flags in ORDO]
    cases = [case for case in cases if "".join(sys.argv[5:]) in " ".join(case)]

    failures = 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        prepare(folder, book, tables)
        subprocess.run([assay, "links", folder / "links"], check=True, capture_output=True)
        for peer, flags in cases:
            real = shutil.which(peer)
            if real is None or Path(real).resolve() == assay.resolve():
                sys.exit(f"the real {peer} is not on PATH")

            print(peer, flags, flush=True)
            compare = rating_differences if peer == "ordo" else match_differences
            differences = compare([real, str(folder / "links" / peer)], flags, folder)
            failures += bool(differences)
            print("".join(f"  {line}\n" for line in differences[:14]), end="")

    print(f"{len(cases) - failures} of {len(cases)} command lines agree")
    sys.exit(failures > 0)


main()
