use batch_runtime::prelude::*;

#[row]
struct Employee {
    name: String,
}

fn main() {
    let _query = sql!(
        Employee,
        "select name from employee where hried > '2021-01-01'"
    );
}
