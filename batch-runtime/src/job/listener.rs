//! Watching a job run.

use std::fmt;

use super::{Counts, Job, Status};
use crate::error::{Error, Place};

/// Is told what a job does; see [`Job::listen`](super::Job::listen). Every method has a default
/// that does nothing.
///
/// `on_read` and `on_process` run around the step function, and so at least once for an item. The
/// other item and chunk methods run after the commit, in input order, and so at most once.
#[expect(unused_variables, reason = "the names document the arguments")]
pub trait Listener: Send + Sync {
    /// The job has started or resumed.
    fn before_job(&self, job: &Job) {}
    /// The job's function has returned.
    fn after_job(&self, job: &Job, status: Status, error: Option<&Error>) {}
    /// A step starts or resumes, with the counts that it has so far.
    fn before_step(&self, job: &Job, step: &str, counts: Counts) {}
    /// A step has ended.
    fn after_step(&self, job: &Job, step: &str, status: Status, counts: Counts) {}
    /// An item has been read, and is about to be processed.
    fn on_read(&self, job: &Job, step: &str, item: Origin<'_>) {}
    /// An item has been processed, with the error if that failed.
    fn on_process(&self, job: &Job, step: &str, item: Origin<'_>, error: Option<&Error>) {}
    /// An item's results have been committed.
    fn on_write(&self, job: &Job, step: &str, item: Origin<'_>) {}
    /// An item had no result, with the broken rule if that is why.
    fn on_filter(&self, job: &Job, step: &str, item: Origin<'_>, broken: Option<&Error>) {}
    /// An item has been skipped.
    fn on_skip(&self, job: &Job, step: &str, item: Origin<'_>, error: &Error) {}
    /// A chunk has been committed, with its own counts.
    fn after_chunk(&self, job: &Job, step: &str, chunk: Counts) {}
}

/// Items that can say where they came from.
pub(crate) trait Located: Sync {
    fn source(&self) -> &str;
    fn place(&self, index: usize) -> Place;
    fn raw(&self, index: usize) -> String;
    fn number(&self, index: usize) -> u64;
}

/// Where an item came from. It displays as `FILE:LINE`, or with the row's key.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub(crate) items: &'a dyn Located,
    pub(crate) index: usize,
}

impl<'a> Origin<'a> {
    /// The name of the file or query.
    pub fn source(self) -> &'a str {
        self.items.source()
    }

    /// The item's line or key.
    pub fn place(self) -> Place {
        self.items.place(self.index)
    }

    /// The line on which the item starts, if it comes from a file.
    pub fn line(self) -> Option<u64> {
        match self.place() {
            Place::Line(line) => Some(line),
            _ => None,
        }
    }

    /// The item's number among all that the step reads, from 1.
    pub fn number(self) -> u64 {
        self.items.number(self.index)
    }

    /// The item as the source had it.
    pub fn raw(self) -> String {
        self.items.raw(self.index)
    }

    pub(crate) fn blame(self, error: Error) -> Error {
        error.at(self.place()).in_source(self.source())
    }
}

impl fmt::Display for Origin<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.place().within(self.source()))
    }
}

impl fmt::Debug for Origin<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
