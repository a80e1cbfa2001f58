//! Dates and times to and from text. Without a declared format, only spellings that can't be
//! misread are taken.

use std::io::Write;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::strtime::{self, BrokenDownTime};
use jiff::tz::Offset;

use super::Style;
use crate::error::{Error, Result};

const DATES: [&str; 11] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y%m%d",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%b %d %Y",
    "%B %d %Y",
];
const TIMES: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

#[inline]
pub(super) fn parse_date(text: &str, style: &Style) -> Result<Date> {
    if let Some(format) = style.format {
        return with_format(format, text, BrokenDownTime::to_date);
    }
    if let Some(date) = iso_date(text.as_bytes()) {
        return Ok(date);
    }
    // A spreadsheet adds midnight to a date; any other time would be lost.
    match spelt(text)? {
        both if both.time() == Time::midnight() => Ok(both.date()),
        _ => Err(Error::new("has a time of day; make the field a `DateTime`")),
    }
}

#[inline]
pub(super) fn parse_time(text: &str, style: &Style) -> Result<Time> {
    if let Some(format) = style.format {
        return with_format(format, text, BrokenDownTime::to_time);
    }
    iso_time(text.as_bytes())
        .or_else(|| spelt_time(text))
        .ok_or_else(|| unclear("time", "%H%M"))
}

#[inline]
pub(super) fn parse_date_time(text: &str, style: &Style) -> Result<DateTime> {
    if let Some(format) = style.format {
        return with_format(format, text, BrokenDownTime::to_datetime);
    }
    if let Some((date, [b'T' | b' ', time @ ..])) = text.as_bytes().split_at_checked(10)
        && let (Some(date), Some(time)) = (iso_date(date), iso_time(time))
    {
        return Ok(date.to_datetime(time));
    }
    spelt(text)
}

pub(super) fn parse_timestamp(text: &str, style: &Style) -> Result<Timestamp> {
    match style.format {
        Some(format) => with_format(format, text, BrokenDownTime::to_timestamp),
        None => text.parse().map_err(|_| {
            Error::new("is not an instant with an offset, such as 2021-02-04T08:00:00Z")
        }),
    }
}

/// An instant as a database gives it: sessions run in UTC, and only some columns say so.
pub(super) fn parse_stored_timestamp(text: &str) -> Result<Timestamp> {
    match text.parse() {
        Ok(instant) => Ok(instant),
        Err(_) => Ok(Offset::UTC.to_timestamp(parse_date_time(text, &Style::PLAIN)?)?),
    }
}

fn with_format<T>(
    format: &str,
    text: &str,
    convert: fn(&BrokenDownTime) -> Result<T, jiff::Error>,
) -> Result<T> {
    let mismatch = |error| Error::new(format_args!("doesn't fit the format {format:?}: {error}"));
    let parts = strtime::parse(format, text).map_err(mismatch)?;
    // `%Y` also takes `21`, which would be the year 21.
    if parts.year().is_some_and(|year| !has_full_year(year, text)) {
        return Err(Error::new(format_args!(
            "needs a year of four digits to fit {format:?}"
        )));
    }
    convert(&parts).map_err(mismatch)
}

fn has_full_year(year: i16, text: &str) -> bool {
    year >= 1000 || text.contains(&format!("{year:04}"))
}

#[inline]
fn two_digits(tens: u8, ones: u8) -> Option<i8> {
    (tens.is_ascii_digit() && ones.is_ascii_digit()).then(|| ((tens & 15) * 10 + (ones & 15)) as i8)
}

#[inline]
fn iso_date(text: &[u8]) -> Option<Date> {
    let &[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2] = text else {
        return None;
    };
    let year = i16::from(two_digits(y1, y2)?) * 100 + i16::from(two_digits(y3, y4)?);
    Date::new(year, two_digits(m1, m2)?, two_digits(d1, d2)?).ok()
}

#[inline]
fn iso_time(text: &[u8]) -> Option<Time> {
    let &[h1, h2, b':', m1, m2, b':', s1, s2] = text else {
        return None;
    };
    Time::new(
        two_digits(h1, h2)?,
        two_digits(m1, m2)?,
        two_digits(s1, s2)?,
        0,
    )
    .ok()
}

fn spelt(text: &str) -> Result<DateTime> {
    for format in DATES {
        let Ok((parts, used)) = BrokenDownTime::parse_prefix(format, text) else {
            continue;
        };
        let (date, rest) = text.split_at_checked(used).unwrap_or((text, ""));
        let too_short =
            format == "%Y%m%d" && (used != 8 || !date.bytes().all(|b| b.is_ascii_digit()));
        if too_short || !parts.year().is_some_and(|year| has_full_year(year, date)) {
            continue;
        }
        let time = match rest.strip_prefix(['T', 't', ' ']) {
            Some(time) => spelt_time(time.trim_start()),
            None => rest.is_empty().then(Time::midnight),
        };
        if let Some(time) = time {
            let date = parts
                .to_date()
                .map_err(|_| Error::new("is not a day of the calendar"))?;
            return Ok(date.to_datetime(time));
        }
    }
    if text.parse::<Timestamp>().is_ok() {
        return Err(Error::new(
            "has an offset from UTC; make the field a `Timestamp`",
        ));
    }
    Err(unclear("date", "%d/%m/%Y"))
}

fn spelt_time(text: &str) -> Option<Time> {
    TIMES
        .iter()
        .find_map(|format| strtime::parse(format, text).ok()?.to_time().ok())
}

#[cold]
fn unclear(what: &str, example: &str) -> Error {
    Error::new(format_args!(
        "is not a {what} in a spelling that has one meaning; declare its format, \
         such as `#[field(format = \"{example}\")]`"
    ))
}

#[inline]
fn pair(number: i8) -> [u8; 2] {
    [b'0' + number as u8 / 10, b'0' + number as u8 % 10]
}

#[inline]
pub(super) fn print_date(date: Date, out: &mut Vec<u8>) {
    if date.year() < 0 {
        return out.extend_from_slice(date.to_string().as_bytes());
    }
    let ([y1, y2], [y3, y4]) = (
        pair((date.year() / 100) as i8),
        pair((date.year() % 100) as i8),
    );
    let ([m1, m2], [d1, d2]) = (pair(date.month()), pair(date.day()));
    out.extend_from_slice(&[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2]);
}

#[inline]
pub(super) fn print_time(time: Time, out: &mut Vec<u8>) {
    if time.subsec_nanosecond() != 0 {
        return out.extend_from_slice(time.to_string().as_bytes());
    }
    let ([h1, h2], [m1, m2]) = (pair(time.hour()), pair(time.minute()));
    let [s1, s2] = pair(time.second());
    out.extend_from_slice(&[h1, h2, b':', m1, m2, b':', s1, s2]);
}

#[inline]
pub(super) fn print_date_time(both: DateTime, between: u8, out: &mut Vec<u8>) {
    print_date(both.date(), out);
    out.push(between);
    print_time(both.time(), out);
}

pub(super) fn print_with(
    format: &str,
    value: impl Into<BrokenDownTime>,
    out: &mut Vec<u8>,
) -> Result {
    Ok(out.write_all(strtime::format(format, value)?.as_bytes())?)
}
