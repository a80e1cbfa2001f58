use batch_runtime::prelude::*;

#[row]
struct Employee {
    id: i32,
    name: String,
}

fn main() {
    let _query = sql!(Employee, "select id from employee");
}
