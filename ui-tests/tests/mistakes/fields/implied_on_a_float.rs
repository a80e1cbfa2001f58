use batch_runtime::prelude::*;

#[delimited]
struct Client {
    #[field(implied = 2)]
    salary: f64,
}

fn main() {}
