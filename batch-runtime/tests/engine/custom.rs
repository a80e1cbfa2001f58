//! A source and a sink written against the public traits.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use batch_runtime::Place;
use batch_runtime::engine::{
    Block, Decode, Encode, Feed, Lane, Reader, Saved, Sink, Source, Staged, Staging, Writer,
    Writers,
};
use batch_runtime::prelude::*;
use batch_runtime::testing::{Sandbox, survives_crashes, survives_item_failures};
use serde_json::json;

use crate::support::*;

/// Gives the ids from 1 to `last`, and can't decode 4.
struct Counter {
    last: i32,
    breaks_at: Option<i32>,
}

#[derive(Default)]
struct Ids(Range<i32>);

impl Source for Counter {
    type Block = Ids;
    type Reader = Self;
}

impl Decode<'_, Entry> for Counter {
    fn open(self, _: &Job) -> Result<Self> {
        Ok(self)
    }

    fn decode(block: &Ids, index: usize) -> Result<Entry> {
        match block.0.start + index as i32 {
            4 => Err(Error::of(ErrorKind::Read, "unlucky")),
            id => Ok(Entry::new(id, "ok")),
        }
    }
}

impl Reader for Counter {
    type Block = Ids;

    fn read(self, position: Option<&Saved>, feed: &mut Feed<'_, Ids>) -> Result {
        let next = position.map_or(1, |saved| saved["next"].as_i64().unwrap() as i32);
        for id in next..=self.last {
            if self.breaks_at == Some(id) {
                return Err(Error::of(ErrorKind::Read, "cut off"));
            }
            feed.block.0 = id - feed.block.items() as i32..id + 1;
            if feed.is_due(0) {
                feed.send()?;
            }
        }
        Ok(())
    }
}

impl Block for Ids {
    fn items(&self) -> usize {
        self.0.len()
    }

    fn bytes(&self) -> usize {
        0
    }

    fn clear(&mut self) {
        self.0 = 0..0;
    }

    fn position(&self, items: usize) -> Result<Saved> {
        Ok(json!({"v": 1, "next": self.0.start + items as i32}))
    }

    fn source(&self) -> &str {
        "counter"
    }

    fn place(&self, index: usize) -> Place {
        Place::Key(format!("id={}", self.raw(index)))
    }

    fn raw(&self, index: usize) -> String {
        (self.0.start + index as i32).to_string()
    }
}

/// Keeps the sum of the ids in its checkpoint, and publishes it as a file.
struct Sum {
    path: PathBuf,
    sum: i64,
}

fn sum(sandbox: &Sandbox) -> Sum {
    let path = sandbox.path("sum");
    Sum { path, sum: 0 }
}

impl Sink for Sum {
    /// With whether it has been busy yet, which it is once, for id 7.
    type Encoder = (Lane, AtomicBool);
}

impl Encode<Entry> for Sum {
    fn open(self, writers: &mut Writers<'_>) -> Result<Self::Encoder> {
        Ok((writers.add(self), false.into()))
    }

    fn encode((lane, was_busy): &Self::Encoder, entry: &Entry, staging: &mut Staging) -> Result {
        staging.value(*lane, i64::from(entry.id));
        match entry.id {
            2 => Err(Error::of(ErrorKind::Write, "too even")),
            7 if !was_busy.swap(true, Relaxed) => Err(Error::transient("busy")),
            _ => Ok(()),
        }
    }
}

impl Writer for Sum {
    fn resume(&mut self, saved: Option<&Saved>) -> Result {
        self.sum = saved.and_then(Saved::as_i64).unwrap_or(0);
        Ok(())
    }

    fn append(&mut self, records: Staged<'_>) -> Result {
        self.sum += records.values::<i64>().sum::<i64>();
        Ok(())
    }

    fn sync(&mut self) -> Result<Saved> {
        Ok(self.sum.into())
    }

    fn finish(&mut self) -> Result<Saved> {
        self.sync()
    }

    fn publish(&mut self, finished: &Saved) -> Result<Vec<PathBuf>> {
        std::fs::write(&self.path, finished.to_string())?;
        Ok(vec![self.path.clone()])
    }
}

#[step(chunk = 2, retry = 1)]
fn pass(entry: Entry) -> Entry {
    entry
}

#[test]
fn they_are_exactly_once_too() {
    fn launch(it: &Sandbox) -> batch_runtime::testing::Launcher<'_> {
        let counter = || Counter {
            last: 6,
            breaks_at: None,
        };
        it.steps(move |job| pass::run(job, counter(), (csv(it, "out.csv"), sum(it))))
            .skip_limit(2)
    }
    let db = open(None);
    assert_eq!(counts(&completes(&launch(&db))), [6, 4, 0, 2]);
    assert_eq!(
        (&*db.file("sum"), ids_in(&db.file("out.csv"))),
        ("15", vec![1, 3, 5, 6])
    );
    assert_eq!(
        db.rejects()[1],
        json!({
            "step": "pass", "source": "counter", "key": "id=4", "number": 4,
            "phase": "read", "field": null, "reason": "unlucky", "raw": "4",
        })
    );
    assert_eq!(survives_item_failures(Sandbox::new, launch).unwrap(), 6);
    assert!(survives_crashes(Sandbox::new, launch).unwrap() > 10);
}

#[test]
fn a_retry_forgets_what_the_failed_call_had_staged() {
    let db = open(None);
    let source = || iter([6, 7, 8].map(|id| Entry::new(id, "ok")));
    completes(&db.steps(|job| pass::run(job, source(), (table_and_file(&db, job), sum(&db)))));
    db.assert_table_and_file(&[6, 7, 8]);
    assert_eq!(db.file("sum"), "21");
}

#[test]
fn a_broken_source_is_never_a_skip() {
    let db = open(None);
    let launch = |breaks_at| {
        let db = &db;
        db.steps(move |job| pass::run(job, Counter { last: 9, breaks_at }, table_and_file(db, job)))
            .skip_limit(9)
    };
    assert_eq!(counts(&fails(&launch(Some(8)), "cut off")), [6, 5, 0, 1]);
    completes(&launch(None));
    db.assert_table_and_file(&[1, 2, 3, 5, 6, 7, 8, 9]);
}
