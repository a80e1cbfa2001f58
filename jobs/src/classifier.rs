use batch_runtime::prelude::*;

use crate::model::{Client, Entry, Transaction};

#[delimited]
struct Mark {
    processor: &'static str,
}

#[group]
struct Marked<'a> {
    #[tag("mark")]
    mark: Mark,
    entry: Entry<'a>,
}

fn process_client(client: Client<'_>) -> Marked<'_> {
    Marked {
        mark: Mark {
            processor: "client",
        },
        entry: Entry::Client(client),
    }
}

fn process_transaction(transaction: Transaction<'_>) -> Marked<'_> {
    Marked {
        mark: Mark {
            processor: "transaction",
        },
        entry: Entry::Transaction(transaction),
    }
}

/// A `match` chooses the processor, so a new kind of entry without one doesn't compile.
#[step(chunk = 1, threads = auto)]
fn process_by_kind(entry: Entry<'_>) -> Marked<'_> {
    match entry {
        Entry::Client(client) => process_client(client),
        Entry::Transaction(transaction) => process_transaction(transaction),
    }
}

/// Prints each entry of a mixed file with the mark of the processor for its kind.
#[job(repeatable)]
pub fn classifier_job(
    job: &Job,
    /// A file of clients and their transactions.
    #[param(default = "files/input/clients-classifier.txt")]
    input: PathBuf,
) -> Result {
    process_by_kind::run(job, from_file(input).delimited(), stdout().labelled())?;
    Ok(())
}
