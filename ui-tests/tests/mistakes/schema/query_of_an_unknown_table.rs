use batch_runtime::prelude::*;

#[row]
struct Employee {
    id: i32,
}

fn run(db: &Database) -> Result<Vec<Employee>> {
    db.fetch(sql!(Employee, "select id from employees"))
}

fn main() {}
