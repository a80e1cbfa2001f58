use batch_runtime::prelude::*;

#[delimited]
struct Client {
    #[validate(range = 1..=100)]
    name: String,
}

fn main() {}
