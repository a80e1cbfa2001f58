use batch_runtime::prelude::*;

#[delimited]
struct Line {
    text: String,
}

#[classify]
enum Entry {
    #[tag("0")]
    Header(Line),
    #[tag("0")]
    Detail(Line),
}

fn main() {}
