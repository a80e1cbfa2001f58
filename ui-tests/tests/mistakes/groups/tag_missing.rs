use batch_runtime::prelude::*;

#[delimited]
struct Line {
    text: String,
}

#[group]
struct Order {
    #[tag("1")]
    head: Line,
    lines: Vec<Line>,
}

fn main() {}
