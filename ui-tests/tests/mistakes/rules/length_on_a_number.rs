use batch_runtime::prelude::*;

#[delimited]
struct Client {
    #[validate(length = 1..=3)]
    age: u8,
}

fn main() {}
