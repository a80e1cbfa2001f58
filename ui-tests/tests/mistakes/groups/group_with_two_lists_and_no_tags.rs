use batch_runtime::prelude::*;

#[row]
struct Employee {
    #[key]
    id: i32,
}

#[row]
struct Punch {
    punched_at: DateTime,
}

#[group]
struct Attendance {
    employee: Employee,
    entries: Vec<Punch>,
    exits: Vec<Punch>,
}

fn main() {}
