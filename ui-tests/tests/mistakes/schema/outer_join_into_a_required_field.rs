use batch_runtime::prelude::*;

#[row]
struct Presence {
    name: String,
    punched_at: DateTime,
}

fn main() {
    let _query = sql!(
        Presence,
        "select name, punched_at from employee left join punch on id = employee_id"
    );
}
