//! Encoded results, waiting for their commit. Each is marked with its input item, so that an item
//! can be withdrawn from every sink and a write can be replayed.

use std::any::Any;
use std::borrow::Cow;
use std::ops::Range;

use crate::buffer::reclaim;
use crate::error::{Error, Result};

/// The part of the staging area that belongs to one writer.
#[derive(Debug, Clone, Copy)]
pub struct Lane(pub(super) usize);

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    values: Vec<Box<dyn Any + Send>>,
    marks: Vec<Mark>,
}

/// One record: its input item, and where it ends in `bytes`, or else in `values`.
#[derive(Clone, Copy)]
struct Mark {
    item: u32,
    end: u32,
}

/// Where sinks put the results of consecutive items.
#[derive(Default)]
pub struct Staging {
    lanes: Vec<Buffer>,
    pub(super) item: u32,
    pub(super) bytes: usize,
}

impl Staging {
    /// Stages the bytes that `encode` appends as one record.
    #[inline(always)]
    pub fn bytes(&mut self, lane: Lane, encode: impl FnOnce(&mut Vec<u8>) -> Result) -> Result {
        let buffer = &mut self.lanes[lane.0];
        let start = buffer.bytes.len();
        let end = encode(&mut buffer.bytes).and_then(|()| {
            u32::try_from(buffer.bytes.len()).map_err(|_| {
                Error::fatal("one chunk's output is over 4 GiB; use a smaller `chunk`")
            })
        });
        let end = end.inspect_err(|_| buffer.bytes.truncate(start))?;
        buffer.marks.push(Mark {
            item: self.item,
            end,
        });
        self.bytes += end as usize - start + size_of::<Mark>();
        Ok(())
    }

    /// Stages a value as one record. A lane holds either values or bytes.
    pub fn value<T: Any + Send>(&mut self, lane: Lane, value: T) {
        let buffer = &mut self.lanes[lane.0];
        buffer.values.push(Box::new(value));
        buffer.marks.push(Mark {
            item: self.item,
            end: buffer.values.len() as u32,
        });
        self.bytes += size_of::<T>() + 64;
    }

    pub(super) fn reset(&mut self, lanes: usize) {
        self.lanes.resize_with(lanes, Buffer::default);
        for buffer in &mut self.lanes {
            reclaim(&mut buffer.bytes, 0);
            buffer.values.clear();
            reclaim(&mut buffer.marks, Mark { item: 0, end: 0 });
        }
        self.bytes = 0;
    }

    /// Drops the records of `item` and all later ones.
    pub(super) fn forget_from(&mut self, item: usize) {
        for buffer in &mut self.lanes {
            let marks = &mut buffer.marks;
            marks.truncate(marks.partition_point(|mark| (mark.item as usize) < item));
            let end = marks.last().map_or(0, |mark| mark.end as usize);
            buffer.bytes.truncate(end);
            buffer.values.truncate(end);
        }
    }

    /// The records of `items`, but for the `withdrawn` ones, which are in order.
    pub(super) fn of<'a>(
        &'a self,
        lane: Lane,
        items: Range<usize>,
        withdrawn: &'a [usize],
    ) -> Staged<'a> {
        let within = |end| withdrawn.partition_point(|&item| item < end);
        let withdrawn = &withdrawn[within(items.start)..within(items.end)];
        Staged {
            buffer: &self.lanes[lane.0],
            start: items.start,
            end: items.end,
            withdrawn,
        }
    }
}

/// The records that one writer is to write, in input order.
#[derive(Clone, Copy)]
pub struct Staged<'a> {
    buffer: &'a Buffer,
    start: usize,
    end: usize,
    withdrawn: &'a [usize],
}

impl<'a> Staged<'a> {
    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.kept().next().is_none()
    }

    /// Each record's bytes.
    pub fn records(self) -> impl Iterator<Item = &'a [u8]> {
        self.kept()
            .flatten()
            .filter_map(move |mark| self.buffer.bytes.get(self.span(mark..mark + 1)))
    }

    /// The same bytes, with neighbouring records joined.
    pub fn runs(self) -> impl Iterator<Item = &'a [u8]> {
        self.kept()
            .filter_map(move |marks| self.buffer.bytes.get(self.span(marks)))
    }

    /// All the bytes at once, which takes a copy only if an item in between was withdrawn.
    pub fn joined(self) -> Cow<'a, [u8]> {
        let mut runs = self.runs();
        let mut joined = Cow::Borrowed(runs.next().unwrap_or_default());
        runs.for_each(|run| joined.to_mut().extend_from_slice(run));
        joined
    }

    /// Each record that was staged as a `T`.
    pub fn values<T: Any>(self) -> impl Iterator<Item = &'a T> {
        self.kept()
            .flatten()
            .filter_map(move |mark| self.buffer.values.get(mark)?.downcast_ref())
    }

    /// The ranges of marks between withdrawn items; none is empty.
    fn kept(self) -> impl Iterator<Item = Range<usize>> {
        let first_of = move |item| {
            self.buffer
                .marks
                .partition_point(|mark| (mark.item as usize) < item)
        };
        let starts = std::iter::once(self.start).chain(self.withdrawn.iter().map(|item| item + 1));
        let ends = self.withdrawn.iter().copied().chain([self.end]);
        starts
            .zip(ends)
            .map(move |(start, end)| first_of(start)..first_of(end))
            .filter(|marks| !marks.is_empty())
    }

    #[inline]
    fn span(self, marks: Range<usize>) -> Range<usize> {
        let end_of = |mark: usize| self.buffer.marks[mark].end as usize;
        marks.start.checked_sub(1).map_or(0, end_of)..end_of(marks.end - 1)
    }
}
