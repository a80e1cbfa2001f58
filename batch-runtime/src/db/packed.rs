//! Values packed into bytes, to be bound to a SQLite statement later and on another thread.

use rusqlite::types::ValueRef;

use super::print_stored;
use crate::error::{Error, ErrorKind, Result};
use crate::field::Value;

const NULL: u8 = 0;
const INTEGER: u8 = 1;
const FLOAT: u8 = 2;
const TEXT: u8 = 3;

#[inline(always)]
pub(crate) fn pack(value: &Value<'_>, out: &mut Vec<u8>) -> Result {
    let (tag, bytes) = match *value {
        Value::Null => (NULL, [0; 8]),
        Value::Integer(integer) => (INTEGER, integer.to_le_bytes()),
        Value::Bool(flag) => (INTEGER, i64::from(flag).to_le_bytes()),
        // Printing refuses the others, where SQLite would store NULL.
        Value::Float(float) if float.is_finite() => (FLOAT, float.to_le_bytes()),
        _ => {
            out.push(TEXT);
            return with_length(out, |out| print_stored(value, out));
        }
    };
    out.push(tag);
    out.extend_from_slice(&bytes);
    Ok(())
}

/// Takes the first value off `packed`.
#[inline(always)]
pub(super) fn unpack<'a>(packed: &mut &'a [u8]) -> Option<ValueRef<'a>> {
    let tag = *packed.split_off_first()?;
    if tag == TEXT {
        return take_with_length(packed).map(ValueRef::Text);
    }
    let bytes = *packed.split_off(..8)?.first_chunk()?;
    Some(match tag {
        INTEGER => ValueRef::Integer(i64::from_le_bytes(bytes)),
        FLOAT => ValueRef::Real(f64::from_le_bytes(bytes)),
        _ => ValueRef::Null,
    })
}

/// Puts their length before the bytes that `append` adds.
#[inline(always)]
pub(crate) fn with_length(
    out: &mut Vec<u8>,
    append: impl FnOnce(&mut Vec<u8>) -> Result,
) -> Result {
    out.extend_from_slice(&[0; 4]);
    let start = out.len();
    append(out)?;
    let length = u32::try_from(out.len() - start);
    let length = length.map_err(|_| Error::of(ErrorKind::Write, "is over 4 GiB long"))?;
    out[start - 4..start].copy_from_slice(&length.to_le_bytes());
    Ok(())
}

/// The counterpart of [`with_length`].
#[inline(always)]
pub(crate) fn take_with_length<'a>(packed: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u32::from_le_bytes(*packed.split_off(..4)?.first_chunk()?);
    packed.split_off(..length as usize)
}
