//! An expression as a tree. It names pieces and squares as they were written, since it belongs to no variant yet.

/// What is wrong with an expression.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{problem}")]
pub struct ExpressionError {
    /// The byte of the expression at which the trouble starts.
    pub at: usize,
    pub problem: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Side {
    Own,
    Enemy,
}

/// One side's pieces: all of them, or those of a name.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Pieces {
    pub(super) side: Side,
    pub(super) name: Option<String>,
    pub(super) at: usize,
}

/// Declares an enum of the language's words, each with its spelling and what a sentence calls it.
macro_rules! words {
    ($(#[$meta:meta])* $kind:ident { $($word:ident = $spelling:literal, $phrase:literal;)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(super) enum $kind { $($word),* }

        impl $kind {
            pub(super) const SPELLINGS: &[&str] = &[$($spelling),*];

            pub(super) fn spelled(word: &str) -> Option<$kind> {
                match word { $($spelling => Some($kind::$word),)* _ => None }
            }

            pub(super) fn phrase(self) -> &'static str {
                match self { $($kind::$word => $phrase),* }
            }
        }
    };
}

words! {
    /// A set of squares that has a name.
    Zone {
        Board = "board", "on the board";
        Empty = "empty", "empty";
        Centre = "centre", "in the centre";
        Edge = "edge", "on the edge";
        OwnHalf = "own_half", "in its own half";
        EnemyHalf = "enemy_half", "in the enemy's half";
        Promotion = "promotion_zone", "in its promotion zone";
        Goal = "goal", "in its goal";
        Light = "light", "light";
    }
}

words! {
    /// A function from one set to another.
    Map {
        Attacks = "attacks", "attacked by";
        AttacksTwice = "attacks2", "attacked twice by";
        Files = "files", "on a file with";
        Ahead = "ahead", "ahead of";
        Behind = "behind", "behind";
        Forward = "forward", "just in front of";
        Backward = "backward", "just behind";
        Beside = "beside", "beside";
        Single = "single", "the only one of";
    }
}

words! {
    /// A function from a set to a number.
    Measure {
        Count = "count", "the number of";
        Value = "value", "the value of";
        Moves = "moves", "the moves of";
    }
}

words! {
    /// A number that has a name.
    Fact {
        ChecksGiven = "checks_given", "the checks that it has given";
        Phase = "phase", "the phase";
        ToMove = "to_move", "whether it is to move";
    }
}

words! {
    Operator {
        Add = "+", "plus";
        Subtract = "-", "less";
        Multiply = "*", "times";
        Divide = "/", "divided by";
        Min = "min", "but at most";
        Max = "max", "but at least";
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Set {
    Pieces(Pieces),
    Zone(Zone),
    /// The first and the last, from 1. A negative one counts back from the far end.
    Ranks([i8; 2], usize),
    /// The first and the last, from 0.
    Files([u8; 2], usize),
    /// Files and ranks from 0.
    Squares(Vec<(u8, u8)>, usize),
    /// Where the rules let such pieces go.
    Region(Pieces),
    Map(Map, Box<Set>),
    Near(Box<Set>, u8),
    Reach(Pieces, Box<Set>),
    Between(Box<[Set; 2]>),
    And(Box<[Set; 2]>),
    Or(Box<[Set; 2]>),
    Not(Box<Set>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Number {
    Constant(f32),
    Fact(Fact),
    Measure(Measure, Set),
    Distance([Set; 2]),
    Pocket(Pieces),
    PocketValue(Pieces),
    Operation(Operator, Box<[Number; 2]>),
}
