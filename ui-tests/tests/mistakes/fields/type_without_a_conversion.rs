use batch_runtime::prelude::*;

struct Address;

#[delimited]
#[row]
struct Client {
    #[validate(length = 1..)]
    address: Address,
}

fn main() {}
