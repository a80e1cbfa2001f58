use batch_runtime::prelude::*;

#[row]
struct Employee {
    name: String,
}

fn main() {
    let _query = sql!(
        Employee,
        "select a.name, b.name from employee a, employee b"
    );
}
