//! From a line to its fields.

use super::slot::Slot;
use crate::error::{Error, Result, excerpt};
use crate::file::input::{Found, Reading, Split, Splitter, line_at};
use crate::record::{Align, Cell, FieldSpec, Rows};

pub struct FixedSplitter {
    reading: Reading,
    layouts: Vec<Ranges>,
    /// Where each character of a line that isn't ASCII starts, and where the line ends.
    offsets: Vec<usize>,
}

/// What one kind of line holds: one layout, or all those of a joined row.
struct Ranges {
    fields: Vec<Slot>,
    length: usize,
    counts_bytes: bool,
}

/// A line, and where it stands in its block's text.
#[derive(Clone, Copy)]
struct Line<'a> {
    text: &'a str,
    start: usize,
    block: &'a [u8],
}

impl FixedSplitter {
    pub(super) fn new(reading: Reading) -> Result<Self> {
        let plan = &reading.plan;
        plan.check_tags(true)?;
        let layouts = plan
            .lines
            .chunks(if plan.is_tagged() {
                1
            } else {
                plan.lines.len()
            })
            .map(|lines| {
                Ok(Ranges {
                    fields: lines
                        .iter()
                        .flat_map(|line| line.layout.fields)
                        .map(Slot::of)
                        .collect(),
                    length: lines
                        .iter()
                        .map(|line| line.layout.positions.length)
                        .max()
                        .unwrap_or(0),
                    counts_bytes: super::counts_utf8(lines[0].layout, reading.encoding)?,
                })
            });
        Ok(Self {
            layouts: layouts.collect::<Result<_>>()?,
            reading,
            offsets: Vec::new(),
        })
    }

    #[inline(always)]
    fn cut(&mut self, layout: usize, line: Line<'_>, cells: &mut Vec<Cell>) -> Result {
        let (ranges, text, strict) = (&self.layouts[layout], line.text, self.reading.strict);
        let is_ascii = text.is_ascii();
        if is_ascii && text.len() == ranges.length {
            cells.extend(
                ranges.fields.iter().map(|field| {
                    field.cell(line.block, line.start + field.spec.range.0, field.width)
                }),
            );
            return Ok(());
        }
        if is_ascii || ranges.counts_bytes {
            return ranges.cut(line, text.len(), |position| position, strict, cells);
        }
        self.offsets.clear();
        self.offsets.resize(text.len() + 1, 0);
        let mut length = 0;
        for (at, byte) in text.bytes().enumerate() {
            self.offsets[length] = at;
            length += usize::from(byte as i8 >= -0x40);
        }
        self.offsets[length] = text.len();
        ranges.cut(
            line,
            length,
            |position| self.offsets[position],
            strict,
            cells,
        )
    }
}

impl Ranges {
    /// `offset` finds a position, up to the line's `length`, in its text.
    #[inline(always)]
    fn cut(
        &self,
        line: Line<'_>,
        length: usize,
        offset: impl Fn(usize) -> usize,
        strict: bool,
        cells: &mut Vec<Cell>,
    ) -> Result {
        let Line { text, start, block } = line;
        if length != self.length {
            let is_too_long = length > self.length
                && text.as_bytes()[offset(self.length)..]
                    .iter()
                    .any(|&byte| byte != b' ');
            if strict || is_too_long {
                return Err(self.wrong_length(text, length));
            }
        }
        for field @ Slot { spec, .. } in &self.fields {
            let (from, to) = spec.range;
            let span = offset(from.min(length))..offset(to.min(length));
            let Some(value) = text.get(span.clone()) else {
                return Err(Error::new("its range of bytes splits a character").in_field(spec.name));
            };
            if to > length
                && !value.trim().is_empty()
                && !(spec.kind.is_text() && spec.side() == Align::Left)
            {
                return Err(self.cut_short(spec, value, length));
            }
            cells.push(field.cell(block, start + span.start, value.len()));
        }
        Ok(())
    }

    #[cold]
    fn wrong_length(&self, text: &str, length: usize) -> Error {
        let (unit, wanted, text) = (
            if self.counts_bytes {
                "bytes"
            } else {
                "characters"
            },
            self.length,
            excerpt(text),
        );
        let advice = if length > wanted {
            "; if its end is filler, declare `#[fixed_length(length = N)]`"
        } else {
            ""
        };
        Error::new(format_args!(
            "the line has {length} {unit}, but a record has {wanted}: {text}{advice}"
        ))
    }

    #[cold]
    fn cut_short(&self, spec: &FieldSpec, value: &str, length: usize) -> Error {
        let (value, end) = (excerpt(value), spec.range.1);
        Error::new(format_args!(
            "{value} may be incomplete: the line ends at {length}, and the field at {end}"
        ))
        .in_field(spec.name)
    }
}

impl Splitter for FixedSplitter {
    #[inline(always)]
    fn split(&mut self, rows: &mut Rows, at: usize, is_whole: bool) -> Result<Option<Split>> {
        let Some((line_end, end)) = line_at(rows.text.as_bytes(), at, is_whole) else {
            return Ok(None);
        };
        let (text, plan) = (&rows.text[at..line_end], &self.reading.plan);
        let is_blank = text.trim_start().is_empty()
            && !(self.reading.strict && text.len() == self.layouts[0].length);
        let found = match plan
            .lines
            .iter()
            .position(|line| line.tag.is_none_or(|tag| text.starts_with(tag)))
        {
            _ if is_blank => Found::Blank,
            Some(layout) => match self.cut(
                layout,
                Line {
                    text,
                    start: at,
                    block: rows.text.as_bytes(),
                },
                &mut rows.cells,
            ) {
                Ok(()) => Found::Row(layout as u32),
                Err(error) => Found::Fault(Some(layout as u32), error),
            },
            None => {
                let longest = plan
                    .lines
                    .iter()
                    .filter_map(|line| line.tag)
                    .map(str::len)
                    .max()
                    .unwrap_or(0);
                Found::Fault(
                    None,
                    plan.unknown_tag(&text[..text.ceil_char_boundary(longest)]),
                )
            }
        };
        Ok(Some(Split {
            found,
            end,
            lines: 1,
        }))
    }
}
