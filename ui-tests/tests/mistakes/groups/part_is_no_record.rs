use batch_runtime::prelude::*;

#[row]
struct Employee {
    #[key]
    id: i32,
}

struct Punch;

#[group]
struct Attendance {
    employee: Employee,
    punches: Vec<Punch>,
}

fn main() {}
