use batch_runtime::prelude::*;

#[fixed_length(name = 0..10, age = 10..13, length = 12)]
struct Client {
    name: String,
    age: u8,
}

fn main() {}
