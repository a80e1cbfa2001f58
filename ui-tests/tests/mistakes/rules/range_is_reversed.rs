use batch_runtime::prelude::*;

#[delimited]
struct Client {
    #[validate(range = 200..=18)]
    age: u8,
}

fn main() {}
