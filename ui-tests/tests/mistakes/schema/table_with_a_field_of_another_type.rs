use batch_runtime::prelude::*;

#[table]
struct Employee {
    name: String,
    hired: bool,
}

fn main() {}
