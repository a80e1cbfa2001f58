//! Files of mixed records, groups and trailers.

use batch_runtime::file::{Input, Output};
use batch_runtime::prelude::*;

use crate::support::*;

#[delimited]
#[fixed_length(order = 1..3)]
#[derive(Debug, Clone, PartialEq)]
pub struct Head {
    #[key]
    order: u8,
}

#[delimited]
#[fixed_length(product = 3..6, count = 6..8)]
#[derive(Debug, Clone, PartialEq)]
pub struct Line {
    #[key]
    product: String,
    count: Option<u8>,
}

#[delimited]
#[fixed_length(sum = 8..10)]
#[derive(Debug, Clone, PartialEq)]
pub struct Sum {
    sum: u8,
}

#[classify]
#[derive(Debug, Clone, PartialEq)]
enum Entry {
    #[tag("H")]
    Head(Head),
    #[tag("L")]
    Line(Line),
}

#[group]
#[derive(Debug, Clone, PartialEq)]
pub struct Order {
    #[tag("H")]
    head: Head,
    #[tag("L")]
    lines: Vec<Line>,
    #[tag("S")]
    sum: Option<Sum>,
}

#[group]
#[derive(Debug, Clone, PartialEq)]
struct Batch {
    #[tag("B")]
    head: Head,
    orders: Vec<Order>,
    #[tag("E")]
    end: Sum,
}

#[classify]
#[derive(Debug, Clone, PartialEq)]
pub enum Closed {
    Order(Order),
    #[tag("T", trailer)]
    Trailer(Sum),
}

#[group]
#[derive(Debug, Clone, PartialEq)]
pub struct Joined {
    head: Head,
    lines: Vec<Line>,
}

fn line(product: &str, count: Option<u8>) -> Line {
    Line {
        product: product.into(),
        count,
    }
}

fn order(order: u8, products: &[&str], sum: Option<u8>) -> Order {
    Order {
        head: Head { order },
        lines: products
            .iter()
            .map(|product| line(product, Some(1)))
            .collect(),
        sum: sum.map(|sum| Sum { sum }),
    }
}

fn entries() -> [Entry; 3] {
    [
        Entry::Head(Head { order: 1 }),
        Entry::Line(line("Oak", Some(2))),
        Entry::Line(line("Elm", None)),
    ]
}

#[test]
fn tags_choose_each_lines_layout_in_both_formats() {
    let (delimited, fixed) = ("H,1\nL,Oak,2\nL,Elm,\n", "H 1\nL  Oak 2\nL  Elm  \n");
    assert_eq!(
        read::<Entry, _>(delimited, Input::delimited).ok(),
        entries()
    );
    assert_eq!(read::<Entry, _>(fixed, Input::fixed_length).ok(), entries());
    assert_eq!(write(&entries(), Output::delimited).ok(), delimited);
    assert_eq!(write(&entries(), Output::fixed_length).ok(), fixed);
}

#[test]
fn a_spreadsheet_may_pad_short_records_to_the_longest() {
    for text in ["H;1;\nL;Oak;2\nL;Elm;\n", "H,1,\nL,Oak,2,\nL,Elm,,\n"] {
        assert_eq!(read::<Entry, _>(text, Input::delimited).ok(), entries());
    }
}

#[test]
fn an_unknown_tag_is_an_error() {
    let words: &[&str] = &[
        "in:2: ",
        "unknown tag \"X\"",
        "[\"H\", \"L\"]",
        ".skip_lines(",
    ];
    read::<Entry, _>("H,1\nX,2\n", Input::delimited).skips(&[words]);
    read::<Entry, _>("H 1\nX 2\n", Input::fixed_length).skips(&[words]);
}

#[test]
fn a_mixed_file_has_no_header_row() {
    read::<Entry, _>("H,1\n", |file| file.delimited().header_row()).fails(&[".skip_lines(1)"]);
}

#[test]
fn nested_groups_go_both_ways_in_both_formats() {
    let batch = |number, orders| Batch {
        head: Head { order: number },
        orders,
        end: Sum { sum: 9 },
    };
    let batches = [
        batch(1, vec![order(2, &["a", "b"], Some(2)), order(3, &[], None)]),
        batch(4, vec![]),
    ];
    let text = "B,1\nH,2\nL,a,1\nL,b,1\nS,2\nH,3\nE,9\nB,4\nE,9\n";
    assert_eq!(write(&batches, Output::delimited).ok(), text);
    assert_eq!(read::<Batch, _>(text, Input::delimited).ok(), batches);
    let fixed = write(&batches, Output::fixed_length).ok();
    assert_eq!(read::<Batch, _>(fixed, Input::fixed_length).ok(), batches);
}

#[test]
fn a_bad_head_or_detail_rejects_its_whole_group() {
    let text = "L,a,1\nH,1\nL,a,1\nH,x\nL,b,1\nH,2\nL,c,x\nL,d,1\nH,3,3\nL,e,1\nH,4\nS,1\nL,f,1\nH,5\n?,6\nL,g,1\nH,7\n";
    let kept = read::<Order, _>(text, Input::delimited).skips(&[
        &["in:1: ", "no head", "`Head`"],
        &["in:4: field `order`"],
        &["in:7: field `count`"],
        &["in:9: ", "expected 2 fields"],
        &["in:13: ", "out of order"],
        &["in:15: ", "unknown tag"],
    ]);
    assert_eq!(kept, [order(1, &["a"], None), order(7, &[], None)]);
}

#[test]
fn a_group_needs_its_required_parts() {
    read::<Batch, _>("B,1\nH,2\n", Input::delimited).skips(&[&["in:2: ", "without its `Sum`"]]);
}

#[test]
fn a_group_does_not_reach_into_the_next_file() {
    let sandbox = sandbox_with(&[("in1", b"H,1\nL,a,1\n"), ("in2", b"L,b,1\n")]);
    let read = collect::<Order, _>(&sandbox, 5, || from_files(sandbox.path("in*")).delimited());
    assert_eq!(
        read.skips(&[&["in2:1: ", "no head"]]),
        [order(1, &["a"], None)]
    );
}

#[test]
fn a_trailer_ends_the_file() {
    let closed = |text: &str| read::<Closed, _>(text, Input::delimited);
    let first = Closed::Order(order(1, &["a"], None));
    assert_eq!(
        closed("H,1\nL,a,1\nT,1\n\n").ok(),
        [first, Closed::Trailer(Sum { sum: 1 })]
    );
    closed("T,0\nH,1\n").fails(&["in:2: ", "follows the file's trailer"]);
    closed("H,1\nT,1,1\n").fails(&["in:2: ", "expected 2 fields"]);
    closed("H,1\nT,x\n").fails(&["in:2: field `sum`"]);
    closed("").fails(&["in: ", "without its trailer"]);
}

#[test]
fn the_last_group_of_a_file_without_its_trailer_is_not_committed() {
    let committed = read::<Closed, _>("H,1\nH,2\nL,a,1\n", Input::delimited)
        .fails(&["without its trailer, a `Sum`"]);
    assert_eq!(committed, [Closed::Order(order(1, &[], None))]);
}

#[test]
fn consecutive_rows_with_one_key_are_a_group() {
    let joined = |order, lines| Joined {
        head: Head { order },
        lines,
    };
    let groups = [
        joined(1, vec![line("a", Some(1)), line("a", None)]),
        joined(2, vec![]),
        joined(1, vec![line("b", None)]),
    ];
    assert_eq!(
        read::<Joined, _>("1,a,1\n 1 ,a,\n2,,\n1,b,\n", Input::delimited).ok(),
        groups
    );
    let named = "count,order,product\n1,1,a\n,1,a\n,2,\n,1,b\n";
    assert_eq!(
        read::<Joined, _>(named, |file| file.delimited().header_row()).ok(),
        groups
    );
    assert_eq!(
        read::<Joined, _>("  1a   1\n  1a\n  2\n  1b\n", Input::fixed_length).ok(),
        groups
    );
    write(&groups, Output::delimited).fails(&["`Joined` needs a `#[tag]`"]);
}

#[test]
fn keyed_groups_nest() {
    #[group]
    #[derive(Debug, Clone)]
    struct Product {
        line: Line,
        sums: Vec<Sum>,
    }
    #[group]
    #[derive(Debug, Clone)]
    struct Deep {
        head: Head,
        products: Vec<Product>,
    }
    let deep: Vec<Deep> = read("1,a,,5\n1,a,,6\n1,b,,\n2,b,,7\n", Input::delimited).ok();
    let printed = [
        "Head(order=1) Line(product=\"a\", count=null) Sum(sum=5) Sum(sum=6) Line(product=\"b\", count=null)\n",
        "Head(order=2) Line(product=\"b\", count=null) Sum(sum=7)\n",
    ];
    assert_eq!(write(&deep, Output::labelled).ok(), printed.concat());
}

#[test]
fn a_joined_row_without_a_readable_key_cannot_be_skipped() {
    read::<Joined, _>("1,a,1\n1,b\n", Input::delimited).fails(&["in:2: ", "which group to skip"]);
    read::<Joined, _>("1,a,1\n1,b,x\n", Input::delimited).skips(&[&["in:2: field `count`"]]);
}

#[test]
fn each_class_takes_its_route() {
    let sandbox = sandbox_with(&[]);
    let routes = |heads: Output<_>| EntryRoutes {
        head: heads.delimited(),
        line: to_file(sandbox.path("lines")).delimited(),
    };
    writing(&sandbox, &entries(), "heads", routes)
        .run()
        .completed()
        .unwrap();
    assert_eq!(files(&sandbox), ["heads: 1\n", "lines: Oak,2\nElm,\n"]);
}
