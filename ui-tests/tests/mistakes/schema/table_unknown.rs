use batch_runtime::prelude::*;

#[table]
struct Employe {
    name: String,
}

fn main() {}
