//! Running staged SQL, and finding the items that the database refuses.

use std::ops::Range;

use super::piece::Piece;
use super::sink::SqlWriter;
use super::staging::Lane;
use crate::db::Tx;
use crate::error::{Error, ErrorKind, Result};

pub(super) struct Savepoint;

impl Savepoint {
    /// Undoes what `work` wrote if it fails. The outer error says that the transaction is lost.
    pub fn around<T>(tx: &mut Tx, work: impl FnOnce(&mut Tx) -> Result<T>) -> Result<Result<T>> {
        tx.connection().script("savepoint batch_item")?;
        match work(tx) {
            Ok(value) => tx
                .connection()
                .script("release savepoint batch_item")
                .map(|()| Ok(value)),
            Err(error) if error.kind() == ErrorKind::Fatal => Err(error),
            Err(error) => match tx
                .connection()
                .script("rollback to savepoint batch_item; release savepoint batch_item")
            {
                Ok(()) => Ok(Err(error)),
                Err(lost) if lost.kind() == ErrorKind::Transient => Err(lost),
                // A trigger can end the whole transaction; its error says more than ours.
                Err(_) => Err(error.with_kind(ErrorKind::Fatal)),
            },
        }
    }
}

/// A step's SQL writers.
pub(super) struct Statements {
    writers: Vec<(Lane, Box<dyn SqlWriter>)>,
    in_item_order: bool,
    /// How many items to try at once. It halves on a refusal and grows on a success, so each
    /// refusal costs a bounded number of statements however many there are.
    window: usize,
}

impl Statements {
    pub fn new(writers: Vec<(Lane, Box<dyn SqlWriter>)>) -> Self {
        let tables: Vec<_> = writers.iter().map(|(_, writer)| writer.table()).collect();
        let may_meet = |at: usize| {
            tables[..at]
                .iter()
                .any(|other| other.zip(tables[at]).is_none_or(|(a, b)| a == b))
        };
        Self {
            in_item_order: (0..tables.len()).any(may_meet),
            writers,
            window: usize::MAX,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.writers.is_empty()
    }

    /// Writes the piece's items from `from` on, up to the first that the database refuses.
    pub fn write_until_refused(
        &mut self,
        tx: &mut Tx,
        piece: &Piece,
        withdrawn: &[usize],
        mut from: usize,
    ) -> Result<Option<(usize, Error)>> {
        // Something before this item is refused.
        let mut suspect_end = None;
        while from < piece.items.end {
            let size = suspect_end.map_or(self.window, |end: usize| (end - from).div_ceil(2));
            let items = from..piece.items.end.min(from.saturating_add(size));
            match Savepoint::around(tx, |tx| self.write(tx, piece, items.clone(), withdrawn))? {
                Ok(()) => {
                    from = items.end;
                    if suspect_end.is_none() {
                        self.window = self.window.saturating_add(self.window.div_ceil(2));
                    }
                    suspect_end = suspect_end.filter(|&end| end > from);
                }
                Err(error) if error.kind() != ErrorKind::Write => return Err(error),
                Err(error) if items.len() == 1 => {
                    return Ok(Some((from, piece.batch.origin(from).blame(error))));
                }
                Err(_) => {
                    if suspect_end.is_none() {
                        self.window = items.len().div_ceil(2);
                    }
                    suspect_end = Some(items.end);
                }
            }
        }
        Ok(None)
    }

    fn write(
        &mut self,
        tx: &mut Tx,
        piece: &Piece,
        items: Range<usize>,
        withdrawn: &[usize],
    ) -> Result {
        let stride = if self.in_item_order { 1 } else { items.len() };
        for start in items.step_by(stride) {
            for (lane, writer) in &mut self.writers {
                let records = piece.staging.of(*lane, start..start + stride, withdrawn);
                if !records.is_empty() {
                    writer.write(tx.connection(), records)?;
                }
            }
        }
        Ok(())
    }
}
