//! Random inputs, chunks and limits, against a reference that takes one item at a time.

use std::collections::BTreeSet;

use batch_runtime::db::Dialect;
use batch_runtime::prelude::*;
use fastrand::Rng;

use crate::state::{add_up, keep_and_add, keep_first};
use crate::support::*;

on_each_database!(crate::support::open => every_way_of_running_agrees_with_the_reference);

#[derive(Debug, Clone, Copy, PartialEq)]
enum Way {
    Plain,
    FileOnly,
    Threads,
    EachChunk,
    Total,
    Keys,
    KeysAndTotal,
    Transaction,
}
use Way::*;

#[step(chunk = 1, threads = 3)]
pub fn obey_in_parallel(entry: Entry) -> Result<Option<Entry>> {
    obey(entry)
}

#[step(chunk = 1, commit = each_chunk)]
fn obey_in_turn(entry: Entry) -> Result<Option<Entry>> {
    obey(entry)
}

#[step(chunk = 2)]
pub fn add_up_in_tx(
    entry: Entry,
    #[state] total: &mut i32,
    #[tx] tx: &mut Tx,
) -> Result<Option<Entry>> {
    if entry.note != "filter" {
        Entry::new(*total + entry.id, &entry.note).insert(tx)?;
    }
    add_up(entry, total)
}

fn run(way: Way, db: &Db, job: &Job) -> Result {
    let (source, both, file) = (entries(db), table_and_file(db, job), csv(db, "out.csv"));
    match way {
        Plain => obey::run(job, source, both).map(drop),
        FileOnly => obey::run(job, source, file).map(drop),
        Threads => obey_in_parallel::run(job, source, both).map(drop),
        EachChunk => obey_in_turn::run(job, source, both).map(drop),
        Total => add_up::run(job, source, both).map(drop),
        Keys => keep_first::run(job, source, both).map(drop),
        KeysAndTotal => keep_and_add::run(job, source, both).map(drop),
        Transaction => add_up_in_tx::run(job, source, file, &job.db()?).map(drop),
    }
}

#[derive(Debug, Clone, Default)]
struct Reference {
    read: usize,
    written: Vec<i32>,
    rejected: Vec<u64>,
    seen: BTreeSet<i32>,
    total: i32,
}

impl Reference {
    /// What is committed when the step ends.
    fn of(way: Way, items: &[(i32, &str)], chunk: usize, limit: usize) -> Self {
        let mut committed = Self::default();
        for chunk in items.chunks(chunk) {
            let mut next = committed.clone();
            if !chunk.iter().all(|&item| next.take(way, item)) || next.rejected.len() > limit {
                break;
            }
            committed = next;
        }
        committed
    }

    /// False if the item ends the step.
    fn take(&mut self, way: Way, (id, note): (i32, &str)) -> bool {
        self.read += 1;
        let is_duplicate = matches!(way, Keys | KeysAndTotal) && self.seen.contains(&id);
        match note {
            "unique" if is_duplicate => return false,
            _ if is_duplicate && note != "garbled" => {}
            "fatal" => return false,
            "garbled" | "fail" => self.rejected.push(self.read as u64),
            "refuse" if way != FileOnly => self.rejected.push(self.read as u64),
            _ => {
                self.seen.insert(id);
                if note != "filter" || way != KeysAndTotal {
                    self.total += id;
                }
                if note != "filter" {
                    let adds_up = matches!(way, Total | KeysAndTotal | Transaction);
                    self.written.push(if adds_up { self.total } else { id });
                }
            }
        }
        true
    }
}

fn check(db: &Db, way: Way, seed: u64) {
    let mut random = Rng::with_seed(seed * 8 + way as u64);
    let mut notes = vec!["filter", "fail", "garbled", "refuse", "refuse", "unique"];
    notes.extend(["ok"].repeat(random.usize(..20)));
    notes.extend(["fatal"].repeat(random.usize(..2)));
    let length = random.usize(..40);
    let item = |_| (random.i32(1..25), notes[random.usize(..notes.len())]);
    let mut items = Vec::from_iter((0..length).map(item));
    let (chunk, mut limit) = (random.usize(1..8), random.usize(..10));

    db.execute("delete from entry").unwrap();
    loop {
        let case = format!("{way:?}, seed {seed}, chunk {chunk}, limit {limit}: {items:?}");
        db.put(
            "in.csv",
            &String::from_iter(items.iter().map(|&(id, note)| line(id, note))),
        );
        let launcher = db.steps(|job| run(way, db, job)).chunk(chunk);
        let outcome = launcher.skip_limit(limit as u64).run();

        let Reference {
            read,
            written,
            rejected,
            ..
        } = Reference::of(way, &items, chunk, limit);
        let filtered = read - written.len() - rejected.len();
        let expected = [read, written.len(), filtered, rejected.len()].map(|count| count as u64);
        assert_eq!(counts(&outcome), expected, "{case}: {:?}", outcome.error);
        assert_eq!(outcome.error.is_none(), read == length, "{case}");
        assert_eq!(db.rejected_lines(), rejected, "{case}");
        let mut rows = if way == FileOnly {
            Vec::new()
        } else {
            written.clone()
        };
        rows.sort();
        assert_eq!(db.ids(), rows, "{case}");
        if read == length {
            return assert_eq!(ids_in(&db.file("out.csv")), written, "{case}");
        }
        for (_, note) in &mut items[read..] {
            if matches!(*note, "fatal" | "unique") {
                *note = "ok";
            }
        }
        limit += random.usize(4..20);
    }
}

fn every_way_of_running_agrees_with_the_reference(db: &Db) {
    let usual = if db.dialect() == Dialect::Sqlite {
        12
    } else {
        2
    };
    let seeds = std::env::var("BATCH_TEST_SEEDS").map_or(usual, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        for way in [
            Plain,
            FileOnly,
            Threads,
            EachChunk,
            Total,
            Keys,
            KeysAndTotal,
            Transaction,
        ] {
            check(db, way, seed);
        }
    }
}
