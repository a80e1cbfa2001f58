use batch_runtime::prelude::*;

#[fixed_length(nmae = 0..10)]
struct Client {
    name: String,
}

fn main() {}
