//! The text that each output format gives.

use batch_runtime::file::Output;
use batch_runtime::prelude::*;

use crate::support::*;

#[test]
fn fields_are_quoted_only_where_needed() {
    let names = [
        "a;b c",
        "a,b",
        "5\" pipe",
        "a\nb",
        "a\rb",
        " a",
        "a\u{A0}",
        "\u{FEFF}a",
        "",
    ];
    let records = names.map(|name| part(1, name, "50.80"));
    let spelt = [
        "a;b c",
        "\"a,b\"",
        "\"5\"\" pipe\"",
        "\"a\nb\"",
        "\"a\rb\"",
        "\" a\"",
        "\"a\u{A0}\"",
        "\"\u{FEFF}a\"",
        "",
    ];
    assert_eq!(
        write(&records, Output::delimited).ok(),
        spelt.map(|name| format!("1,{name},50.80\n")).concat()
    );
}

#[test]
fn a_record_without_values_is_not_an_empty_row() {
    #[delimited]
    #[derive(Debug, Clone, PartialEq)]
    struct Empty {
        count: Option<u8>,
        name: Option<String>,
    }
    let records = [Empty {
        count: None,
        name: None,
    }];
    assert_eq!(write(&records, Output::delimited).ok(), "\"\",\n");
    assert_eq!(
        read::<Empty, _>("\"\",\n", |file| file.delimited()).ok(),
        records
    );
}

#[test]
fn separator_quote_and_line_end_can_be_chosen() {
    let records = [part(1, "it's", "1.5"), part(2, "a\nb", "")];
    let all = write(&records, |file| {
        file.delimited()
            .separator(';')
            .quote('\'')
            .quote_all()
            .header_row()
            .line_end(LineEnd::CrLf)
    });
    assert_eq!(
        all.ok(),
        "'id';'name';'price'\r\n'1';'it''s';'1.5'\r\n'2';'a\nb';''\r\n"
    );
    assert_eq!(
        write(&records[..1], |file| file.delimited().separator('.')).ok(),
        "1.it's.\"1.5\"\n"
    );
    assert_eq!(
        write(&records[..1], |file| file
            .fixed_length()
            .line_end(LineEnd::CrLf))
        .ok(),
        "  1it's     1.5\r\n"
    );
}

#[test]
fn text_ends_each_item_with_one_line_end() {
    let items = ["a", "b\nc\n", "", "d\r\n"];
    assert_eq!(write(&items, Output::text).ok(), "a\nb\nc\n\nd\r\n");
    assert_eq!(
        write(&items, |file| file.text().line_end(LineEnd::CrLf)).ok(),
        "a\r\nb\r\nc\r\n\r\nd\r\n"
    );
}

#[test]
fn a_labelled_record_takes_one_line() {
    let written = write(&[part(1, "é\n\"\u{1B}", "")], Output::labelled).ok();
    assert_eq!(
        written,
        "Part(id=1, name=\"é\\n\\\"\\u{1b}\", price=null)\n"
    );
}
