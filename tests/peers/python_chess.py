"""python-chess as a referee of our PGN (`replay FILE...`), as a second reader of anyone's (`read FILE`), and as a client
of our engine (`drive PROTOCOL ENGINE`)."""

import sys

import chess.engine
import chess.pgn
import chess.variant

VARIANTS = ["chess", "atomic", "antichess", "kingofthehill", "3check", "horde", "crazyhouse", "racingkings"]


def result_by_rules(board):
    """Threefold repetition and fifty moves count as claimed, as they do in assay."""
    outcome = board.outcome()
    if outcome:
        return outcome.result()
    if board.is_repetition(3) or (board.uci_variant != "crazyhouse" and board.is_fifty_moves()):
        return "1/2-1/2"
    return None


def replay(paths):
    count = 0
    for path in paths:
        with open(path) as file:
            while game := chess.pgn.read_game(file):
                assert not game.errors, game.errors
                board = game.board()
                for move in game.mainline_moves():
                    assert result_by_rules(board) is None, f"played on after the end: {game}"
                    board.push(move)
                expected = game.headers["Result"] if game.headers["Termination"] == "normal" else None
                assert result_by_rules(board) == expected, str(game)
                assert len(board.move_stack) == int(game.headers["PlyCount"])
                count += 1
    print(count)


def read(path):
    with open(path, encoding="utf-8") as file:
        while game := chess.pgn.read_game(file):
            print(game.headers["White"], len(list(game.mainline_moves())))


def drive(protocol, command):
    boards = [chess.variant.find_variant(name)() for name in VARIANTS] + [chess.Board.from_chess960_pos(77)]
    start = chess.engine.SimpleEngine.popen_uci if protocol == "uci" else chess.engine.SimpleEngine.popen_xboard
    with start(command, timeout=60) as engine:
        engine.configure({"Seed": 3, "Search_killers": False})
        for number, board in enumerate(boards):
            while result_by_rules(board) is None:
                limit = chess.engine.Limit(depth=4 if board.turn else 2, time=30)
                board.push(engine.play(board, limit, game=number).move)
            print(board.uci_variant, result_by_rules(board))
        mate = chess.Board("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1")
        info = engine.analyse(mate, chess.engine.Limit(depth=3, time=30))
        assert info["score"].white() == chess.engine.Mate(1) and info["pv"][0].uci() == "a1a8", info


if sys.argv[1] == "replay":
    replay(sys.argv[2:])
elif sys.argv[1] == "read":
    read(sys.argv[2])
else:
    drive(*sys.argv[2:])
