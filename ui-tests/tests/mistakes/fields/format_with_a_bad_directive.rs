use batch_runtime::prelude::*;

#[delimited]
struct Client {
    #[field(format = "%d/%m/%J")]
    born: Date,
}

fn main() {}
