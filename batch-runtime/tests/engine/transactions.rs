//! Functions that take the step's transaction.

use std::sync::Barrier;

use batch_runtime::db::Dialect;
use batch_runtime::prelude::*;
use batch_runtime::sql::{Select, Statement};

use crate::retry::flaky;
use crate::support::*;

on_each_database!(crate::support::open =>
    a_function_sees_its_earlier_writes_but_not_a_skipped_items,
    a_refusal_by_the_sink_undoes_the_functions_writes,
    a_functions_own_transient_errors_obey_retry,
    a_tasklet_can_be_retried_after_changing_the_schema,
    a_deadlock_is_retried,
);

#[step]
pub fn insert_once(#[tx] tx: &mut Tx, id: i32) -> Result<i32> {
    Entry::new(id, "tasklet").insert(tx).map(|()| id)
}

#[step(chunk = 3)]
fn insert_and_count(entry: Entry, #[tx] tx: &mut Tx) -> Result<Option<Entry>> {
    entry.insert(tx)?;
    let rows = tx.fetch(Select::<Entry>::unchecked("select id, note from entry"))?;
    obey(Entry::new(rows.len() as i32, &entry.note))
}

fn a_function_sees_its_earlier_writes_but_not_a_skipped_items(db: &Db) {
    let counted = || csv(db, "counts.csv");
    let launcher = db.steps(|job| insert_and_count::run(job, entries(db), counted(), &job.db()?));
    let launcher = launcher.skip_limit(2);
    db.given("ok fail ok refuse ok panic");
    assert_eq!(counts(&fails(&launcher, "in.csv:6:")), [3, 2, 0, 1]);
    assert_eq!(db.ids(), [1, 3]);
    db.given("ok fail ok refuse ok ok");
    completes(&launcher);
    assert_eq!(db.ids(), [1, 3, 5, 6]);
    assert_eq!(ids_in(&db.file("counts.csv")), [1, 2, 3, 4]);
}

#[step(chunk = 3)]
fn leave_a_trace(entry: Entry, #[tx] tx: &mut Tx) -> Result<Entry> {
    Entry::new(-entry.id, "trace").insert(tx).map(|()| entry)
}

fn a_refusal_by_the_sink_undoes_the_functions_writes(db: &Db) {
    db.given("ok refuse refuse ok");
    let launcher =
        db.steps(|job| leave_a_trace::run(job, entries(db), job.db()?.insert(), &job.db()?));
    assert_eq!(counts(&completes(&launcher.skip_limit(2))), [4, 2, 0, 2]);
    assert_eq!(db.ids(), [-4, -1, 1, 4]);
}

#[step(chunk = 2, retry = 2)]
fn insert_and_ask(entry: Entry, calls: &Calls, #[tx] tx: &mut Tx) -> Result<Option<Entry>> {
    entry.insert(tx)?;
    flaky(entry, calls)
}

#[step(retry = 2)]
fn insert_and_ask_once(entry: Entry, calls: &Calls, #[tx] tx: &mut Tx) -> Result {
    insert_and_ask(entry, calls, tx).map(drop)
}

fn a_functions_own_transient_errors_obey_retry(db: &Db) {
    let calls = Calls::default();
    db.given("ok 2 ok 3");
    let chunks =
        db.steps(|job| insert_and_ask::run(job, entries(db), discard(), &calls, &job.db()?));
    fails(&chunks, "in.csv:4: the service is busy (tried 3 times)");
    assert_eq!((db.ids(), &*calls.take()), (vec![1, 2], "1 2 2 2 3 4 4 4"));

    let tasklet =
        db.steps(|job| insert_and_ask_once::run(job, Entry::new(9, "4"), &calls, &job.db()?));
    fails(&tasklet, "the service is busy (tried 3 times)");
    assert_eq!(db.ids(), [1, 2]);
    completes(&tasklet);
    assert_eq!((db.ids(), &*calls.take()), (vec![1, 2, 9], "9 9 9 9 9"));
}

#[step(retry = 1)]
fn create_and_ask(calls: &Calls, #[tx] tx: &mut Tx) -> Result {
    tx.script("create table if not exists other (id int)")?;
    insert_and_ask_once(Entry::new(1, "1"), calls, tx)
}

fn a_tasklet_can_be_retried_after_changing_the_schema(db: &Db) {
    let calls = Calls::default();
    completes(&db.steps(|job| create_and_ask::run(job, &calls, &job.db()?)));
    assert_eq!((db.ids(), &*calls.take()), (vec![1], "1 1"));
}

/// On a server, both sides hold their first row before either asks for its second.
fn cross(tx: &mut Tx, [first, second]: [i32; 2], calls: &Calls, meeting: &Barrier) -> Result {
    let raise =
        |id: i32| Statement::unchecked("update tally set n = n + 1 where id = :id").bind("id", &id);
    tx.execute(raise(first))?;
    if calls.add(first) == 1 && tx.dialect() != Dialect::Sqlite {
        meeting.wait();
    }
    // The engine must see through an error that the function has reworded.
    tx.execute(raise(second)).map(drop).map_err(Error::new)
}

#[step]
fn cross_once(calls: &Calls, meeting: &Barrier, #[tx] tx: &mut Tx) -> Result {
    cross(tx, [1, 2], calls, meeting)
}

#[step(chunk = 1)]
fn cross_each(ids: [i32; 2], calls: &Calls, meeting: &Barrier, #[tx] tx: &mut Tx) -> Result<i32> {
    cross(tx, ids, calls, meeting).map(|()| 0)
}

fn a_deadlock_is_retried(db: &Db) {
    db.execute(
        "create table tally (id int primary key, n int); insert into tally values (1, 0), (2, 0)",
    )
    .unwrap();
    let (calls, meeting) = (Calls::default(), Barrier::new(2));
    let outcome = completes(&db.steps(|job| {
        let database = job.db()?;
        std::thread::scope(|scope| {
            let tasklet = scope.spawn(|| cross_once::run(job, &calls, &meeting, &database));
            cross_each::run(job, iter([[2, 1]]), discard(), &calls, &meeting, &database)?;
            tasklet.join().unwrap()
        })
    }));
    assert_eq!(db.rows("select n from tally").unwrap(), ["2", "2"]);
    assert_eq!(
        logged(&outcome, "trying again") > 0,
        db.dialect() != Dialect::Sqlite
    );
}
