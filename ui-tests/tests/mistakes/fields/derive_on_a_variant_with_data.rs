use batch_runtime::prelude::*;

#[derive(Field)]
enum Account {
    Silver,
    Gold(u8),
}

#[delimited]
struct Client {
    account: Account,
}

fn main() {}
