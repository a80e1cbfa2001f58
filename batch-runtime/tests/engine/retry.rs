//! Calling a function again after a transient error.

use batch_runtime::prelude::*;

use crate::support::*;

/// A note of `2` fails the first two calls for its entry.
pub fn flaky(entry: Entry, calls: &Calls) -> Result<Option<Entry>> {
    match calls.add(entry.id) <= entry.note.parse().unwrap_or(0) {
        true => Err(Error::transient("the service is busy")),
        false => obey(entry),
    }
}

#[step(chunk = 2, retry = 2)]
fn ask(entry: Entry, calls: &Calls) -> Result<Option<Entry>> {
    flaky(entry, calls)
}

#[test]
fn a_transient_error_is_retried_and_never_skipped() {
    let (db, calls) = (open(None), Calls::default());
    db.given("2 fail 1 3");
    let launcher = db.steps(|job| ask::run(job, entries(&db), table_and_file(&db, job), &calls));
    let failed = fails(
        &launcher.skip_limit(9),
        "in.csv:4: the service is busy (tried 3 times)",
    );
    assert_eq!(calls.take(), "1 1 1 2 3 3 4 4 4");
    assert_eq!(counts(&failed), [2, 1, 0, 1]);
}

fn is_timeout(error: &Error) -> bool {
    let cause = error.downcast_ref::<std::io::Error>();
    cause.is_some_and(|cause| cause.kind() == std::io::ErrorKind::TimedOut)
}

#[step(retry = 2, retry_if = is_timeout)]
fn fetch(errors: &[std::io::ErrorKind], calls: &Calls) -> std::io::Result<usize> {
    let call = calls.add("fetch");
    errors
        .get(call - 1)
        .map_or(Ok(call), |&kind| Err(kind.into()))
}

#[test]
fn retry_if_chooses_further_errors() {
    use std::io::ErrorKind::{NotFound, TimedOut};
    for (errors, printed, message) in [
        (&[TimedOut; 2][..], "3\n", ""),
        (&[TimedOut; 3], "", "timed out (tried 3 times)"),
        (&[TimedOut, NotFound], "", "entity not found"),
    ] {
        let (db, calls) = (open(None), Calls::default());
        let outcome = db
            .steps(|job| job.print(fetch::run(job, errors, &calls)?))
            .run();
        assert_eq!((&*outcome.stdout, &*outcome.message()), (printed, message));
    }
}

/// Every other call fails.
#[step(chunk = 10, retry = 1)]
fn remember(entry: Entry, calls: &Calls, #[state] ids: &mut Vec<i32>) -> Result<Option<Entry>> {
    ids.push(entry.id);
    match calls.add(entry.id) % 2 {
        1 => Err(Error::transient("the service is busy")),
        _ => obey(entry),
    }
}

#[test]
fn a_failed_call_leaves_no_trace_in_the_state() {
    let (db, calls) = (open(None), Calls::default());
    db.given("ok filter fail ok");
    let launcher = db.steps(|job| {
        let ids = remember::run(job, entries(&db), csv(&db, "out.csv"), &calls)?.state;
        job.print(format_args!("{ids:?}"))
    });
    assert_eq!(completes(&launcher.skip_limit(1)).stdout, "[1, 2, 4]\n");
    assert_eq!(calls.take(), "1 1 2 2 3 3 4 4");
    assert_eq!(ids_in(&db.file("out.csv")), [1, 4]);
}
