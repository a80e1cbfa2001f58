//! Support for `#[field(with = module)]` and `#[derive(Field)]`.

use std::fmt::Display;
use std::marker::PhantomData;

use crate::error::{Error, Result};
use crate::field::{Field, FromField, Kind, Style, Value};

/// Implemented by a record whose `FIELD`th field is parsed by a module.
pub trait Parse<'a, T, const FIELD: usize> {
    fn parse(text: &'a str) -> Result<T>;
}

/// The `FIELD`th field of the record `R`, on its way in.
pub struct Parsed<R, T, const FIELD: usize> {
    pub value: T,
    record: PhantomData<R>,
}

#[diagnostic::do_not_recommend]
impl<R, T, const FIELD: usize> Field for Parsed<R, T, FIELD> {
    const KIND: Kind = Kind::Text;

    fn to_value(&self) -> Result<Value<'_>> {
        Err(Error::fatal(
            "a field with a module is written by that module",
        ))
    }
}

#[diagnostic::do_not_recommend]
impl<'a, R: Parse<'a, T, FIELD>, T, const FIELD: usize> FromField<'a> for Parsed<R, T, FIELD> {
    #[inline]
    fn parse(text: &'a str, _: &Style) -> Result<Self> {
        match R::parse(text) {
            Ok(value) => Ok(Self {
                value,
                record: PhantomData,
            }),
            // The reason follows the quoted text, and a foreign one isn't worded for that.
            Err(error) => Err(error.with_reason(|reason| format!("can't be read: {reason}"))),
        }
    }
}

#[inline]
pub fn displayed(value: impl Display) -> Value<'static> {
    value.to_string().into()
}

#[inline(always)]
pub fn in_field<T>(result: Result<T>, name: &str) -> Result<T> {
    result.map_err(|error| error.in_field(name))
}

/// Which of the names the text is; letter case counts only where it tells names apart.
#[inline(always)]
pub fn position(text: &str, names: &[&str]) -> Option<usize> {
    names
        .iter()
        .position(|name| *name == text)
        .or_else(|| position_in_any_case(text, names))
}

fn position_in_any_case(text: &str, names: &[&str]) -> Option<usize> {
    fn lowered(text: &str) -> impl Iterator<Item = char> {
        text.chars().flat_map(char::to_lowercase)
    }
    let mut alike = (0..names.len()).filter(|&index| lowered(names[index]).eq(lowered(text)));
    alike.next().filter(|_| alike.next().is_none())
}

#[cold]
pub fn none_of(names: &[&str]) -> Error {
    Error::new(format_args!("is none of {}", names.join(", ")))
}
