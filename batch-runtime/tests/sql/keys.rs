//! Every row once, whatever its key, streamed or in pages.

use batch_runtime::prelude::*;
use batch_runtime::testing::Collected;

use crate::support::{Db, ITEM_TABLE, Item, fails_with, item, pass_item, source, succeeds};

on_each_database!(crate::support::open =>
    rows_come_in_key_order,
    a_repeated_key_fails_before_either_row_is_written,
    a_null_key_is_an_error,
    a_step_may_change_the_rows_it_reads,
    keys_that_differ_in_case_are_each_read_once,
    an_index_on_another_column_does_not_rule_out_ties,
    keys_of_every_type_page_and_resume,
    an_error_in_the_query_is_never_skipped,
);

const WAYS: [Option<usize>; 4] = [None, Some(1), Some(2), Some(100)];

fn rows_come_in_key_order(db: &Db) {
    db.run(ITEM_TABLE);
    assert_eq!(db.reading("select * from item", Some(2)).1, []);
    db.run("insert into item values (10, 'c'), (-1, 'a'), (9, 'b')");
    for page in WAYS {
        let (outcome, found) = db.reading(
            "with x as (select name, 0 as z, id from item) select * from x; -- all",
            page,
        );
        succeeds(outcome);
        assert_eq!(found, [item(-1, "a"), item(9, "b"), item(10, "c")]);
    }
}

fn a_repeated_key_fails_before_either_row_is_written(db: &Db) {
    for page in WAYS {
        let db = db.another();
        db.run("create table item (id int, name text); insert into item values (1, 'a'), (2, 'b'), (2, 'b'), (3, 'c')");
        for written in [&[item(1, "a")][..], &[]] {
            let (outcome, found) = db.reading("select * from item", page);
            fails_with(outcome, &["row id=2", "two rows have this key"]);
            assert_eq!(found, written);
        }
    }
}

fn a_null_key_is_an_error(db: &Db) {
    db.run("create table item (id int, name text); insert into item values (1, 'a'), (null, 'b'), (3, 'c'), (4, 'd')");
    // The second launch resumes the first, on PostgreSQL after some rows.
    for page in [None].into_iter().chain(WAYS) {
        fails_with(
            db.reading("select * from item", page).0,
            &["field `id`", "NULL"],
        );
    }
}

fn a_step_may_change_the_rows_it_reads(db: &Db) {
    let items: Vec<_> = (1..=25).map(|id| item(id, "NEW")).collect();
    db.run(ITEM_TABLE);
    for page in WAYS {
        succeeds(db.writing(&items, Database::upsert).run());
        let finish = |job: &Job| {
            let done = job.db()?.execute(sql!(
                Item,
                "update item set name = 'DONE' where id = :id and name = 'NEW'"
            ));
            pass_item::run(
                job,
                source::<Item>(job, "select * from item where name = 'NEW'", page)?,
                done,
            )
        };
        assert_eq!(succeeds(db.steps(finish).run()).counts().written, 25);
        assert_eq!(db.select("select distinct name from item"), ["DONE"]);
    }
}

const ALL_PAIRS: &str = "select * from pair";

/// `a` is text, so that it can take a column of any type.
#[row]
#[derive(Debug, Clone, PartialEq)]
struct Pair {
    #[key]
    a: String,
    #[key]
    b: i32,
    n: i32,
}

#[step(chunk = 1)]
fn number(pair: Pair) -> i32 {
    pair.n
}

/// Reads in each way, whole and with a restart after every row. `n` counts from 1 in key order.
fn assert_read_once(db: &Db, query: &'static str, count: i32) {
    for page in WAYS {
        for nth_fails in [u64::MAX, 2] {
            let found = Collected::default();
            let launcher =
                db.steps(|job| number::run(job, source::<Pair>(job, query, page)?, found.sink()));
            let failures = (0..count).map_while(|_| launcher.run_and_fail_item(nth_fails).error);
            let failures: Vec<_> = failures.collect();
            assert_eq!(
                found.items(),
                (1..=count).collect::<Vec<_>>(),
                "page {page:?}: {failures:?}"
            );
        }
    }
}

fn keys_that_differ_in_case_are_each_read_once(db: &Db) {
    db.run(&format!(
        "create table pair (a {}, b int, n int)",
        db.caseless_text()
    ));
    db.run(
        "insert into pair values ('é', 1, 8), ('b', 1, 6), ('a', 1, 2), ('A', 2, 3), ('B', 1, 5), ('A', 1, 1),
           ('É', 1, 7), ('a', 2, 4)",
    );
    assert_read_once(db, ALL_PAIRS, 8);
}

fn an_index_on_another_column_does_not_rule_out_ties(db: &Db) {
    db.run(&format!(
        "create table base (a varchar(9) primary key, loose {}, b int, n int);
         insert into base values ('w', 'a', 0, 2), ('x', 'A', 0, 1), ('y', 'b', 0, 4), ('z', 'B', 0, 3);
         create view pair as select loose as a, b, n from base",
        db.caseless_text()
    ));
    assert_read_once(db, ALL_PAIRS, 4);
    assert_read_once(
        db,
        "select * from (select loose as a, b, n from base) base",
        4,
    );
    assert_read_once(db, "select loose as a, b, n from base", 4);
}

fn keys_of_every_type_page_and_resume(db: &Db) {
    let mut columns = vec![
        (
            "bigint",
            ["-9007199254740993", "9007199254740992", "9007199254740993"],
        ),
        (
            "double precision",
            ["-1e-300", "0.3", "0.30000000000000004"],
        ),
        ("varchar(9)", ["''", "'it''s'", "'x'"]),
        ("char(4)", ["'a'", "'ab'", "'b'"]),
        ("date", ["'1999-12-31'", "'2021-02-04'", "'2021-10-01'"]),
        (
            "MOMENT",
            [
                "'2021-02-04 08:00:00'",
                "'2021-02-04 08:00:00.001'",
                "'2021-02-04 08:00:01'",
            ],
        ),
    ];
    columns.extend(db.pick(
        [("", ["9", "10.5", "'1'"]), ("numeric", ["9", "10", "10.5"])],
        [
            ("numeric", ["1.0", "1.00", "10"]),
            ("real", ["0.1", "0.2", "0.3"]),
        ],
        [
            ("decimal(30,20)", ["1", "1.00000000000000000001", "10"]),
            ("enum('z', 'a', 'm')", ["'a'", "'m'", "'z'"]),
        ],
    ));
    for (of_type, [first, second, third]) in columns {
        db.run(&format!(
            "drop table if exists pair; create table pair (a {of_type}, b int, n int);
             insert into pair values ({third}, 0, 3), ({first}, 0, 1), ({second}, 0, 2)"
        ));
        assert_read_once(db, ALL_PAIRS, 3);
    }
}

fn an_error_in_the_query_is_never_skipped(db: &Db) {
    db.run(&format!(
        "{ITEM_TABLE}; insert into item values (1, 'a'), (2, 'b')"
    ));
    let query = db.pick(
        "select id, json(name) as name from item",
        "select id, (1 / (2 - id))::text as name from item",
        "select id, (select name from item) as name from item",
    );
    let read = |job: &Job| pass_item::run(job, source::<Item>(job, query, None)?, discard());
    fails_with(db.steps(read).skip_limit(99).run(), &["Item query"]);
}
