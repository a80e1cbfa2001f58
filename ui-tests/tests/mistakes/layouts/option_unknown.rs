use batch_runtime::prelude::*;

#[delimited(seperator = ';')]
struct Client {
    #[field(width = 10)]
    name: String,
}

fn main() {}
