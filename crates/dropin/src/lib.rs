//! Other programs' habits, kept at the edge: their command lines become assay's settings, and results are printed as
//! they print them.

pub mod ordo;
pub mod tournament;
