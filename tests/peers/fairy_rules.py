"""pyffish as a referee of rules. Standard input has JSON lines: a rule file's text, and then games.

It prints each variant's first fault, or null.
"""

import json
import sys

import pyffish


class Fault(Exception):
    pass


def expect(ours, theirs, what):
    if ours != theirs:
        raise Fault(f"{what}: we have {ours}, and pyffish {theirs}")


class Game:
    def __init__(self, record):
        self.record = record
        self.variant = record["variant"]
        self.moves = record["moves"]
        self.is_atomic = record["explosions"] and not record["fairy"]
        self.notation = (record["chess960"], pyffish.NOTATION_SAN)

    def ask(self, question, plies):
        return question(self.variant, self.record["start"], self.moves[:plies], self.record["chess960"])

    def score(self, plies):
        """White's score if the game is over. pyffish gives values for the side to move."""
        is_over, value = self.ask(pyffish.is_immediate_game_end, plies)
        if not is_over and not self.ask(pyffish.legal_moves, plies):
            is_over, value = True, self.ask(pyffish.game_result, plies)
        if not is_over:
            is_over, value = self.ask(pyffish.is_optional_game_end, plies)
        sign = 1 if (self.record["start"].split()[1] == "w") == (plies % 2 == 0) else -1
        return (1 + sign * ((value > 0) - (value < 0))) / 2 if is_over else None

    def comparable(self, fen):
        """On the classic board a FEN is as Lichess has it, which differs in these points."""
        if self.record["fairy"]:
            return fen
        pieces, turn, rights, _en_passant, *counts = fen.split()
        board, _, pocket = pieces.partition("[")
        pocket = pocket.replace("K", "").replace("k", "") if self.is_atomic else pocket
        return board, sorted(pocket), turn, len(rights.strip("-")), counts

    def check_position(self, plies, fen):
        theirs = self.ask(pyffish.get_fen, plies)
        expect(self.comparable(fen), self.comparable(theirs), f"the FEN after {self.moves[max(plies - 4, 0) : plies]}")
        return theirs

    def check_san(self):
        theirs = pyffish.get_san_moves(self.variant, self.record["start"], self.moves, *self.notation)
        for ply, (ours, san) in enumerate(zip(self.record["san"], theirs, strict=True)):
            # On the classic board the check of atomic's king is marked too.
            if ours == san or (self.is_atomic and ours.rstrip("+#") == san):
                continue

            # pyffish marks some moves after which, as it says itself, nobody is in check.
            if ours + "+" == san and not self.ask(pyffish.gives_check, ply + 1):
                continue

            # We say more where pyffish's text would fit two moves.
            fen = self.ask(pyffish.get_fen, ply)
            texts = [pyffish.get_san(self.variant, fen, m, *self.notation) for m in self.ask(pyffish.legal_moves, ply)]
            if [text.rstrip("+#") for text in texts].count(san.rstrip("+#")) < 2:
                expect(ours, san, f"the SAN of {self.moves[ply]} in {fen}")

    def refusal(self):
        """The first of our moves that pyffish does not have."""
        ply = next(ply for ply, m in enumerate(self.moves) if m not in self.ask(pyffish.legal_moves, ply))
        return f"{self.moves[ply]} is illegal after {self.moves[ply - 1]} in {self.ask(pyffish.get_fen, ply)}"

    def check(self):
        expect(True, self.variant in pyffish.variants(), "the variant")
        usual = pyffish.get_fen(self.variant, pyffish.start_fen(self.variant), [])
        # Where a start FEN leaves out fields, pyffish takes one count for another.
        starts = [self.comparable(" ".join(fen.split()[:-2])) for fen in (self.record["usual"], usual)]
        expect(*starts, "the start")

        for sample in self.record["samples"]:
            fen = self.check_position(sample["ply"], sample["fen"])
            ours, theirs = set(sample["legal"]), set(self.ask(pyffish.legal_moves, sample["ply"]))
            expect(sorted(ours - theirs), sorted(theirs - ours), f"the further moves in {fen}")
            expect(None, self.score(sample["ply"]), f"the result in {fen}")

        self.check_san()
        fen = self.check_position(len(self.moves), self.record["end"])
        if self.record["ending"] == "insufficient mating material":
            # Its test of material knows nothing of extinction, and so never holds in antichess or horde.
            is_dead = all(self.ask(pyffish.has_insufficient_material, len(self.moves)))
            expect(True, is_dead or not self.record["fairy"], f"the lack of material in {fen}")
        else:
            expect(self.record["score"], self.score(len(self.moves)), f"the result by {self.record['ending']} in {fen}")


pyffish.load_variant_config(json.loads(next(sys.stdin)))
faults = {}
for line in sys.stdin:
    game = Game(json.loads(line))
    try:
        if faults.setdefault(game.variant, None) is None:
            game.check()
    except (Fault, ValueError, SystemError) as fault:
        faults[game.variant] = str(fault) if isinstance(fault, Fault) else game.refusal()
print(json.dumps(faults))
