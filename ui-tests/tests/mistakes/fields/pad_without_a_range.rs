use batch_runtime::prelude::*;

#[delimited]
struct Client {
    #[field(pad = '0')]
    age: u8,
}

fn main() {}
