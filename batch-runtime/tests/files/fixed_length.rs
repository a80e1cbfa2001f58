//! Fixed-length records, in and out.

use batch_runtime::file::{Input, Output};
use batch_runtime::prelude::*;

use crate::support::*;

fn fixed<T: Item>(text: impl AsRef<[u8]>) -> Ran<Vec<T>>
where
    Input<batch_runtime::format::FixedLength>: for<'a> batch_runtime::engine::Decode<'a, T>,
{
    read(text, Input::fixed_length)
}

#[test]
fn ranges_count_characters() {
    let (text, records) = (
        "  1João 😀  1.50\n  2Elm         \n",
        [part(1, "João 😀", "1.50"), part(2, "Elm", "")],
    );
    assert_eq!(fixed::<Part>(text).ok(), records);
    assert_eq!(write(&records, Output::fixed_length).ok(), text);
}

#[test]
fn untidy_files_give_the_records_of_the_clean_one() {
    let text = "\u{FEFF}001Oak   1.50  \r\n\r\n      \r2   Elm      20     ";
    assert_eq!(fixed::<Part>(text).ok(), oak_and_elm());
}

#[test]
fn a_line_may_lack_only_blanks_and_left_aligned_text() {
    let kept = fixed::<Part>("  1Oa\n  2\n  3Oak     1.5\n 4\n  5Oak     1.50x\n").skips(&[
        &[
            "in:3: field `price`",
            "1.5\" may be incomplete",
            "ends at 14",
        ],
        &["in:4: field `id`", "may be incomplete"],
        &["in:5: ", "16 characters", "has 15", "1.50x", "length = "],
    ]);
    assert_eq!(kept, [part(1, "Oa", ""), part(2, "", "")]);
}

#[test]
fn strict_reading_wants_the_exact_length() {
    let text = "# stock\n  1Oak     1.50\n  2Elm\n  3Ash     1.50 \n";
    let kept = read::<Part, _>(text, |file| file.fixed_length().strict().comments("#"));
    assert_eq!(
        kept.skips(&[&["in:3: ", "has 6 characters"], &["in:4: ", "has 16"]]),
        [part(1, "Oak", "1.50")]
    );
}

#[fixed_length(name = 0..4, code = 4..6, bytes)]
#[derive(Debug, Clone, PartialEq)]
struct InBytes {
    name: String,
    code: String,
}

#[test]
fn ranges_can_count_bytes() {
    let records = [InBytes {
        name: "Jão".into(),
        code: "x".into(),
    }];
    assert_eq!(write(&records, Output::fixed_length).ok(), "Jãox \n");
    let kept =
        fixed::<InBytes>("Jãox \nJoaão\n").skips(&[&["in:2: field `name`", "splits a character"]]);
    assert_eq!(kept, records);

    let single = write_bytes(&records, |file| {
        file.fixed_length().encoding("windows-1252")
    })
    .ok();
    assert_eq!(single, b"J\xE3o x \n");
    assert_eq!(
        read::<InBytes, _>(single, |file| file.fixed_length().encoding("windows-1252")).ok(),
        records
    );
    write(&records, |file| file.fixed_length().encoding("utf-16le"))
        .fails(&["`InBytes` has ranges in bytes"]);
}

#[fixed_length(label = 20..24, city = 0..4, cents = 5..11, count = 11..14, stock = 14..17, raw = 17..20, length = 26)]
#[derive(Debug, Clone, PartialEq)]
struct Padded {
    #[field(align = right, pad = '*')]
    label: String,
    city: String,
    #[field(pad = '0', implied = 2)]
    cents: Decimal,
    #[field(align = left)]
    count: u8,
    #[field(pad = '0', null = "-")]
    stock: Option<u8>,
    #[field(trim = false)]
    raw: String,
}

#[test]
fn alignment_padding_gaps_and_ranges_in_any_order() {
    let padded = |label: &str, cents, stock| Padded {
        label: label.into(),
        city: "Sé".into(),
        cents: Decimal::new(cents, 2),
        count: 7,
        stock,
        raw: " é ".into(),
    };
    let records = [padded("ñu", -150, Some(0)), padded("", 0, None)];
    let text = "Sé   -001507  000 é **ñu  \nSé   0000007    - é ****  \n";
    assert_eq!(write(&records, Output::fixed_length).ok(), text);
    assert_eq!(fixed::<Padded>(text).ok(), records);
}

#[test]
fn a_value_that_does_not_fit_is_never_cut() {
    for (record, words) in [
        (
            part(1, "Mahogany", ""),
            ["item 1: field `name`: \"Mahogany\"", "holds 6"],
        ),
        (part(1000, "Oak", ""), ["field `id`: \"1000\"", "holds 3"]),
        (
            part(1, "Oak", "1234.56"),
            ["field `price`: \"1234.56\"", "holds 6"],
        ),
        (part(1, "O\nk", ""), ["field `name`", "line break"]),
        (part(1, "é\r", ""), ["field `name`", "line break"]),
    ] {
        assert_eq!(write(&[record], Output::fixed_length).fails(&words), "");
    }
}

#[test]
fn a_refused_record_leaves_nothing_in_the_file() {
    let (sandbox, [oak, elm]) = (sandbox_with(&[]), oak_and_elm());
    let records = [oak, part(3, "Ash", "1234567"), elm];
    writing(&sandbox, &records, "out", Output::fixed_length)
        .chunk(3)
        .skip_limit(1)
        .run()
        .completed()
        .unwrap();
    assert_eq!(
        sandbox.read("out").unwrap(),
        "  1Oak     1.50\n  2Elm       20\n"
    );
}
