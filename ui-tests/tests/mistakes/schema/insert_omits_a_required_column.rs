use batch_runtime::prelude::*;

fn main() {
    let _statement = sql!("insert into employee (id) values (7)");
}
