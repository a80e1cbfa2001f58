use batch_runtime::prelude::*;

mod money {
    pub fn format(cents: &i64) -> i64 {
        *cents
    }
}

#[delimited]
struct Client {
    #[field(with = money)]
    salary: i64,
}

fn main() {}
