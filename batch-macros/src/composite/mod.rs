//! `#[group]` and `#[classify]`: types made of other records.

pub(crate) mod classify;
pub(crate) mod group;
mod parts;
mod routes;
