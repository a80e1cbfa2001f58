use batch_runtime::prelude::*;

#[step(chunk = 10, threads = 4)]
fn add(number: u64, #[state] total: &mut u64) {
    *total += number;
}

fn main() {}
