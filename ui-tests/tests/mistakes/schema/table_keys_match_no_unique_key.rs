use batch_runtime::prelude::*;

#[table]
struct Punch {
    #[key]
    employee_id: i32,
    punched_at: DateTime,
}

fn main() {}
