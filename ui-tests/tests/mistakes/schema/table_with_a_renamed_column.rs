use batch_runtime::prelude::*;

#[table]
struct Employee {
    #[key]
    id: i32,
    full_name: String,
}

fn main() {}
