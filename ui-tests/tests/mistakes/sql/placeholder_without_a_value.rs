use batch_runtime::prelude::*;

fn main() {
    let _statement = sql!("delete from employee where id = :id");
}
