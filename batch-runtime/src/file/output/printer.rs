use std::sync::Arc;

use crate::engine::{Saved, Staged, Writer};
use crate::error::{Context, Result};
use crate::job::Console;

pub(super) struct Printer {
    pub console: Arc<dyn Console>,
    pub top: Vec<u8>,
}

impl Printer {
    fn print(&self, bytes: &[u8]) -> Result {
        self.console
            .print(bytes)
            .while_trying("write to standard output")
    }
}

impl Writer for Printer {
    fn resume(&mut self, saved: Option<&Saved>) -> Result {
        let top = std::mem::take(&mut self.top);
        if saved.is_none() {
            self.print(&top)
        } else {
            Ok(())
        }
    }

    fn append(&mut self, records: Staged<'_>) -> Result {
        self.print(&records.joined())
    }

    fn replay_is_harmless(&self) -> bool {
        true
    }
}
