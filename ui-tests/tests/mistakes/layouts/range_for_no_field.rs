use batch_runtime::prelude::*;

#[fixed_length(name = 0..10, salary = 10..20)]
struct Client {
    name: String,
}

fn main() {}
