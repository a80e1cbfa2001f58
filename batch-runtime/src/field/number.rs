//! Numbers to and from text, without rounding and without guessing.

use std::borrow::Cow;

use rust_decimal::Decimal;

use super::{Style, digits};
use crate::error::{Error, Result};

/// So many digits always fit an `i64`.
const SAFE_DIGITS: usize = 18;
const TOO_LONG: &str = "has more digits than a decimal holds (28)";

#[inline(always)]
pub(super) fn parse_integer<T>(text: &str, style: &Style) -> Result<T>
where
    T: TryFrom<i64> + TryFrom<i128>,
{
    if let Some((digits, 0)) = plain_digits(text.as_bytes(), None)
        && let Ok(integer) = T::try_from(digits)
    {
        return Ok(integer);
    }
    T::try_from(unusual_integer(text, style)?).map_err(|_| {
        Error::new(format_args!(
            "is out of range for {}",
            std::any::type_name::<T>()
        ))
    })
}

/// Spreadsheets save `30` as `30.0`, and large numbers with an exponent.
#[cold]
fn unusual_integer(text: &str, style: &Style) -> Result<i128> {
    let decimal = unusual_decimal(text, style)?.normalize();
    match decimal.scale() {
        0 => Ok(decimal.mantissa()),
        _ => Err(Error::new("is not a whole number")),
    }
}

#[inline(always)]
pub(super) fn parse_decimal(text: &str, style: &Style) -> Result<Decimal> {
    let point = if style.decimal_comma { b',' } else { b'.' };
    // Joining the two ways in parts keeps the decimal out of memory, where reading it back stalls.
    let (low, high, negative, scale) = match plain_digits(text.as_bytes(), Some(point)) {
        Some((digits, scale)) => (digits.unsigned_abs(), 0, digits < 0, scale),
        None => {
            let parts = unusual_decimal(text, style)?.unpack();
            (
                u64::from(parts.mid) << 32 | u64::from(parts.lo),
                parts.hi,
                parts.negative,
                parts.scale,
            )
        }
    };
    let mut decimal = Decimal::from_parts(low as u32, (low >> 32) as u32, high, negative, scale);
    if style.implied > 0 {
        if text
            .bytes()
            .any(|byte| matches!(byte, b'.' | b',' | b'e' | b'E'))
        {
            return Err(Error::new(
                "must be digits alone, as the field has `implied` decimals",
            ));
        }
        decimal.set_scale(style.implied)?;
    }
    Ok(decimal)
}

/// The digits as one integer, and how many of them follow the point.
#[inline(always)]
fn plain_digits(text: &[u8], point: Option<u8>) -> Option<(i64, u32)> {
    let (negative, text) = match text {
        [b'-', rest @ ..] => (true, rest),
        _ => (false, text),
    };
    let (digits, scale) = match text.len() {
        1..=8 => digits::parse(text, point)?,
        9..=SAFE_DIGITS => many_digits(text, point)?,
        _ => return None,
    };
    Some((
        if negative {
            -(digits as i64)
        } else {
            digits as i64
        },
        scale,
    ))
}

fn many_digits(text: &[u8], point: Option<u8>) -> Option<(u64, u32)> {
    let (mut digits, mut scale) = (0, 0);
    for (at, &byte) in text.iter().enumerate() {
        let digit = byte.wrapping_sub(b'0');
        if digit < 10 {
            digits = digits * 10 + u64::from(digit);
        } else if Some(byte) == point && scale == 0 && at + 1 < text.len() {
            scale = text.len() - at - 1;
        } else {
            return None;
        }
    }
    Some((digits, scale as u32))
}

#[cold]
fn unusual_decimal(text: &str, style: &Style) -> Result<Decimal> {
    let text = with_point(text, style)?;
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
    let too_long = || Error::new(TOO_LONG);
    let decimal = Decimal::from_str_exact(digits).map_err(|_| too_long())?;
    let exponent: i16 = exponent.parse().map_err(|_| too_long())?;
    let scale = i64::from(decimal.scale()) - i64::from(exponent);
    let shift = 10i128.checked_pow((-scale).max(0) as u32);
    let mantissa = shift.and_then(|shift| shift.checked_mul(decimal.mantissa()));
    Decimal::try_from_i128_with_scale(mantissa.ok_or_else(too_long)?, scale.max(0) as u32)
        .map_err(|_| too_long())
}

pub(super) fn parse_float<T>(text: &str, style: &Style) -> Result<T>
where
    T: std::str::FromStr + Into<f64> + Copy,
{
    let float = with_point(text, style)?.parse::<T>().ok();
    float
        .filter(|&float| float.into().is_finite())
        .ok_or_else(|| Error::new("is out of range"))
}

/// The number in Rust's spelling. The libraries' own parsers would also take `NaN` and `1_000`.
fn with_point<'a>(text: &'a str, style: &Style) -> Result<Cow<'a, str>> {
    let respelt = match style.decimal_comma {
        true => Cow::Owned(without_thousands(text)?.replace(',', ".")),
        false => Cow::Borrowed(text),
    };
    if is_number(&respelt) {
        return Ok(respelt);
    }
    let has_comma = without_thousands(text).is_ok_and(|text| is_number(&text.replace(',', ".")));
    Err(Error::new(match has_comma && !style.decimal_comma {
        true => {
            "is not a number; if its comma is a decimal comma, declare `#[field(decimal_comma)]`"
        }
        false if text.contains(char::is_numeric) => {
            "is not a number; to read this spelling, declare `#[field(with = module)]`"
        }
        false => "is not a number; if it stands for no value, declare `#[field(null = \"...\")]`",
    }))
}

fn is_number(text: &str) -> bool {
    fn unsigned(text: &str) -> &str {
        text.strip_prefix(['+', '-']).unwrap_or(text)
    }
    let digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (number, exponent) = (unsigned(number), unsigned(exponent));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let present = whole.len() + fraction.len() > 0 && !exponent.is_empty();
    present && digits(whole) && digits(fraction) && digits(exponent)
}

fn without_thousands(text: &str) -> Result<String> {
    let (whole, fraction) = text.split_once(',').unwrap_or((text, ""));
    let mut groups = whole.trim_start_matches(['+', '-']).split('.');
    let first = groups.next().unwrap_or_default();
    let leads = (1..=3).contains(&first.len()) && !first.starts_with('0');
    if fraction.contains('.') || !groups.all(|group| leads && group.len() == 3) {
        return Err(Error::new(
            "is not a number with a decimal comma, such as 1.234,5",
        ));
    }
    Ok(text.replace('.', ""))
}

#[inline(always)]
pub(super) fn print_integer(integer: i64, out: &mut Vec<u8>) {
    print_scaled(integer < 0, integer.unsigned_abs(), 0, b'.', out);
}

#[inline(always)]
pub(super) fn print_decimal(decimal: Decimal, style: &Style, out: &mut Vec<u8>) -> Result {
    let decimal = match style.implied {
        0 => decimal,
        places => without_point(decimal, places)?,
    };
    let point = if style.decimal_comma { b',' } else { b'.' };
    let parts = decimal.unpack();
    let size = u64::from(parts.mid) << 32 | u64::from(parts.lo);
    match parts.hi {
        0 => print_scaled(
            parts.negative && size > 0,
            size,
            parts.scale as usize,
            point,
            out,
        ),
        _ => print_huge(decimal, style, out),
    }
    Ok(())
}

#[cold]
fn print_huge(decimal: Decimal, style: &Style, out: &mut Vec<u8>) {
    push_respelt(&decimal.to_string(), style, out);
}

fn without_point(decimal: Decimal, places: u32) -> Result<Decimal> {
    let mut scaled = decimal;
    scaled.rescale(places);
    if scaled != decimal || scaled.scale() != places {
        return Err(Error::new(format_args!(
            "{decimal} doesn't fit {places} implied decimals"
        )));
    }
    scaled.set_scale(0)?;
    Ok(scaled)
}

#[inline(always)]
fn print_scaled(negative: bool, size: u64, scale: usize, point: u8, out: &mut Vec<u8>) {
    if negative {
        out.push(b'-');
    }
    match size < 100_000_000 && scale < 8 {
        true => digits::print(size as u32, scale, point, out),
        false => print_many_digits(size, scale, point, out),
    }
}

/// Writes the digits in place, last first.
fn print_many_digits(mut size: u64, scale: usize, point: u8, out: &mut Vec<u8>) {
    let digits = (size.checked_ilog10().unwrap_or(0) as usize).max(scale) + 1;
    let (start, width) = (out.len(), digits + usize::from(scale > 0));
    out.extend_from_slice(&[point; 32]);
    out.truncate(start + width);
    let (whole, rest) = out[start..].split_at_mut(digits - scale);
    for slot in rest.iter_mut().skip(1).rev() {
        *slot = b'0' + (size % 10) as u8;
        size /= 10;
    }
    for slot in whole.iter_mut().rev() {
        *slot = b'0' + (size % 10) as u8;
        size /= 10;
    }
}

pub(super) fn print_float(float: f64, style: &Style, out: &mut Vec<u8>) -> Result {
    if !float.is_finite() {
        return Err(Error::new(format_args!(
            "{float} is not a number that can be written"
        )));
    }
    push_respelt(zmij::Buffer::new().format_finite(float), style, out);
    Ok(())
}

fn push_respelt(number: &str, style: &Style, out: &mut Vec<u8>) {
    let respell = |byte| {
        if byte == b'.' && style.decimal_comma {
            b','
        } else {
            byte
        }
    };
    out.extend(number.bytes().map(respell));
}
