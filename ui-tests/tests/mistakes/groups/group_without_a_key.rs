use batch_runtime::prelude::*;

#[row]
struct Employee {
    id: i32,
}

#[row]
struct Punch {
    punched_at: DateTime,
}

#[group]
struct Attendance {
    employee: Employee,
    punches: Vec<Punch>,
}

fn main() {}
