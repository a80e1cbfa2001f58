//! Sources and sinks made of plain Rust values, and of other sources.

mod chain;
mod iterator;
mod sinks;

pub use chain::{Chain, Chained};
pub use iterator::{Iter, iter};
pub use sinks::{Discard, ForEachChunk, discard, for_each_chunk};
