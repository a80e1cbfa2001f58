//! Generated code depends on no name that the user's module could give another meaning.

#![no_implicit_prelude]
#![allow(dead_code)]

use ::batch_runtime::prelude::{Field, classify, delimited, group, job, row, sql, step};

struct Result;
struct Option;
struct Vec;
struct String;
struct Some;
struct None;
struct Ok;
struct Err;
struct Default;
struct Record;
struct Source;
struct Error;
mod core {}
mod std {}

const fn line() -> u8 {
    1
}

#[derive(Field)]
enum Kind {
    Text,
}

#[delimited]
#[row]
struct Head {
    #[key]
    #[field(default = line())]
    #[validate(range = 1..)]
    row: u8,
    #[validate(pattern = "Text")]
    layout: ::std::option::Option<Kind>,
}

#[group]
struct Whole {
    line: Head,
    cursor: ::std::vec::Vec<Head>,
}

#[classify]
enum Choice {
    Item(Whole),
    Found(u8),
}

#[step(chunk = 1)]
fn source(item: Whole, source: u8, sink: u8, job: u8) -> Choice {
    if source + sink > job {
        Choice::Item(item)
    } else {
        Choice::Found(job)
    }
}

#[step]
fn policy(policy: u8) -> u8 {
    policy
}

#[job]
fn params(_: &::batch_runtime::job::Job, params: u8) {
    let _query = sql!(Head, "select :params as row, 'Text' as layout", params);
}
