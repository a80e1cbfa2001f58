use batch_runtime::prelude::*;

#[delimited]
struct Client {
    #[field(format = "%d/%M/%Y")]
    born: Date,
}

fn main() {}
