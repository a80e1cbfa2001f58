use batch_runtime::prelude::*;

fn is_adult(age: &u32) -> bool {
    *age >= 18
}

#[delimited]
struct Client {
    #[validate(custom = is_adult)]
    age: u8,
}

fn main() {}
