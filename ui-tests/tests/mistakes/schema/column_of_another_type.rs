use batch_runtime::prelude::*;

#[row]
struct Employee {
    hired: u32,
}

fn main() {
    let _query = sql!(Employee, "select hired from employee");
}
