//! The language of features. A definition is parsed once, compiled for a variant, and run on its positions.

mod definitions;
mod parser;
mod program;
mod run;
mod sentence;
mod syntax;

pub use definitions::{Definition, Definitions};
pub use program::Program;
pub use syntax::ExpressionError;
