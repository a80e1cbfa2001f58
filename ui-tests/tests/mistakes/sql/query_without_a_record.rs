use batch_runtime::prelude::*;

fn main() {
    let _query = sql!("select id from employee");
}
