//! Comma-separated values, and their kin with other separators.

mod scan;
mod split;
mod top;
mod write;

use self::split::DelimitedSplitter;
use crate::engine::{Decode, Source};
use crate::error::{Error, Result};
use crate::file::{FileBlock, FileReader, Input, Output};
use crate::job::Job;
use crate::record::{DelimitedRecord, Delimiting, FromRows, Plan};

/// Fields with a separator between them. Options given here overrule those of `#[delimited]`.
#[derive(Debug, Clone, Default)]
pub struct Delimited {
    separator: Option<char>,
    quote: Option<char>,
    header_row: bool,
    quote_all: bool,
    writing: write::Prepared,
}

impl Delimited {
    fn resolve(&self, plan: &Plan) -> Result<Delimiting> {
        let ascii = |letter: char| match u8::try_from(letter) {
            Ok(byte) if byte.is_ascii() && !matches!(byte, b'\n' | b'\r') => Ok(byte),
            _ => Err(Error::fatal(format_args!(
                "{letter:?} can't be a separator or a quote: use an ASCII character other than a line end"
            ))),
        };
        let declared = plan.first().delimiting;
        let resolved = Delimiting {
            separator: self
                .separator
                .map(ascii)
                .transpose()?
                .or(declared.separator),
            quote: self.quote.map_or(Ok(declared.quote), ascii)?,
            header_row: self.header_row || declared.header_row,
        };
        if resolved.separator.unwrap_or(b',') == resolved.quote {
            return Err(Error::fatal("the separator and the quote must differ"));
        }
        if resolved.header_row && plan.is_tagged() {
            return Err(Error::fatal(
                "a file of mixed records has no header row; to pass over one, use `.skip_lines(1)`",
            ));
        }
        plan.check_tags(false).map(|()| resolved)
    }
}

macro_rules! shared_options {
    () => {
        /// Names the separator.
        pub fn separator(mut self, separator: char) -> Self {
            self.format.separator = Some(separator);
            self
        }

        /// Names the quote; the default is `"`.
        pub fn quote(mut self, quote: char) -> Self {
            self.format.quote = Some(quote);
            self
        }

        /// Says that a row of column names comes first. When reading, columns are then found by name.
        pub fn header_row(mut self) -> Self {
            self.format.header_row = true;
            self
        }
    };
}

impl Input {
    /// Reads records that have a `#[delimited]` layout.
    pub fn delimited(self) -> Input<Delimited> {
        self.with_format(Delimited::default())
    }
}

impl Input<Delimited> {
    shared_options!();
}

impl<D> Output<D> {
    /// Writes records that have a `#[delimited]` layout, quoting only where it is needed.
    pub fn delimited(self) -> Output<D, Delimited> {
        self.format(Delimited::default())
    }
}

impl<D> Output<D, Delimited> {
    shared_options!();

    /// Quotes every field.
    pub fn quote_all(mut self) -> Self {
        self.format.quote_all = true;
        self
    }
}

#[diagnostic::do_not_recommend]
impl Source for Input<Delimited> {
    type Block = FileBlock;
    type Reader = FileReader<DelimitedSplitter>;
}

impl<'a, T: DelimitedRecord + FromRows<'a>> Decode<'a, T> for Input<Delimited> {
    fn open(self, job: &Job) -> Result<Self::Reader> {
        self.open_with(job, Plan::of(T::SHAPE), |format, reading| {
            Ok(DelimitedSplitter::new(
                format.resolve(&reading.plan)?,
                reading,
            ))
        })
    }

    #[inline(always)]
    fn decode(block: &'a FileBlock, index: usize) -> Result<T> {
        block.decode(index)
    }
}
