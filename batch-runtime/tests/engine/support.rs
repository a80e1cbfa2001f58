use std::fmt::Display;
use std::ops::Deref;
use std::sync::Mutex;

use batch_runtime::db::Dialect;
use batch_runtime::engine::{Decode, Encode};
use batch_runtime::prelude::*;
use batch_runtime::sql::Statement;
use batch_runtime::testing::{Launcher, Outcome, Sandbox};
use serde_json::Value;

pub const SQLITE: &str = "sqlite::memory:";
/// It has no key, so that a row written twice shows.
pub const TABLE: &str =
    "create table entry (id int not null, note varchar(20) not null, check (note <> 'refuse'))";

/// A sandbox that has the table `entry`.
pub struct Db {
    pub sandbox: Sandbox,
    pub url: String,
}

pub fn open(url: Option<&str>) -> Db {
    let url = url.unwrap_or(SQLITE).to_owned();
    let sandbox = Sandbox::on(&url).unwrap();
    sandbox.execute(TABLE).unwrap();
    Db { sandbox, url }
}

impl Deref for Db {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Db {
    pub fn dialect(&self) -> Dialect {
        match self.url.split(':').next() {
            Some("sqlite") => Dialect::Sqlite,
            Some("postgres" | "postgresql") => Dialect::Postgres,
            _ => Dialect::MySql,
        }
    }

    pub fn put(&self, name: &str, text: &str) {
        self.write(name, text).unwrap();
    }

    /// Writes `in.csv`, with an entry for each word.
    pub fn given(&self, notes: &str) {
        self.put("in.csv", &numbered(notes));
    }

    #[track_caller]
    pub fn file(&self, name: &str) -> String {
        self.read(name).unwrap()
    }

    pub fn files(&self) -> Vec<String> {
        let files = self.contents().unwrap().files;
        files.keys().map(|it| it.display().to_string()).collect()
    }

    pub fn ids(&self) -> Vec<i32> {
        let rows = self.rows("select id from entry order by id").unwrap();
        rows.iter().map(|id| id.parse().unwrap()).collect()
    }

    #[track_caller]
    pub fn assert_table_and_file(&self, ids: &[i32]) {
        assert_eq!(self.ids(), ids);
        assert_eq!(ids_in(&self.file("out.csv")), ids);
    }

    pub fn rejects(&self) -> Vec<Value> {
        let lines = self.file("rejects.jsonl");
        lines.lines().map(|line| line.parse().unwrap()).collect()
    }

    pub fn rejected_lines(&self) -> Vec<u64> {
        let line = |reject: &Value| reject["line"].as_u64().unwrap();
        self.rejects().iter().map(line).collect()
    }
}

#[table("entry")]
#[delimited(separator = ',')]
#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub id: i32,
    pub note: String,
}

impl Entry {
    pub fn new(id: i32, note: &str) -> Self {
        let note = note.into();
        Self { id, note }
    }

    pub fn insert(&self, tx: &mut Tx) -> Result {
        let insert = Statement::unchecked("insert into entry values (:id, :note)");
        tx.execute(insert.bind("id", &self.id).bind("note", &self.note))
            .map(drop)
    }
}

/// Does what the entry's note says. The database refuses `refuse`, and `garbled` can't be read.
#[step(chunk = 3)]
pub fn obey(entry: Entry) -> Result<Option<Entry>> {
    match entry.note.as_str() {
        "filter" => Ok(None),
        "fail" => Err(Error::new("told to fail").in_field("note")),
        "fatal" => Err(Error::fatal("told to end")),
        "panic" => panic!("told to panic"),
        _ => Ok(Some(entry)),
    }
}

pub fn line(id: i32, note: &str) -> String {
    match note {
        "garbled" => format!("#{id},{note}\n"),
        _ => format!("{id},{note}\n"),
    }
}

pub fn numbered(notes: &str) -> String {
    let notes = (1..).zip(notes.split_whitespace());
    notes.map(|(id, note)| line(id, note)).collect()
}

pub fn ids_in(text: &str) -> Vec<i32> {
    let id = |line: &str| line.split(',').next().unwrap().parse().unwrap();
    text.lines().map(id).collect()
}

pub fn entries(sandbox: &Sandbox) -> impl for<'a> Decode<'a, Entry> + use<> {
    from_file(sandbox.path("in.csv")).delimited()
}

pub fn csv(sandbox: &Sandbox, name: &str) -> impl Encode<Entry> + use<> {
    to_file(sandbox.path(name)).delimited()
}

pub fn table_and_file(sandbox: &Sandbox, job: &Job) -> impl Encode<Entry> + use<> {
    (job.db().unwrap().insert(), csv(sandbox, "out.csv"))
}

/// From `in.csv` to the table and `out.csv`.
pub fn import(sandbox: &Sandbox) -> Launcher<'_> {
    sandbox.steps(|job| obey::run(job, entries(sandbox), table_and_file(sandbox, job)))
}

/// From `in.csv` to `out.csv` alone.
pub fn copy(sandbox: &Sandbox) -> Launcher<'_> {
    sandbox.steps(|job| obey::run(job, entries(sandbox), csv(sandbox, "out.csv")))
}

/// Read, written, filtered and skipped.
pub fn counts(outcome: &Outcome) -> [u64; 4] {
    let counts = outcome.counts();
    [counts.read, counts.written, counts.filtered, counts.skipped]
}

#[track_caller]
pub fn completes(launcher: &Launcher<'_>) -> Outcome {
    launcher.run().completed().unwrap()
}

#[track_caller]
pub fn fails(launcher: &Launcher<'_>, reason: &str) -> Outcome {
    let outcome = launcher.run();
    let message = outcome.message();
    assert!(message.contains(reason), "{message:?} lacks {reason:?}");
    outcome
}

pub fn logged(outcome: &Outcome, text: &str) -> usize {
    let lines = outcome.log.iter();
    lines.filter(|line| line.contains(text)).count()
}

/// What a test's functions were called with.
#[derive(Default)]
pub struct Calls(Mutex<Vec<String>>);

impl Calls {
    /// Returns how often it has now had this call.
    pub fn add(&self, call: impl Display) -> usize {
        let (mut calls, call) = (self.0.lock().unwrap(), call.to_string());
        calls.push(call.clone());
        calls.iter().filter(|earlier| **earlier == call).count()
    }

    pub fn take(&self) -> String {
        std::mem::take(&mut *self.0.lock().unwrap()).join(" ")
    }
}
