use batch_runtime::prelude::*;

#[fixed_length(name = 0..10, grade = 10..10)]
struct Client {
    name: String,
    grade: char,
}

fn main() {}
