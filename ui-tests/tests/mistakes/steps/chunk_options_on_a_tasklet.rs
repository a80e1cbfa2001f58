use batch_runtime::prelude::*;

#[step(skip_limit = 3, threads = 2)]
fn clean_up() {}

fn main() {}
