use batch_runtime::prelude::*;

#[step(chunk = 10, threads = 4)]
fn store(_number: u64, #[tx] _tx: &mut Tx) {}

fn main() {}
