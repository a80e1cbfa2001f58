use batch_runtime::prelude::*;

const CHUNK: usize = 0;

#[step(chunk = CHUNK)]
fn double(number: u32) -> u32 {
    number * 2
}

fn main() {}
