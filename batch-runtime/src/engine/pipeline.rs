//! Reading, processing and committing at once, for a function that keeps nothing between items.
//!
//! The reader hands each block to the workers, and a ticket for its results to the committer.
//! Tickets keep the input's order, and their bounded queue bounds the memory.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, SyncSender, channel, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use super::call::Handler;
use super::committer::{Committer, Snapshot};
use super::mapper::{Mapper, Shared};
use super::pace::{BLOCK_BYTES, COMMIT_INTERVAL};
use super::piece::{Batch, Input, Piece};
use super::source::{Block, Reader};
use crate::error::{Error, Result};

/// Enough blocks to keep the workers busy during a commit.
const QUEUED_BLOCKS: usize = 24;
/// The most that waits for one commit.
const HELD_BYTES: usize = 10 << 20;

enum Ticket {
    Block {
        pieces: Receiver<Piece>,
        items: usize,
    },
    /// Stands for the extra memory of an oversized block.
    Ballast,
    End(Result),
}

type Task<B> = (Batch<B>, SyncSender<Piece>);

/// The blocks that wait for a worker.
pub(super) struct Tasks<'a, B, E> {
    shared: &'a Shared<'a>,
    encoder: &'a E,
    queue: Mutex<Receiver<Task<B>>>,
}

impl<B: Block, E> Tasks<'_, B, E> {
    /// Processes blocks until there are no more, or the step ends.
    pub fn work(&self, handler: &mut dyn Handler<B, E, ()>) {
        let mut mapper = Mapper {
            shared: self.shared,
            encoder: self.encoder,
            handler,
            state: &mut (),
        };
        let next = || {
            self.queue
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .recv()
                .ok()
        };
        while let Some((batch, results)) = next() {
            let mut start = 0;
            while start < batch.items {
                if self.shared.pace.is_halted() {
                    return;
                }
                let (mut piece, failure) = mapper.map(&batch, start..batch.items, &[], None);
                if let Some(error) = failure {
                    piece.fail_at(piece.items.end, self.shared.policy.chunk, error);
                }
                let is_last = piece.ending.is_some();
                start = piece.items.end;
                if results.send(piece).is_err() || is_last {
                    return;
                }
            }
        }
    }
}

/// `workers` runs on the calling thread, so a function without `threads` needn't be `Send`.
pub(super) fn run<R: Reader, E>(
    input: Input<R>,
    encoder: &E,
    committer: &mut Committer<'_, '_>,
    workers: impl FnOnce(&Tasks<'_, R::Block, E>),
) -> Result {
    let shared = committer.shared;
    let (ticket_sender, tickets) = sync_channel(QUEUED_BLOCKS * BLOCK_BYTES / shared.pace.bytes);
    let (task_sender, queue) = channel();
    std::thread::scope(|scope| {
        scope.spawn(move || read(input, shared, &ticket_sender, task_sender));
        let committing = scope.spawn(move || {
            let outcome = super::guarded(|| {
                Gatherer {
                    committer,
                    held: Vec::new(),
                    held_bytes: 0,
                    due: None,
                }
                .run(&tickets)
            });
            shared.pace.halt();
            outcome
        });
        workers(&Tasks {
            shared,
            encoder,
            queue: Mutex::new(queue),
        });
        committing
            .join()
            .unwrap_or_else(|payload| Err(Error::from_panic(&*payload)))
    })
}

fn read<R: Reader>(
    input: Input<R>,
    shared: &Shared<'_>,
    tickets: &SyncSender<Ticket>,
    tasks: Sender<Task<R::Block>>,
) {
    let outcome = input.drain(&shared.pace, |batch| {
        let (results, pieces) = sync_channel(1);
        let ballast = (batch.block.bytes() / shared.pace.bytes)
            .saturating_sub(1)
            .min(QUEUED_BLOCKS / 2);
        tickets
            .send(Ticket::Block {
                pieces,
                items: batch.items,
            })
            .is_ok()
            && tasks.send((batch, results)).is_ok()
            && (0..ballast).all(|_| tickets.send(Ticket::Ballast).is_ok())
    });
    drop(tasks);
    let _ = tickets.send(Ticket::End(outcome));
}

/// Collects pieces in order, and commits them when enough time has passed or enough is held.
struct Gatherer<'c, 'a, 'j> {
    committer: &'c mut Committer<'a, 'j>,
    held: Vec<Piece>,
    held_bytes: usize,
    due: Option<Instant>,
}

impl Gatherer<'_, '_, '_> {
    fn run(mut self, tickets: &Receiver<Ticket>) -> Result {
        let outcome = loop {
            match self.receive(tickets)? {
                Ticket::Ballast => {}
                Ticket::End(outcome) => break outcome,
                Ticket::Block { pieces, items } => {
                    let mut done = 0;
                    while done < items {
                        let piece = self.receive(&pieces)?;
                        // A slow sink may have a whole queue of results still before it.
                        if let Err(stopped) = self.committer.shared.job.check_stop() {
                            return self.commit().and(Err(stopped));
                        }
                        done = piece.items.end;
                        self.take(piece)?;
                    }
                }
            }
        };
        self.commit().and(outcome)
    }

    fn receive<T>(&mut self, from: &Receiver<T>) -> Result<T> {
        while let Some(due) = self.due {
            match due
                .checked_duration_since(Instant::now())
                .map(|left| from.recv_timeout(left))
            {
                Some(Ok(next)) => return Ok(next),
                Some(Err(RecvTimeoutError::Disconnected)) => break,
                Some(Err(RecvTimeoutError::Timeout)) | None if self.held.is_empty() => {
                    let is_pending = self.committer.advance_written()?;
                    self.due = is_pending.then(|| Instant::now() + COMMIT_INTERVAL / 2);
                }
                Some(Err(RecvTimeoutError::Timeout)) | None => self.commit()?,
            }
        }
        from.recv()
            .map_err(|_| Error::fatal("a thread of the step ended unexpectedly"))
    }

    fn take(&mut self, mut piece: Piece) -> Result {
        let shared = self.committer.shared;
        self.due
            .get_or_insert_with(|| Instant::now() + COMMIT_INTERVAL);
        let ending = if self.committer.can_write_ahead() {
            self.committer.write_ahead(&mut piece)?;
            let ending = piece.ending.take();
            shared.recycle(piece);
            ending
        } else {
            self.held_bytes += piece.staging.bytes + piece.batch.block.bytes();
            self.held.push_mut(piece).ending.clone()
        };
        if ending.is_some() || self.held_bytes >= HELD_BYTES || shared.job.settings.crash.is_some()
        {
            self.commit()?;
        }
        ending.map_or(Ok(()), Err)
    }

    /// Commits all that is held, or all before the chunk that ends the step.
    fn commit(&mut self) -> Result {
        (self.due, self.held_bytes) = (None, 0);
        while !self.held.is_empty() {
            let count = self
                .committer
                .commit(&mut self.held, &Snapshot::default())?
                .unwrap_or(0);
            for mut piece in self.held.drain(..count) {
                piece.ending.take().map_or(Ok(()), Err)?;
                self.committer.shared.recycle(piece);
            }
            if !self.held.is_empty() {
                self.committer.shared.job.check_stop()?;
            }
        }
        self.committer.commit_written()
    }
}
