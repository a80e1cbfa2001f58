use batch_runtime::prelude::*;

fn main() {
    let _statement = sql!("delete from employee", id = 7);
}
