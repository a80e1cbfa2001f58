//! Encodings are declared, in and out.

use crate::support::*;

#[test]
fn a_byte_order_mark_overrules_the_declared_encoding() {
    let text = "1,João 😀,2\r\n";
    for bytes in [
        format!("\u{FEFF}{text}").into_bytes(),
        utf16(text, u16::to_le_bytes),
        utf16(text, u16::to_be_bytes),
    ] {
        let read = read::<Part, _>(bytes, |file| file.delimited().encoding("windows-1252"));
        assert_eq!(read.ok(), [part(1, "João 😀", "2")]);
    }
}

#[test]
fn a_declared_encoding_is_read_and_written() {
    for (label, name, bytes) in [
        ("windows-1252", "João €", &b"1,Jo\xE3o \x80,2\n"[..]),
        ("iso-8859-1", "João", b"1,Jo\xE3o,2\n"),
        ("shift_jis", "表", b"1,\x95\x5C,2\n"),
        ("utf-16le", "😀", &utf16("1,😀,2\n", u16::to_le_bytes)),
        ("utf-16be", "é", &utf16("1,é,2\n", u16::to_be_bytes)),
    ] {
        let records = [part(1, name, "2")];
        assert_eq!(
            write_bytes(&records, |file| file.delimited().encoding(label)).ok(),
            bytes
        );
        assert_eq!(
            read::<Part, _>(bytes, |file| file.delimited().encoding(label)).ok(),
            records
        );
    }
}

#[test]
fn invalid_bytes_spoil_only_their_record() {
    let bytes = b"1,Oak,1.50\n3,Jo\xE3o,1\n2,Elm,20\n4,Ash,\xC3";
    let each: [&[&str]; 2] = [
        &["in:2: field `name`", "0xE3", "UTF-8", ".encoding("],
        &["in:4: field `price`", "0xC3"],
    ];
    assert_eq!(parts(bytes).skips(&each), oak_and_elm());
    let ascii = read::<Part, _>(bytes, |file| file.delimited().encoding("us-ascii"));
    assert_eq!(ascii.skips(&each), oak_and_elm());
}

#[test]
fn a_long_run_of_invalid_bytes_is_one_bad_record() {
    let valid = OAK_AND_ELM.repeat(1000);
    let bytes = [&b"3,"[..], &[0xE9; 200_000], b",\n", valid.as_bytes()].concat();
    let kept = parts(bytes).skips(&[&["in:1: field `name`", "0xE9"]]);
    assert_eq!(kept, vec![oak_and_elm(); 1000].concat());
}

#[test]
fn a_replacement_character_in_the_file_is_data() {
    assert_eq!(parts("1,\u{FFFD},\n").ok(), [part(1, "\u{FFFD}", "")]);
}

#[test]
fn a_header_in_another_encoding_says_so() {
    read::<Part, _>(b"id,n\xE3me,price\n", |file| file.delimited().header_row()).fails(&[
        "in:1: ",
        "lacks `name`",
        ".encoding(",
    ]);
}

#[test]
fn a_character_that_the_output_encoding_lacks_is_an_error() {
    for (label, name, reason) in [
        ("windows-1252", "é表", "windows-1252 has no '表'"),
        ("latin1", "é€", "ISO 8859 has no '€'"),
        ("ASCII", "aé", "ASCII has no 'é'"),
    ] {
        let written = write_bytes(&[part(1, name, "")], |file| {
            file.delimited().encoding(label)
        });
        assert_eq!(
            written.fails(&["item 1: field `name`", reason, ".encoding("]),
            b""
        );
    }
}

#[test]
fn an_unknown_encoding_is_an_error() {
    let words = ["unknown encoding \"klingon\""];
    read::<Part, _>("", |file| file.delimited().encoding("klingon")).fails(&words);
    write(&oak_and_elm(), |file| file.delimited().encoding("klingon")).fails(&words);
}
