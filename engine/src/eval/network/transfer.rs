//! A first network for any rules, made of that of the nearest built-in variant.

use assay_rules::Variant;
use assay_rules::board::{Classic, Geometry, Kind, Large, PieceType};

use super::{Network, THREAT_INPUTS, inputs_of};
use crate::builtin;
use crate::eval::like_square_of_chess;

/// What a piece's rows are multiplied by, so that a weak one does not start as the orthodox piece that it is like.
fn strength(piece: &PieceType) -> f32 {
    let orthodox = Variant::standard().pieces().find(|other| other.kind == Kind::of(piece.like));
    match orthodox.filter(|other| other.value > 0 && piece.kind != Kind::KING) {
        Some(other) => (piece.value as f32 / other.value as f32).min(1.5),
        None => 1.0,
    }
}

impl Network {
    /// The network that the engine plays a variant with, if it has one.
    pub fn built_in(variant: &'static Variant) -> Option<Network> {
        builtin::network(variant)
            .map(|network| Network { variant: variant.uci_name().into(), ..Network::clone(&network.value) })
    }

    /// The parameters of a network that scores as this one does, and has the inputs of threats.
    pub fn parameters_with_threats(&self) -> Vec<f32> {
        let mut parameters = self.to_parameters();
        if !self.layout.has_threats {
            let end = self.inputs * self.hidden();
            parameters.splice(end..end, vec![0.0; THREAT_INPUTS * self.hidden()]);
        }

        parameters
    }

    /// A network to begin training from. A fairy piece on a square starts as the orthodox one that it is like, on the like
    /// square of chess. Threats start as they are there, and what else it sees at nothing.
    pub fn borrowed(variant: &'static Variant) -> Option<Network> {
        let lender =
            builtin::network(variant.nearest_built_in()).or_else(|| builtin::network(Variant::standard()))?.value;
        let lent = lender.to_parameters();
        if !variant.is_fairy() {
            return Some(Network::quantise(variant, &lent));
        }

        let hidden = lender.hidden();
        let shape = variant.shape();
        let mut parameters = vec![0.0; inputs_of(variant) * hidden];
        for (piece, side) in variant.pieces().flat_map(|piece| [(piece, 0), (piece, 1)]) {
            let like = if piece.kind == Kind::KING { Kind::KING } else { Kind::of(piece.like) };
            let strength = strength(piece);
            for (file, rank) in shape.coordinates() {
                let square = usize::from(rank * Large::WIDTH + file);
                let row = (side * variant.kind_places() + piece.kind.index()) * Large::SQUARES + square;
                let lent_row = (side * 6 + like.index()) * Classic::SQUARES + like_square_of_chess(shape, file, rank);
                for (value, lent) in parameters[row * hidden..][..hidden].iter_mut().zip(&lent[lent_row * hidden..]) {
                    *value = (strength * lent).clamp(-Network::MAX_WEIGHT, Network::MAX_WEIGHT);
                }
            }
        }

        parameters.extend(&lent[lender.layout.board_inputs() * hidden..]);
        Some(Network::quantise(variant, &parameters))
    }
}

#[test]
fn orthodox_pieces_under_fairy_rules_are_scored_as_in_chess() {
    use assay_common::Rng;
    use assay_rules::{Game, Position};

    let fairy = Variant::find("[gated:chess]; archbishop = a").unwrap();
    assert!(fairy.is_fairy());
    let networks = [Network::borrowed(fairy).unwrap(), Network::built_in(Variant::standard()).unwrap()];
    for seed in 0..50 {
        let fen = Game::random_opening(Variant::standard(), 40, &mut Rng::new(seed)).position().fen();
        let pieces_and_turn = fen.split(' ').take(2).collect::<Vec<_>>().join(" ") + " - - 0 1";
        let [borrowed, own] =
            [fairy, Variant::standard()].map(|rules| Position::from_fen(rules, &pieces_and_turn).unwrap());
        assert_eq!(networks[0].evaluate_plainly(&borrowed), networks[1].evaluate_plainly(&own), "{fen}");
    }
}
