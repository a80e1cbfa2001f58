//! What the macros add is documented, and gives no warning when it isn't used.

use batch_runtime::prelude::*;

/// A record.
#[delimited]
pub struct Client {
    /// A field.
    pub name: String,
}

/// A classification of values that are no records.
#[classify]
pub enum Parity {
    /// A variant.
    Even(u32),
    /// Another.
    Odd(&'static str),
}

/// A step.
#[step(chunk = 1)]
#[must_use]
pub fn parity(client: Client) -> Parity {
    if client.name.len().is_multiple_of(2) {
        Parity::Even(2)
    } else {
        Parity::Odd("odd")
    }
}

#[step]
fn never_run() {}

/// A job.
#[job]
pub fn idle(_job: &Job) {}
