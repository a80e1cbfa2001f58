use batch_runtime::prelude::*;

#[delimited]
struct Header {
    date: Date,
}

#[delimited]
struct Line {
    text: String,
}

#[group]
struct Order {
    #[tag("1")]
    head: Line,
    #[tag("0")]
    lines: Vec<Line>,
}

#[classify]
enum Entry {
    #[tag("0")]
    Header(Header),
    Order(Order),
}

fn main() {}
