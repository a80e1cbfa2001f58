use batch_runtime::prelude::*;

#[delimited]
struct Client {
    #[field(format = "dd/MM/yyyy HH:mm")]
    seen: DateTime,
}

fn main() {}
