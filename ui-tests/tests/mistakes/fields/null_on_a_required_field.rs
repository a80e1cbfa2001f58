use batch_runtime::prelude::*;

#[delimited]
struct Client {
    #[field(null = "n/a")]
    age: u8,
}

fn main() {}
