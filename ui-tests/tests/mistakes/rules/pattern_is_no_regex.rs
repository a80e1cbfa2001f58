use batch_runtime::prelude::*;

#[delimited]
struct Client {
    #[validate(pattern = r"\d{5}-(\d{3}")]
    postcode: String,
}

fn main() {}
