use batch_runtime::prelude::*;

fn main() {
    let _statement =
        sql!("insert into employee (name) values ('Ana') on conflict (name) do nothing");
}
