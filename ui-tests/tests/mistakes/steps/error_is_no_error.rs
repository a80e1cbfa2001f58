use batch_runtime::prelude::*;

struct TooLarge;

#[step(chunk = 10)]
fn double(number: u32) -> Result<u32, TooLarge> {
    number.checked_mul(2).ok_or(TooLarge)
}

fn main() {}
