//! Whole chunks on their way from the source to their commit.

use std::ops::Range;
use std::sync::Arc;

use super::pace::Pace;
use super::source::{Block, Feed, Lent, Reader, Saved};
use super::staging::Staging;
use crate::error::{Error, Place, Result};
use crate::job::{Counts, Job, Listener, Located, Origin};

/// A block as the engine passes it on. Its first item starts a chunk.
pub(super) struct Batch<B: ?Sized> {
    pub block: Arc<B>,
    pub items: usize,
    /// How many items the step read before it.
    pub before: u64,
}

impl<B: Block + ?Sized> Batch<B> {
    pub fn origin(&self, index: usize) -> Origin<'_> {
        Origin { items: self, index }
    }
}

impl<B: Block + ?Sized> Located for Batch<B> {
    fn source(&self) -> &str {
        self.block.source()
    }

    fn place(&self, index: usize) -> Place {
        self.block.place(index)
    }

    fn raw(&self, index: usize) -> String {
        self.block.raw(index)
    }

    fn number(&self, index: usize) -> u64 {
        self.before + index as u64 + 1
    }
}

/// An open source, and where it is to go on.
pub(super) struct Input<R> {
    pub reader: R,
    pub position: Option<Saved>,
    pub read: u64,
}

impl<R: Reader> Input<R> {
    /// Reads to the end, or until `deliver` returns false.
    pub fn drain(
        self,
        pace: &Pace<'_>,
        mut deliver: impl FnMut(Batch<R::Block>) -> bool,
    ) -> Result {
        let (mut lent, mut before) = (Lent::default(), self.read);
        let mut outlet = |block, items| {
            let block = Arc::new(block);
            if pace.is_halted()
                || !deliver(Batch {
                    block: Arc::clone(&block),
                    items,
                    before,
                })
            {
                return Err(Error::fatal("the step is ending"));
            }
            before += items as u64;
            Ok(lent.exchange(block))
        };
        super::guarded(|| Feed::drain(self.reader, self.position.as_ref(), pace, &mut outlet))
    }
}

/// Consecutive chunks of one block, processed and staged. Each list is in input order.
pub(super) struct Piece {
    pub batch: Batch<dyn Block>,
    pub items: Range<usize>,
    pub staging: Staging,
    /// With the broken rule, if that is why.
    pub filtered: Vec<(usize, Option<Error>)>,
    /// The items that failed before they reached the database.
    pub failed: Vec<(usize, Error)>,
    /// The items that the database refused in the present transaction.
    pub refused: Vec<(usize, Error)>,
    /// Why the step ends after this piece.
    pub ending: Option<Error>,
}

impl Piece {
    /// Drops the chunk of the item that fails the step, and all after it.
    pub fn fail_at(&mut self, index: usize, chunk: usize, error: Error) {
        self.ending = Some(self.batch.origin(index).blame(error));
        let end = index - index % chunk;
        self.items.end = end;
        self.filtered.retain(|(index, _)| *index < end);
        self.failed.retain(|(index, _)| *index < end);
        self.refused.retain(|(index, _)| *index < end);
    }

    pub fn skipped(&self) -> Vec<&(usize, Error)> {
        let mut skipped: Vec<_> = self.failed.iter().chain(&self.refused).collect();
        skipped.sort_by_key(|(index, _)| index);
        skipped
    }

    pub fn withdrawn(&self) -> Vec<usize> {
        self.skipped()
            .into_iter()
            .map(|(index, _)| *index)
            .collect()
    }

    pub fn counts(&self) -> Counts {
        let (read, filtered) = (self.items.len() as u64, self.filtered.len() as u64);
        let skipped = (self.failed.len() + self.refused.len()) as u64;
        Counts {
            read,
            written: read - filtered - skipped,
            filtered,
            skipped,
        }
    }

    /// Tells a listener of each item and chunk, once they are committed.
    pub fn announce(&self, listener: &dyn Listener, job: &Job, step: &str, chunk: usize) {
        let (mut skipped, mut filtered) = (
            self.skipped().into_iter().peekable(),
            self.filtered.iter().peekable(),
        );
        let mut counts = Counts::default();
        for index in self.items.clone() {
            let item = self.batch.origin(index);
            counts.read += 1;
            if let Some((_, error)) = skipped.next_if(|(at, _)| *at == index) {
                counts.skipped += 1;
                listener.on_skip(job, step, item, error);
            } else if let Some((_, broken)) = filtered.next_if(|(at, _)| *at == index) {
                counts.filtered += 1;
                listener.on_filter(job, step, item, broken.as_ref());
            } else {
                counts.written += 1;
                listener.on_write(job, step, item);
            }
            if counts.read == chunk as u64 || index + 1 == self.items.end {
                listener.after_chunk(job, step, std::mem::take(&mut counts));
            }
        }
    }
}
