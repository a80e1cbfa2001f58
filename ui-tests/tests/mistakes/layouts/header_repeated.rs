use batch_runtime::prelude::*;

#[delimited(header_row)]
struct Client {
    name: String,
    #[field(header = "Name")]
    nickname: String,
}

fn main() {}
