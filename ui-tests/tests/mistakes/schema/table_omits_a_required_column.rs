use batch_runtime::prelude::*;

#[table]
struct Punch {
    employee_id: i32,
    note: String,
}

fn main() {}
