use batch_runtime::prelude::*;

#[row]
struct Employee {
    id: i32,
    name: String,
}

fn main() {
    let _statement = sql!(Employee, "update employee set name = :nmae where id = :id");
}
