//! `#[validate]`, on fields and on their struct.

mod expand;
mod parse;

pub(crate) use expand::{expand, whole_record};
