use batch_runtime::prelude::*;

#[delimited]
struct Client(String);

fn main() {}
