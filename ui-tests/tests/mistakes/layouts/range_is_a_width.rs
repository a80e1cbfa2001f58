use batch_runtime::prelude::*;

#[fixed_length(name = 10)]
struct Client {
    name: String,
}

fn main() {}
