use batch_runtime::prelude::*;

#[step(chunk_size = 10, skip_limit = 3)]
fn double(number: u32) -> u32 {
    number * 2
}

fn main() {}
