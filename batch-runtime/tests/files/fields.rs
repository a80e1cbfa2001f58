//! The field options and types that are neither numbers nor dates.

use std::collections::BTreeMap;

use batch_runtime::file::Input;
use batch_runtime::prelude::*;
use batch_runtime::testing::Collected;

use crate::support::*;

#[delimited]
#[derive(Debug, Clone, PartialEq)]
struct Loose {
    #[field(trim = false)]
    spaced: String,
    #[field(default = 7, null = "?")]
    count: u8,
    #[field(null = ["n/a", "-"])]
    note: Option<String>,
    #[field(skip)]
    unread: u8,
}

fn loose(spaced: &str, count: u8, note: Option<&str>) -> Loose {
    Loose {
        spaced: spaced.into(),
        count,
        note: note.map(Into::into),
        unread: 0,
    }
}

#[test]
fn trimming_defaults_and_null_markers() {
    let text = " a ,, n/a \nb,?,-\n,1,\"n/a\"\n";
    let records = [
        loose(" a ", 7, None),
        loose("b", 7, None),
        loose("", 1, Some("n/a")),
    ];
    assert_eq!(read::<Loose, _>(text, Input::delimited).ok(), records);
    assert_eq!(
        write(&records, |file| file.delimited()).ok(),
        "\" a \",7,n/a\nb,7,n/a\n,1,\"n/a\"\n"
    );
}

#[test]
fn a_null_marker_holds_where_every_field_is_quoted() {
    let records = [loose("a", 1, None)];
    let text = write(&records, |file| file.delimited().quote_all()).ok();
    assert_eq!(text, "\"a\",\"1\",\"n/a\"\n");
    assert_eq!(
        read::<Loose, _>(text, |file| file.delimited().strict()).ok(),
        records
    );
}

#[derive(Field, Debug, Clone, PartialEq)]
#[field(rename_all = "UPPERCASE")]
enum Metal {
    Silver,
    #[field(rename = "AU")]
    Gold,
}

#[derive(Field, Debug, Clone, PartialEq)]
struct Serial(u16);

mod hexadecimal {
    pub fn parse(text: &str) -> Result<u32, std::num::ParseIntError> {
        u32::from_str_radix(text, 16)
    }

    pub fn format(number: &u32) -> String {
        format!("{number:x}")
    }
}

#[delimited]
#[derive(Debug, Clone, PartialEq)]
struct Medal {
    metal: Metal,
    serial: Serial,
    #[field(with = hexadecimal)]
    colour: Option<u32>,
    worn: bool,
    grade: char,
    marks: Json<BTreeMap<String, u8>>,
}

#[test]
fn other_types_and_converters_go_both_ways() {
    let text = "au,007,FF,Yes,é,{\"a\": 1}\nSilver,8,,0,B,{}\n";
    let medals: Vec<Medal> = read(text, Input::delimited).ok();
    assert_eq!(
        (&medals[0].metal, medals[0].colour),
        (&Metal::Gold, Some(255))
    );
    let written = "AU,7,ff,true,é,\"{\"\"a\"\":1}\"\nSILVER,8,,false,B,{}\n";
    assert_eq!(write(&medals, |file| file.delimited()).ok(), written);
}

#[test]
fn their_errors_name_field_and_value() {
    let text = "tin,1,,y,A,{}\nAU,1,xy,y,A,{}\nAU,1,,maybe,A,{}\nAU,1,,y,AB,{}\nAU,1,,y,A,[\n";
    read::<Medal, _>(text, Input::delimited).skips(&[
        &["in:1: field `metal`: \"tin\"", "SILVER", "AU"],
        &["in:2: field `colour`: \"xy\"", "invalid digit"],
        &["in:3: field `worn`: \"maybe\"", "true, false"],
        &["in:4: field `grade`: \"AB\"", "one character"],
        &["in:5: field `marks`: \"[\"", "JSON"],
    ]);
}

#[delimited]
struct Borrowed<'a> {
    bare: &'a str,
    quoted: &'a str,
}

#[step(chunk = 10)]
fn distance(record: Borrowed<'_>) -> usize {
    record.quoted.as_ptr().addr() - record.bare.as_ptr().addr()
}

#[test]
fn borrowed_text_points_into_the_line_that_was_read() {
    let (sandbox, distances) = (
        sandbox_with(&[("in", b"ab,\"c,d\"\nabc  ,  \"d\"\n")]),
        Collected::default(),
    );
    let launch = sandbox.steps(|job| {
        distance::run(
            job,
            from_file(sandbox.path("in")).delimited(),
            distances.sink(),
        )
    });
    launch.run().completed().unwrap();
    assert_eq!(distances.items(), [4, 9]);
}
