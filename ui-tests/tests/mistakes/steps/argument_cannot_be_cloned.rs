use batch_runtime::prelude::*;

struct Rates(u32);

#[step(chunk = 10)]
fn convert(amount: u32, rates: Rates) -> u32 {
    amount * rates.0
}

fn main() {}
