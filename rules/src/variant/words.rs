//! A variant's rules in plain words. They are made from the data that the move generator reads.

use shakmaty::{Bitboard, Color, File, Rank, Role};

use super::{CHESS, Value, Variant};
use crate::Position;

fn noun(role: Role) -> String {
    format!("{role:?}").to_lowercase()
}

fn listed(items: Vec<String>, last_link: &str) -> String {
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} {last_link} {last}", others.join(", ")),
        _ => items.concat(),
    }
}

fn squares(mut region: Bitboard) -> String {
    if region.is_empty() || region == Bitboard::FULL {
        return if region.is_empty() { "no square" } else { "any square" }.into();
    }

    let whole = region;
    let ranks = Rank::ALL.map(|rank| (Bitboard::from(rank), format!("rank {rank}")));
    let files = File::ALL.map(|file| (Bitboard::from(file), format!("the {file}-file")));
    let mut parts = Vec::new();

    for (line, name) in ranks.into_iter().chain(files) {
        if line.is_subset(whole) && line.intersects(region) {
            region &= !line;
            parts.push(name);
        }
    }

    parts.extend(region.into_iter().map(|square| square.to_string()));
    listed(parts, "or")
}

fn verb(value: Value) -> &'static str {
    match value {
        Value::Win => "wins",
        Value::Draw => "draws",
        Value::Loss => "loses",
    }
}

/// One sentence if it is the same for both sides, and otherwise one for each.
fn for_each_side(sentence: impl Fn(usize) -> Option<String>) -> Vec<String> {
    match Color::ALL.map(|color| sentence(color as usize)) {
        [white, black] if white == black => Vec::from_iter(white),
        [white, black] => white
            .map(|text| format!("White: {text}"))
            .into_iter()
            .chain(black.map(|text| format!("Black: {text}")))
            .collect(),
    }
}

impl Variant {
    /// The rules, a sentence each. What they do not mention is as in standard chess.
    pub fn in_words(&'static self) -> Vec<String> {
        [self.start_in_words(), self.moves_in_words(), self.drops_in_words(), self.endings_in_words()].concat()
    }

    fn start_in_words(&'static self) -> Vec<String> {
        let board = |fen: &str| fen.split(' ').next().unwrap_or_default().replace("[]", "");
        let start = Position::start(self);
        let mut words = vec![if self.shuffled {
            "Each game starts from one of the 960 positions of Chess960.".into()
        } else if self.has_draft() {
            format!(
                "The board starts empty. The sides take turns to place a king and men worth {} points on their first \
                 three ranks; a check that cannot be blocked, or having no square for the king, loses.",
                self.draft_points
            )
        } else if board(self.start) == board(CHESS.start) && start.turn() == Color::White {
            "The game starts from the usual position.".into()
        } else {
            format!("The game starts from {}.", start.fen())
        }];
        words.extend(for_each_side(|side| {
            let has_king = start.men(Color::from_white(side == 1), Role::King).any();
            (!self.royal[side]).then(|| {
                if has_king {
                    "The king is an ordinary man: it cannot be checked, and can be captured."
                } else {
                    "There is no king."
                }
                .into()
            })
        }));
        words.extend(start.castling_rooks().is_empty().then(|| "There is no castling.".into()));
        words
    }

    fn moves_in_words(&self) -> Vec<String> {
        let mut words = for_each_side(|side| {
            let from = self.double_steps[side];
            (from != CHESS.double_steps[side]).then(|| match from.is_empty() {
                true => "Pawns never step twice.".into(),
                false => format!("Pawns may step twice from {}.", squares(from)),
            })
        });

        words.extend(for_each_side(|side| {
            let possible = self.double_steps[1 - side].shift([8, -8][side]);
            let allowed = possible & self.en_passant[side];
            (allowed != possible).then(|| format!("Pawns may capture en passant on {}.", squares(allowed)))
        }));
        words.extend(for_each_side(|side| {
            let zone = self.promotion_zone[side];
            (zone != CHESS.promotion_zone[side]).then(|| format!("Pawns promote on {}.", squares(zone)))
        }));
        words.extend(for_each_side(|side| match self.promotions[side] {
            roles if roles == CHESS.promotions[side] => None,
            [] => Some("Pawns cannot promote, and so cannot enter the promotion squares.".into()),
            roles => Some(format!("A pawn promotes to a {}.", listed(roles.iter().copied().map(noun).collect(), "or"))),
        }));
        let blast = "A capture explodes: the captor and every man but a pawn next to the square are removed too.";
        let facts = [
            (self.forced_captures, "A side that can capture must."),
            (self.explosions, blast),
            (
                self.explosions && self.has_royal_kings(),
                "Blowing up the enemy king wins; a side may not blow up its own.",
            ),
            (self.checks_forbidden, "No move may give check."),
        ];
        words.extend(facts.into_iter().filter(|fact| fact.0).map(|fact| fact.1.into()));
        words
    }

    fn drops_in_words(&self) -> Vec<String> {
        let Some(drops) = self.drops else { return Vec::new() };
        let facts = [
            (true, "In place of a move, a side may drop a man from its pocket on an empty square."),
            (drops.from_captures, "A man that is captured goes to the other side's pocket."),
            (drops.from_captures && !drops.stay_promoted, "A promoted man goes there as a pawn."),
            (!drops.may_check, "A drop may not give check."),
        ];
        let mut words: Vec<String> = facts.into_iter().filter(|fact| fact.0).map(|fact| fact.1.into()).collect();
        words.extend(for_each_side(|side| {
            (drops.squares[side] != Bitboard::FULL)
                .then(|| format!("Men are dropped on {}.", squares(drops.squares[side])))
        }));
        words.extend(for_each_side(|side| {
            let barred = drops.squares[side] & !drops.pawn_squares[side];
            barred.any().then(|| format!("A pawn may not be dropped on {}.", squares(barred)))
        }));
        words
    }

    fn endings_in_words(&'static self) -> Vec<String> {
        let mut words =
            Vec::from_iter(self.has_checks().then(|| format!("A side that is checkmated {}.", verb(self.checkmate))));
        words.push(match self.stalemate_counts_men {
            true => format!("In stalemate the side with fewer men {}.", verb(self.stalemate)),
            false => format!("A side that is stalemated {}.", verb(self.stalemate)),
        });

        words.extend(for_each_side(|side| {
            let needed = self.checks_to_win()? - Position::start(self).checks_given[side];
            Some(format!("Giving {needed} check{} wins.", if needed == 1 { "" } else { "s" }))
        }));
        if let Some(goal) = self.goal {
            words.extend(for_each_side(|side| {
                let runner = goal.runners[side].map_or("man".into(), noun);
                let men = if goal.count == 1 {
                    format!("a {runner}")
                } else {
                    format!("{} {}s", goal.count, runner.replace("man", "men")).replace("mens", "men")
                };
                goal.squares[side].any().then(|| format!("Bringing {men} to {} wins.", squares(goal.squares[side])))
            }));
            words.extend(goal.has_reply.then(|| match goal.kings_are_true && goal.runners[0] == Some(Role::King) {
                true => "If White gets there first, Black draws by getting there with the next move.".into(),
                false => "The other side first gets one more move, in which it may capture the man.".into(),
            }));
        }

        if let Some(rule) = self.extinction {
            let kinds = rule.kinds.iter().map(|kind| kind.map_or("men".into(), |role| noun(role) + "s")).collect();
            let amount = if rule.count == 0 { "no".into() } else { format!("{} or fewer", rule.count) };
            let condition = match rule.opponent_count {
                0 => String::new(),
                count => format!(", if the other side has at least {count}"),
            };

            words.push(format!(
                "A side that is left with {amount} {} {}{condition}.",
                listed(kinds, "or"),
                verb(rule.value)
            ));
        }

        words.push(match self.repetition {
            rule if rule.times == 0 => "Repetition does not end the game.".into(),
            rule if rule.value == Value::Draw => format!("A position that stands {} times draws.", rule.times),
            rule => {
                let who = if rule.is_whites { "White" } else { "the side to move" };
                format!("When a position has stood {} times, {who} {}.", rule.times, verb(rule.value))
            }
        });

        words.extend((self.quiet_plies_to_draw > 0).then(|| {
            format!("{} moves by each side without a capture or pawn move draw.", self.quiet_plies_to_draw / 2)
        }));
        words
    }
}
