use batch_runtime::prelude::*;

use std::cell::Cell;

#[step(chunk = 10, threads = auto)]
fn convert(amount: u32, rate: &Cell<u32>) -> u32 {
    amount * rate.get()
}

fn main() {}
