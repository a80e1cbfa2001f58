use batch_runtime::prelude::*;

#[delimited]
struct Client<'a> {
    #[field(decimal_comma)]
    salary: &'a str,
}

fn main() {}
