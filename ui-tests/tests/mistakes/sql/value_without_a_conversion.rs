use batch_runtime::prelude::*;

fn main() {
    let _statement = sql!(
        "delete from employee where id in (:ids)",
        ids = vec![1_u8, 2]
    );
}
