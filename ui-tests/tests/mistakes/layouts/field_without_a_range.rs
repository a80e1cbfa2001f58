use batch_runtime::prelude::*;

#[fixed_length(name = 0..10)]
struct Client {
    name: String,
    age: u8,
}

fn main() {}
