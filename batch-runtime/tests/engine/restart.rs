//! What may have changed between a failure and its restart.

use batch_runtime::prelude::*;
use batch_runtime::sql::Select;
use batch_runtime::testing::Launcher;

use crate::state::keep_first;
use crate::support::*;

on_each_database!(crate::support::open =>
    a_changed_prefix_is_refused_once_rows_are_committed,
    a_changed_prefix_starts_a_file_step_over,
    a_missing_or_short_part_file_is_an_error,
    instances_that_share_a_destination_keep_their_rows_apart,
    a_scan_starts_over,
    the_history_may_be_in_another_database,
);

fn a_changed_prefix_is_refused_once_rows_are_committed(db: &Db) {
    db.given("a b c fatal");
    fails(&import(db), "in.csv:4:");
    db.given("a B c d");
    fails(
        &import(db),
        "in.csv has changed in the part that was already read",
    );
    assert_eq!(db.ids(), [1, 2, 3]);
    db.given("a b c d");
    completes(&import(db));
    db.assert_table_and_file(&[1, 2, 3, 4]);
}

fn a_changed_prefix_starts_a_file_step_over(db: &Db) {
    let launcher = db.steps(|job| keep_first::run(job, entries(db), csv(db, "out.csv")));
    let launcher = launcher.skip_limit(1);
    db.given("a fail fatal");
    assert_eq!(counts(&fails(&launcher, "in.csv:3:")), [2, 1, 0, 1]);
    db.given("A b fail");
    let outcome = completes(&launcher);
    assert_eq!(logged(&outcome, "starts over"), 1);
    assert_eq!(counts(&outcome), [3, 2, 0, 1]);
    assert_eq!(db.file("out.csv"), "1,A\n2,b\n");
    assert_eq!(db.rejected_lines(), [3]);
    assert_eq!(db.files(), ["in.csv", "out.csv", "rejects.jsonl"]);
}

fn a_missing_or_short_part_file_is_an_error(db: &Db) {
    db.given("a b ç fatal");
    fails(&copy(db), "in.csv:4:");
    db.given("a b ç d");
    let part = db.files().remove(0);
    let committed = db.file(&part);
    assert_eq!(committed, "1,a\n2,b\n3,ç\n");

    std::fs::remove_file(db.path(&part)).unwrap();
    fails(&copy(db), "is missing or shorter");
    db.put(&part, committed.trim_end());
    fails(&copy(db), "is missing or shorter");
    assert!(!db.path("out.csv").exists());

    let torn = [committed.as_bytes(), b"4,uncommitted \xc3"].concat();
    db.write(&part, torn).unwrap();
    completes(&copy(db));
    assert_eq!(db.file("out.csv"), numbered("a b ç d"));
}

#[job]
fn copy_job(job: &Job, input: PathBuf, #[param(default = "out.csv")] out: PathBuf) -> Result {
    obey::run(job, from_file(input).delimited(), to_file(out).delimited()).map(drop)
}

fn instances_that_share_a_destination_keep_their_rows_apart(db: &Db) {
    let launch = |input| db.job(copy_job::JOB).param("input", input);
    db.given("a a a fatal");
    db.put("other.csv", &numbered("b b b b b"));
    fails(&launch("in.csv"), "in.csv:4:");
    completes(&launch("other.csv"));
    assert_eq!(db.file("out.csv"), numbered("b b b b b"));
    db.given("a a a a");
    assert_eq!(logged(&completes(&launch("./in.csv")), "resuming"), 1);
    assert_eq!(db.file("out.csv"), numbered("a a a a"));
    assert_eq!(db.files(), ["in.csv", "other.csv", "out.csv"]);
}

fn a_scan_starts_over(db: &Db) {
    let scan = |job: &Job| {
        let query = Select::<Entry>::unchecked("select id, note from entry order by id");
        job.db().unwrap().scan(query)
    };
    db.execute("insert into entry values (2, 'b'), (3, 'c'), (4, 'd'), (5, 'fatal')")
        .unwrap();
    let to_table = db.steps(|job| obey::run(job, scan(job), job.db()?.insert()));
    fails(&to_table, "source can't resume");

    let to_csv = db.steps(|job| keep_first::run(job, scan(job), csv(db, "out.csv")));
    assert_eq!(counts(&fails(&to_csv, "told to end")), [2, 2, 0, 0]);
    db.execute("update entry set id = 1, note = 'a' where id = 5")
        .unwrap();
    let outcome = completes(&to_csv);
    assert_eq!(logged(&outcome, "starts over"), 1);
    assert_eq!(db.file("out.csv"), numbered("a b c d"));
}

fn the_history_may_be_in_another_database(server: &Db) {
    let Db { sandbox, url } = open(None);
    let sandbox = sandbox.with_repository_on(&server.url).unwrap();
    let db = &Db { sandbox, url };
    let launcher = import(db).skip_limit(1);
    db.given("a refuse c d e f g");
    // A crash leaves the history behind the checkpoint.
    let mut crashed = (0..).map(|nth| launcher.run_and_crash(nth).crashed);
    let is_committed = |point: &Option<&str>| matches!(point, None | Some("after a commit"));
    assert!(crashed.find(is_committed).unwrap().is_some());
    assert_eq!(db.ids(), [1, 3]);
    assert_eq!(counts(&completes(&launcher)), [7, 6, 0, 1]);
    db.assert_table_and_file(&[1, 3, 4, 5, 6, 7]);
    assert_eq!(db.rejected_lines(), [2]);
}

fn import_all(db: &Db) -> Launcher<'_> {
    let files = || from_files(db.path("in-*.csv")).delimited();
    db.steps(move |job| obey::run(job, files(), table_and_file(db, job)))
}

#[test]
fn several_inputs_resume_with_the_stored_list() {
    let db = open(None);
    db.put("in-1.csv", "1,a\n2,a\n");
    db.put("in-3.csv", "3,fatal\n");
    fails(&import_all(&db), "in-3.csv:1:");
    db.put("in-3.csv", "3,c\n");
    db.put("in-1.csv", "1,a\n2,b\n");
    fails(&import_all(&db), "in-1.csv has changed");
    db.put("in-1.csv", "1,a\n2,a\n");
    db.put("in-0.csv", "8,late\n");
    db.put("in-2.csv", "9,late\n");
    completes(&import_all(&db));
    db.assert_table_and_file(&[1, 2, 3]);
}

#[test]
fn a_restart_may_change_the_chunk_but_not_the_outputs() {
    let db = open(None);
    db.given("a b c d fatal f g");
    fails(&copy(&db), "in.csv:5:");
    db.given("a b c d e f g");
    let two_files = |job: &Job| obey::run(job, entries(&db), (csv(&db, "out.csv"), csv(&db, "b")));
    fails(&db.steps(two_files), "had 1 outputs and now has 2");
    completes(&copy(&db).chunk(2));
    assert_eq!(db.file("out.csv"), numbered("a b c d e f g"));
}
