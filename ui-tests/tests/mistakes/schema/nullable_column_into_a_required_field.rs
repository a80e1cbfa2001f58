use batch_runtime::prelude::*;

#[row]
struct Employee {
    nickname: String,
}

fn main() {
    let _query = sql!(Employee, "select nickname from employee");
}
