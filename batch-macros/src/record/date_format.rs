//! Tries a `format` with the library that will use it.

use jiff::civil::{DateTime, date};
use jiff::fmt::strtime::{self, BrokenDownTime};
use jiff::tz::Offset;
use proc_macro2::TokenStream;
use quote::format_ident;

type IsWhole = fn(BrokenDownTime) -> bool;

const SAMPLE: DateTime = date(2021, 11, 24).at(18, 30, 15, 0);

/// The patterns of Java, .NET and spreadsheets, longest first.
const FOREIGN: [(&str, &str); 14] = [
    ("yyyy", "%Y"),
    ("YYYY", "%Y"),
    ("MMMM", "%B"),
    ("MMM", "%b"),
    ("SSS", "%3f"),
    ("yy", "%y"),
    ("YY", "%y"),
    ("MM", "%m"),
    ("dd", "%d"),
    ("DD", "%d"),
    ("HH", "%H"),
    ("hh", "%I"),
    ("mm", "%M"),
    ("ss", "%S"),
];

pub(super) const DIRECTIVES: &str = "`%Y` is the year, `%m` the month, `%d` the day, `%H` the hour, `%M` the \
     minute and `%S` the second";

/// The names of the kinds of field that a format suits.
#[derive(Debug, Default)]
pub(super) struct Kinds {
    pub written: Vec<&'static str>,
    /// Those for which it has every part, such as the day that `%m/%Y` lacks.
    pub read: Vec<&'static str>,
}

pub(super) fn kinds(format: &str) -> Result<Kinds, String> {
    if !format.contains('%') {
        return Err(match translated(format) {
            ours if ours == format => format!("this format has no `%` directive; {DIRECTIVES}"),
            ours => {
                format!("a format is written with `%` directives, as in `strftime`; write {ours:?}")
            }
        });
    }
    let instant = Offset::UTC
        .to_timestamp(SAMPLE)
        .map_err(|error| error.to_string())?;
    let samples: [(_, BrokenDownTime, IsWhole); 4] = [
        ("Date", SAMPLE.date().into(), |parts| {
            parts.to_date().is_ok()
        }),
        ("Time", SAMPLE.time().into(), |parts| {
            parts.to_time().is_ok()
        }),
        ("DateTime", SAMPLE.into(), |parts| {
            parts.to_datetime().is_ok()
        }),
        ("Timestamp", instant.into(), |parts| {
            parts.to_timestamp().is_ok()
        }),
    ];
    let mut kinds = Kinds::default();
    for (kind, sample, is_whole) in samples {
        let Ok(text) = strtime::format(format, sample) else {
            continue;
        };
        kinds.written.push(kind);
        kinds.read.extend(
            strtime::parse(format, text)
                .is_ok_and(is_whole)
                .then_some(kind),
        );
    }
    if kinds.written.is_empty() {
        let is_unknown =
            |directive: &&str| strtime::format(format!("%{directive}"), instant).is_err();
        let directive = format
            .split('%')
            .skip(1)
            .filter(|directive| !directive.is_empty())
            .find(is_unknown)
            .unwrap_or_default();
        let length = directive
            .find(char::is_alphabetic)
            .and_then(|at| directive.get(..=at));
        return Err(format!(
            "`%{}` is not a directive of a date format; {DIRECTIVES}",
            length.unwrap_or(directive)
        ));
    }
    Ok(kinds)
}

/// Whether the expression `kind` is one of these, or no kind of time at all, which is another mistake.
pub(super) fn allows(kinds: &[&str], kind: TokenStream) -> TokenStream {
    let kinds = kinds.iter().map(|kind| format_ident!("{kind}"));
    code!(!#kind.is_temporal() #(|| ::core::matches!(#kind, __rt::Kind::#kinds))*)
}

fn translated(format: &str) -> String {
    let has_time = format.contains(['H', 'h', 's']);
    let (mut ours, mut rest) = (String::new(), format);
    while let Some(letter) = rest.chars().next() {
        let found = FOREIGN
            .iter()
            .find(|(pattern, _)| rest.starts_with(pattern));
        match found {
            Some(("mm", _)) if !has_time => ours.push_str("%m"),
            Some((_, directive)) => ours.push_str(directive),
            None => ours.push(letter),
        }
        rest = &rest[found.map_or(letter.len_utf8(), |(pattern, _)| pattern.len())..];
    }
    ours
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_format_suits_the_kinds_that_have_its_parts() {
        assert_eq!(
            kinds("%d/%m/%Y").unwrap().written,
            ["Date", "DateTime", "Timestamp"]
        );
        assert_eq!(
            kinds("%H%M").unwrap().written,
            ["Time", "DateTime", "Timestamp"]
        );
        assert_eq!(kinds("%F %T %z").unwrap().written, ["Timestamp"]);
    }

    #[test]
    fn a_format_that_lacks_a_part_is_only_written() {
        assert_eq!(kinds("%d/%m/%y").unwrap().read, ["Date", "DateTime"]);
        assert_eq!(kinds("%d/%M/%Y %H:%M").unwrap().read, [""; 0]);
    }

    #[test]
    fn names_the_unknown_directive() {
        assert!(kinds("%d/%m/%J").unwrap_err().starts_with("`%J` is not"));
        assert!(kinds("%d %").unwrap_err().starts_with("`%` is not"));
    }

    #[test]
    fn translates_other_notations() {
        assert_eq!(translated("dd/MM/yyyy HH:mm:ss"), "%d/%m/%Y %H:%M:%S");
        assert_eq!(translated("dd.mm.yy"), "%d.%m.%y");
    }
}
