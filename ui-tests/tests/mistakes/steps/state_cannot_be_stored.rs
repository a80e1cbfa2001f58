use batch_runtime::prelude::*;

#[derive(Default, Clone)]
struct Total(u64);

#[step(chunk = 10)]
fn add(number: u64, #[state] total: &mut Total) {
    total.0 += number;
}

fn main() {}
