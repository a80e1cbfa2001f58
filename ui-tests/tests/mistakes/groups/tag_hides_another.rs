use batch_runtime::prelude::*;

#[fixed_length(name = 2..12)]
struct Client {
    name: String,
}

#[fixed_length(amount = 2..12)]
struct Payment {
    amount: Decimal,
}

#[classify]
enum Entry {
    #[tag("1")]
    Client(Client),
    #[tag("10")]
    Payment(Payment),
}

fn main() {}
