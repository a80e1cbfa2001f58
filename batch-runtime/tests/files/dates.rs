//! Dates and times are read without a format only where they have one meaning.

use batch_runtime::field::{FromField, Style};
use batch_runtime::file::Input;
use batch_runtime::prelude::*;

use crate::support::*;

fn parse<T: for<'a> FromField<'a> + ToString>(text: &str) -> String {
    T::parse(text, &Style::PLAIN).map_or_else(|error| error.to_string(), |value| value.to_string())
}

#[test]
fn spellings_with_one_meaning_need_no_format() {
    for text in [
        "2021-02-04",
        "2021/02/04",
        "2021.2.4",
        "20210204",
        "4 Feb 2021",
        "04-FEB-2021",
        "February 4, 2021",
        "2021-02-04 00:00:00",
    ] {
        assert_eq!(parse::<Date>(text), "2021-02-04", "{text}");
    }
    for text in [
        "2021-02-04T20:05:00",
        "2021-02-04 20:05",
        "4 Feb 2021 8:05 PM",
    ] {
        assert_eq!(parse::<DateTime>(text), "2021-02-04T20:05:00", "{text}");
    }
    assert_eq!(parse::<Time>("08:00:00.123456789"), "08:00:00.123456789");
    assert_eq!(
        parse::<Timestamp>("2021-02-04 08:00:00-03:00"),
        "2021-02-04T11:00:00Z"
    );
}

#[test]
fn other_spellings_are_refused() {
    for text in [
        "04/02/2021",
        "04.02.2021",
        "21-02-04",
        "4 Feb 21",
        "210204",
        "2021024",
        "44231",
        "2021-02",
    ] {
        assert_says(&parse::<Date>(text), &["#[field(format"]);
    }
    assert_says(&parse::<Date>("2021-02-04 08:00"), &["`DateTime`"]);
    assert_says(&parse::<DateTime>("2021-02-04T08:00:00Z"), &["`Timestamp`"]);
    assert_says(&parse::<Timestamp>("2021-02-04T08:00:00"), &["offset"]);
    assert_says(&parse::<Time>("24:00:00"), &["is not a time"]);
}

#[delimited]
#[derive(Debug, Clone)]
struct Visit {
    day: Date,
    #[field(format = "%d/%m/%Y")]
    due: Date,
    #[field(format = "%H%M")]
    opens: Time,
    seen: DateTime,
    #[field(format = "%b %d, %Y %H:%M %z")]
    sent: Timestamp,
}

#[test]
fn dates_are_written_in_their_formats() {
    let text = "4 Feb 0987;04/02/2021;0830;2021-02-04 08:00:00.5;Feb 04, 2021 08:00 -0300\n";
    let visits: Vec<Visit> = read(text, Input::delimited).ok();
    assert_eq!(visits[0].due, Date::constant(2021, 2, 4));
    let written = "0987-02-04,04/02/2021,0830,2021-02-04T08:00:00.5,\"Feb 04, 2021 11:00 +0000\"\n";
    assert_eq!(write(&visits, |file| file.delimited()).ok(), written);
}

#[test]
fn a_bad_date_names_its_place_value_and_cause() {
    let starts = [
        "04/02/2021;",
        "2031-02-30;",
        "2021-02-04;30/02/2031",
        "2021-02-04;04/02/21",
    ];
    read::<Visit, _>(
        starts.map(|start| format!("{start};;;\n")).concat(),
        Input::delimited,
    )
    .skips(&[
        &["in:1: field `day`: \"04/02/2021\"", "#[field(format"],
        &[
            "in:2: field `day`: \"2031-02-30\"",
            "not a day of the calendar",
        ],
        &["in:3: field `due`: \"30/02/2031\"", "%d/%m/%Y"],
        &["in:4: field `due`: \"04/02/21\"", "four digits"],
    ]);
}
