use batch_runtime::prelude::*;

#[classify]
enum Parity {
    Even(u32),
    Odd(u32),
}

fn main() {
    let _routes = ParityRoutes {
        even: discard(),
        odd: discard(),
        zero: discard(),
    };
}
