//! The files that people write, read with the position of every value, so that an error can point at it.

mod ansible;
mod deserializer;
mod fields;
pub mod limits;
pub mod names;
mod node;
pub mod schema;
pub mod secrets;
mod source;
mod spelling;
pub mod target;
pub mod template;
#[cfg(test)]
mod tests;
pub mod values;
pub mod yaml;
pub mod yaml_hints;

pub use deserializer::{from_node, with_node};
pub use fields::Fields;
pub use node::{Entry, Node, Value, number_or_text, truth_of};
pub use source::{Place, Source};
pub use spelling::{nearest, suggest};
