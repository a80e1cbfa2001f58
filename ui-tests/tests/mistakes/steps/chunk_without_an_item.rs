use batch_runtime::prelude::*;

#[step(chunk = 10)]
fn clean_up() {}

fn main() {}
