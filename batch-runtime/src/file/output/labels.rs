//! A report's records are spooled with what the report needs to know of their items.
//!
//! A spooled record is: any keys, each as `k`, a length and text; any amounts, each as `t` and a
//! decimal; then `r` and the record's bytes.

use std::fmt::Display;
use std::io::Write;

use rust_decimal::Decimal;

use crate::error::{Error, Result};

/// The functions given to `per_key` and `total`, for items of type `T`.
pub trait Label<T> {
    #[doc(hidden)]
    const KEYS: usize = 0;
    #[doc(hidden)]
    const TOTALS: usize = 0;

    #[doc(hidden)]
    fn write(&self, item: &T, out: &mut Vec<u8>) -> Result;
}

pub struct Key<F>(pub(super) F);
pub struct Total<F>(pub(super) F);

impl<T> Label<T> for () {
    fn write(&self, _: &T, _: &mut Vec<u8>) -> Result {
        Ok(())
    }
}

impl<T, A: Label<T>, B: Label<T>> Label<T> for (A, B) {
    const KEYS: usize = A::KEYS + B::KEYS;
    const TOTALS: usize = A::TOTALS + B::TOTALS;

    fn write(&self, item: &T, out: &mut Vec<u8>) -> Result {
        self.0
            .write(item, out)
            .and_then(|()| self.1.write(item, out))
    }
}

impl<T, K: Display, F: Fn(&T) -> K> Label<T> for Key<F> {
    const KEYS: usize = 1;

    fn write(&self, item: &T, out: &mut Vec<u8>) -> Result {
        out.extend_from_slice(b"k\0\0\0\0");
        let start = out.len();
        write!(out, "{}", self.0(item))?;
        let length = u32::try_from(out.len() - start)?;
        out[start - 4..start].copy_from_slice(&length.to_le_bytes());
        Ok(())
    }
}

impl<T, A: Into<Decimal>, F: Fn(&T) -> A> Label<T> for Total<F> {
    const TOTALS: usize = 1;

    fn write(&self, item: &T, out: &mut Vec<u8>) -> Result {
        out.push(b't');
        out.extend_from_slice(&self.0(item).into().serialize());
        Ok(())
    }
}

pub(super) fn write<T>(labels: &impl Label<T>, item: &T, out: &mut Vec<u8>) -> Result {
    labels.write(item, out).map(|()| out.push(b'r'))
}

/// A spooled record's key and its bytes; its amounts replace those in `amounts`.
pub(super) fn read<'a>(
    mut spooled: &'a [u8],
    amounts: &mut Vec<Decimal>,
) -> Result<(&'a [u8], &'a [u8])> {
    let damaged = || Error::fatal("the report's part file is damaged");
    let mut key = &[][..];
    amounts.clear();
    loop {
        match spooled.split_first().ok_or_else(damaged)? {
            (b'k', rest) => {
                let (length, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
                (key, spooled) = rest
                    .split_at_checked(u32::from_le_bytes(*length) as usize)
                    .ok_or_else(damaged)?;
            }
            (b't', rest) => {
                let (amount, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
                amounts.push(Decimal::deserialize(*amount));
                spooled = rest;
            }
            (b'r', record) => return Ok((key, record)),
            _ => return Err(damaged()),
        }
    }
}
