"""pyffish as a referee of rule files: RULES.ini, with a JSON game on each line of standard input.

A game has its `variant`, its `moves`, the `legal` moves in some of its positions by ply, and White's `score` at its
end, or null if it is not over.
"""

import json
import sys

import pyffish

with open(sys.argv[1]) as rules:
    pyffish.load_variant_config(rules.read())


def score(variant, fen, moves):
    """White's score if the game is over. pyffish gives values for the side to move."""
    is_over, value = pyffish.is_immediate_game_end(variant, fen, moves)
    if not is_over and not pyffish.legal_moves(variant, fen, moves):
        is_over, value = True, pyffish.game_result(variant, fen, moves)
    if not is_over:
        is_over, value = pyffish.is_optional_game_end(variant, fen, moves)
    if not is_over and all(pyffish.has_insufficient_material(variant, fen, moves)):
        return "dead"
    sign = 1 if (fen.split()[1] == "w") == (len(moves) % 2 == 0) else -1
    return (1 + sign * ((value > 0) - (value < 0))) / 2 if is_over else None


positions = 0
for line in sys.stdin:
    game = json.loads(line)
    variant, moves = game["variant"], game["moves"]
    assert variant in pyffish.variants(), f"pyffish refuses {variant}"
    fen = pyffish.start_fen(variant)
    for ply, ours in game["legal"].items():
        played = moves[: int(ply)]
        theirs = pyffish.legal_moves(variant, fen, played)
        assert sorted(ours) == sorted(theirs), (variant, pyffish.get_fen(variant, fen, played), set(ours) ^ set(theirs))
        positions += 1
    # A game in which nobody can win may be drawn at once, or played on.
    verdict = score(variant, fen, moves)
    assert game["score"] in ([0.5, None] if verdict == "dead" else [verdict]), (variant, verdict, game["score"], moves)
print(positions)
