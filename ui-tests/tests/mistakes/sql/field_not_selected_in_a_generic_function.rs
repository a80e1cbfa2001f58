use batch_runtime::prelude::*;

#[row]
struct Employee<'a> {
    id: i32,
    names: &'a str,
}

fn never_called<T>() {
    let _query = sql!(Employee, "select id, name from employee");
}

fn main() {}
