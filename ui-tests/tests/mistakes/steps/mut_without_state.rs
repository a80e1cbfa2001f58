use batch_runtime::prelude::*;

#[step(chunk = 10)]
fn add(number: u64, total: &mut u64) {
    *total += number;
}

fn main() {}
