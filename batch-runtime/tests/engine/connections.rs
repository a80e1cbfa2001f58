//! A busy database, and connections that end in the middle of a step.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier};

use batch_runtime::db::Dialect;
use batch_runtime::prelude::*;

use crate::model::add_up_in_tx;
use crate::state::add_up;
use crate::support::*;

on_each_server!(crate::support::open =>
    sessions_that_the_server_ends_are_replaced,
    a_commit_whose_outcome_is_unknown_happens_once,
);

#[step(chunk = 2, commit = each_chunk)]
fn meet_at_three(entry: Entry, meeting: &Barrier) -> Entry {
    if entry.id == 3 {
        meeting.wait();
        meeting.wait();
    }
    entry
}

#[test]
fn a_busy_sqlite_is_waited_for() {
    let (db, meeting) = (open(None), Barrier::new(2));
    db.given("a b c d e");
    let file = db.rows("select file from pragma_database_list").unwrap();
    let rival = rusqlite::Connection::open(&file[0]).unwrap();
    let launcher =
        db.steps(|job| meet_at_three::run(job, entries(&db), job.db()?.insert(), &meeting));
    std::thread::scope(|scope| {
        let running = scope.spawn(|| completes(&launcher));
        meeting.wait();
        let locked = rival.execute_batch("begin immediate; insert into entry values (9, 'rival')");
        meeting.wait();
        std::thread::sleep(std::time::Duration::from_millis(200));
        locked.and_then(|()| rival.execute_batch("commit")).unwrap();
        assert_eq!(counts(&running.join().unwrap()), [5, 5, 0, 0]);
    });
    assert_eq!(db.ids(), [1, 2, 3, 4, 5, 9]);
}

/// Ends the other sessions of the sandbox's own database.
fn end_sessions(db: &Db) {
    if db.dialect() == Dialect::Postgres {
        let end = "select pg_terminate_backend(pid, 10000) from pg_stat_activity
                   where datname = current_database() and usename = current_user and pid <> pg_backend_pid()";
        return db.execute(end).unwrap();
    }
    let others = "select id from information_schema.processlist where db = database() and id <> connection_id()";
    for session in db.rows(others).unwrap() {
        // It may have ended by itself meanwhile.
        let _ = db.execute(&format!("kill {session}"));
    }
}

#[step(chunk = 2, commit = each_chunk)]
fn cut_between_commits(entry: Entry, db: &Db, calls: &Calls) -> Entry {
    if calls.add(entry.id) == 1 && entry.id == 4 {
        end_sessions(db);
    }
    entry
}

#[step(chunk = 2)]
fn cut_within_tx(entry: Entry, db: &Db, calls: &Calls, #[tx] tx: &mut Tx) -> Result<Entry> {
    let entry = cut_between_commits(entry, db, calls);
    entry.insert(tx).map(|()| entry)
}

fn sessions_that_the_server_ends_are_replaced(db: &Db) {
    let calls = Calls::default();
    db.given("a b c d e");
    let staged =
        |job: &Job| cut_between_commits::run(job, entries(db), table_and_file(db, job), db, &calls);
    let direct = |job: &Job| {
        cut_within_tx::run(job, entries(db), csv(db, "out.csv"), db, &calls, &job.db()?)
    };
    for (launcher, expected) in [
        (db.steps(staged), "1 2 3 4 5"),
        (db.steps(direct), "1 2 3 4 3 4 5"),
    ] {
        db.execute("delete from entry").unwrap();
        let outcome = completes(&launcher.skip_limit(9));
        assert_eq!(counts(&outcome), [5, 5, 0, 0]);
        assert_eq!(logged(&outcome, "trying again"), 1);
        assert_eq!(calls.take(), expected);
        db.assert_table_and_file(&[1, 2, 3, 4, 5]);
    }
}

/// Stands before the test server. Of every three commits it loses one on its way there, and the
/// answer to the next.
struct Relay {
    url: String,
    commits: Arc<AtomicUsize>,
}

impl Relay {
    fn before(db: &Db) -> Self {
        let mut url = url::Url::parse(&db.url).unwrap();
        let (port, plain) = match db.dialect() {
            Dialect::Postgres => (5432, "sslmode=disable"),
            _ => (3306, "ssl-mode=disabled"),
        };
        let server = url.socket_addrs(|| Some(port)).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        url.set_host(Some("127.0.0.1")).unwrap();
        url.set_port(Some(listener.local_addr().unwrap().port()))
            .unwrap();
        url.set_query(Some(plain));
        let commits = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&commits);
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (server, commits) = (TcpStream::connect(&*server).unwrap(), counter.clone());
                std::thread::spawn(move || Self::serve(&client, &server, &commits));
            }
        });
        Self {
            url: url.into(),
            commits,
        }
    }

    fn serve(client: &TcpStream, server: &TcpStream, commits: &AtomicUsize) {
        let loses_answer = AtomicBool::new(false);
        let passes = |request: &[u8]| {
            let text = String::from_utf8_lossy(request);
            if !text.contains("select; commit") && !text.contains("commit and no chain") {
                return true;
            }
            let turn = commits.fetch_add(1, SeqCst) % 3;
            loses_answer.store(turn == 1, SeqCst);
            turn != 0
        };
        std::thread::scope(|scope| {
            scope.spawn(|| pump(client, server, passes));
            pump(server, client, |_| !loses_answer.load(SeqCst));
        });
    }
}

fn pump(mut from: &TcpStream, mut to: &TcpStream, passes: impl Fn(&[u8]) -> bool) {
    let (mut buffer, _) = ([0; 1 << 16], to.set_nodelay(true));
    while let Ok(length @ 1..) = from.read(&mut buffer)
        && passes(&buffer[..length])
        && to.write_all(&buffer[..length]).is_ok()
    {}
    let _ = (from.shutdown(Shutdown::Both), to.shutdown(Shutdown::Both));
}

#[step(start_limit = 1)]
fn start_once(#[tx] tx: &mut Tx) -> Result {
    Entry::new(0, "tasklet").insert(tx)
}

fn a_commit_whose_outcome_is_unknown_happens_once(server: &Db) {
    let relay = Relay::before(server);
    let db = &open(Some(&relay.url));
    db.given("ok fail ok refuse ok");
    let launcher = db.steps(|job| {
        start_once::run(job, &job.db()?)?;
        obey::run(job, entries(db), table_and_file(db, job))?;
        add_up::run(
            job,
            entries(db),
            (job.db()?.insert(), csv(db, "totals.csv")),
        )?;
        add_up_in_tx::run(job, entries(db), csv(db, "direct.csv"), &job.db()?)?;
        crate::model::obey_in_parallel::run(job, entries(db), csv(db, "alone.csv"))
    });
    let launcher = launcher.skip_limit(2);
    for first_turn in 0..3 {
        db.execute("delete from entry").unwrap();
        relay.commits.store(first_turn, SeqCst);
        let outcome = completes(&launcher);
        assert!(logged(&outcome, "trying again") > 4);
        assert_eq!(counts(&outcome), [20, 13, 0, 7]);
        assert_eq!(logged(&outcome, ": skipped "), 7);
        assert_eq!(db.rejected_lines(), [2, 4, 2, 4, 2, 4, 2]);
        assert_eq!(db.ids(), [0, 1, 1, 1, 3, 4, 4, 5, 9, 9]);
        let files = ["out.csv", "totals.csv", "direct.csv", "alone.csv"];
        let expected: [&[i32]; 4] = [&[1, 3, 5], &[1, 4, 9], &[1, 4, 9], &[1, 3, 4, 5]];
        assert_eq!(files.map(|name| ids_in(&db.file(name))), expected);
    }
}
