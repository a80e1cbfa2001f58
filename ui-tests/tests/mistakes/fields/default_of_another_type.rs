use batch_runtime::prelude::*;

#[delimited]
struct Client {
    #[field(default = true)]
    age: u8,
}

fn main() {}
