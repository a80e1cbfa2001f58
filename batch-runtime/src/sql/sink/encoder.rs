//! Records into the bytes that their database takes. This runs on the step's threads, so that the
//! one that commits has little left to do.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::arrays::element;
use crate::db::{Dialect, packed, print_stored};
use crate::engine::{Lane, Staging};
use crate::error::{Error, ErrorKind, Result};
use crate::field::Value;
use crate::record::{FieldSpec, Layout, Record, RowWriter};
use crate::sql::column::ColumnType;

/// How a SQL sink stages its records.
pub struct SqlEncoder {
    pub(super) lane: Lane,
    pub(super) encoding: Encoding,
}

pub(super) struct Encoding {
    pub form: Form,
    pub dialect: Dialect,
    /// For each field, the type that it must fit; none for a field that isn't written.
    pub columns: Vec<Option<ColumnType>>,
    /// NULL equals no key, so an upsert would add its row again each time.
    pub refuses_null_keys: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// Values to bind on SQLite.
    Packed,
    /// A line of PostgreSQL's COPY.
    Copy,
    /// Literals between commas.
    Tuple,
    /// See [`ColumnArrays`](super::arrays::ColumnArrays).
    Elements,
    /// Literals, each after its length.
    Literals,
}

impl SqlEncoder {
    #[inline(always)]
    pub(super) fn stage(&self, record: &impl Record, staging: &mut Staging) -> Result {
        staging.bytes(self.lane, |out| {
            record.write(
                0,
                &mut RecordWriter {
                    encoding: &self.encoding,
                    out,
                    key_hash: 0,
                },
            )
        })
    }
}

struct RecordWriter<'a> {
    encoding: &'a Encoding,
    out: &'a mut Vec<u8>,
    key_hash: u64,
}

impl RowWriter for RecordWriter<'_> {
    #[inline(always)]
    fn begin(&mut self, _: usize, _: &'static Layout) -> Result {
        Ok(())
    }

    #[inline(always)]
    fn field(&mut self, index: usize, spec: &'static FieldSpec, value: Value<'_>) -> Result {
        let Some(column) = &self.encoding.columns[index] else {
            return Ok(());
        };
        let written = match column.plainly_holds(&value) {
            true => self.put(index, spec.key, &value),
            false => column
                .fit(value)
                .and_then(|value| self.put(index, spec.key, &value)),
        };
        written.map_err(|error| error.in_field(spec.name))
    }

    #[inline(always)]
    fn end(&mut self, _: &'static Layout) -> Result {
        match self.encoding.form {
            Form::Copy => self.out.push(b'\n'),
            Form::Elements => self.out.extend_from_slice(&self.key_hash.to_le_bytes()),
            Form::Packed | Form::Tuple | Form::Literals => {}
        }
        Ok(())
    }
}

impl RecordWriter<'_> {
    #[inline]
    fn put(&mut self, index: usize, is_key: bool, value: &Value<'_>) -> Result {
        let Encoding {
            form,
            dialect,
            refuses_null_keys,
            ..
        } = *self.encoding;
        if is_key && refuses_null_keys && matches!(value, Value::Null) {
            return Err(Error::of(
                ErrorKind::Write,
                "is the upsert's key, so it can't be NULL",
            ));
        }
        match form {
            Form::Packed => packed::pack(value, self.out),
            Form::Literals => packed::with_length(self.out, |out| dialect.literal(value, out)),
            Form::Copy => {
                self.separate(index, b'\t');
                copy_field(value, self.out)
            }
            Form::Tuple => {
                self.separate(index, b',');
                dialect.literal(value, self.out)
            }
            Form::Elements => {
                let start = self.out.len();
                packed::with_length(self.out, |out| element(value, out))?;
                if is_key {
                    self.key_hash = xxh3_64_with_seed(&self.out[start..], self.key_hash);
                }
                Ok(())
            }
        }
    }

    #[inline(always)]
    fn separate(&mut self, index: usize, separator: u8) {
        if index > 0 {
            self.out.push(separator);
        }
    }
}

#[inline(always)]
fn copy_field(value: &Value<'_>, out: &mut Vec<u8>) -> Result {
    // Without an early exit, the compiler checks many bytes at a time.
    let is_special = |found, byte: u8| found | (byte == b'\\') | (byte <= b'\r');
    match value {
        Value::Null => out.extend_from_slice(br"\N"),
        Value::Text(text) if text.bytes().fold(false, is_special) => copy_escaped(text, out)?,
        _ => print_stored(value, out)?,
    }
    Ok(())
}

fn copy_escaped(text: &str, out: &mut Vec<u8>) -> Result {
    for byte in text.bytes() {
        match byte {
            0 => return Err(Dialect::nul_refused()),
            b'\\' => out.extend_from_slice(br"\\"),
            b'\t' => out.extend_from_slice(br"\t"),
            b'\n' => out.extend_from_slice(br"\n"),
            b'\r' => out.extend_from_slice(br"\r"),
            _ => out.push(byte),
        }
    }
    Ok(())
}
