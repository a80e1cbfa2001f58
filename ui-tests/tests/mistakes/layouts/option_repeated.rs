use batch_runtime::prelude::*;

#[delimited(separator = ';', separator = ',')]
struct Client {
    name: String,
}

fn main() {}
