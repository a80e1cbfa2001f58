use batch_runtime::prelude::*;

#[row]
struct Client {
    name: String,
    #[field(column = "name")]
    nickname: String,
}

fn main() {}
