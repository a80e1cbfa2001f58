use std::borrow::Cow;
use std::fmt::Display;

use batch_runtime::prelude::*;

use crate::support::convert;

#[derive(Field)]
struct Code<'a>(&'a str);

#[derive(Field)]
struct Wrapped<T> {
    inner: T,
}

#[delimited]
struct Pair<'a, 'b: 'a, T: Copy, const WIDTH: usize>
where
    T: PartialOrd,
{
    #[key]
    code: Code<'a>,
    note: Cow<'b, str>,
    other: &'b str,
    #[validate(range = 1..)]
    #[field(decimal_comma)]
    value: Option<Wrapped<T>>,
}

#[delimited]
struct Labelled<T> {
    label: &'static str,
    value: T,
}

#[delimited]
struct Detail<'a> {
    text: &'a str,
}

#[group]
struct Joined<'a, H> {
    head: H,
    details: Vec<Detail<'a>>,
}

#[classify]
enum Either<'a, 'b, T> {
    Left(Detail<'a>),
    Right(Detail<'b>),
    Other(T),
}

#[step(chunk = 10)]
fn label<T: Copy + PartialOrd>(pair: Pair<'_, '_, T, 2>) -> Option<Labelled<T>> {
    pair.value.map(|value| Labelled {
        label: "value",
        value: value.inner,
    })
}

#[step(chunk = 10)]
fn spread<'a>(
    joined: Joined<'a, Pair<'a, 'a, u8, 0>>,
    last: &'a str,
) -> [Either<'a, 'a, Labelled<usize>>; 3] {
    let count = Labelled {
        label: "details",
        value: joined.details.len(),
    };
    [
        Either::Left(Detail {
            text: joined.head.other,
        }),
        Either::Other(count),
        Either::Right(Detail { text: last }),
    ]
}

#[step(chunk = 10)]
fn prefix<P: Display>(detail: Detail, first: &P, second: &impl Display) -> Labelled<String> {
    Labelled {
        label: "text",
        value: format!("{first}{second}{}", detail.text),
    }
}

#[test]
fn a_generic_step_reads_a_generic_record() {
    let written = convert("a,b,c,7\na,b,c,\n", |job, from, to| {
        label::run::<u8, _, _>(job, from_file(from).delimited(), to_file(to).delimited())
    });
    assert_eq!(written, "value,7\n");
}

#[test]
fn results_borrow_from_the_item_and_from_an_argument() {
    let last = String::from("end");
    let written = convert("a,b,c,7,x\na,b,c,7,y\n", |job, from, to| {
        let routes = EitherRoutes {
            left: discard(),
            right: discard(),
            other: to_file(to).delimited(),
        };
        spread::run(job, from_file(from).delimited(), routes, &last)
    });
    assert_eq!(written, "details,2\n");
}

#[test]
fn arguments_may_be_generic() {
    let written = convert("x\n", |job, from, to| {
        prefix::run(
            job,
            from_file(from).delimited(),
            to_file(to).delimited(),
            &1,
            &'-',
        )
    });
    assert_eq!(written, "text,1-x\n");
}
