use batch_runtime::prelude::*;

#[delimited]
struct Client {
    #[field(format = "%d/%m/%Y")]
    age: u8,
}

fn main() {}
