use batch_runtime::prelude::*;

#[classify]
enum Parity {
    Even(u32),
    Odd,
}

fn main() {}
