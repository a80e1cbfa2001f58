//! Joined rows as heads and details.

use batch_runtime::prelude::*;
use batch_runtime::testing::Launcher;

use crate::support::{Db, assert_mentions, fails_with, skips, source, succeeds};

on_each_database!(crate::support::open =>
    no_page_splits_a_group,
    a_bad_detail_rejects_its_group,
    a_group_has_a_limit,
);

#[row]
pub struct Employee<'a> {
    #[key]
    registration: i32,
    name: &'a str,
}

#[row]
pub struct Punch {
    #[key]
    hours: u8,
}

#[group]
pub struct Attendance<'a> {
    employee: Employee<'a>,
    punches: Vec<Punch>,
}

#[step(chunk = 1)]
fn summarize(attendance: Attendance<'_>) -> crate::support::Item {
    let Attendance { employee, punches } = attendance;
    let hours: String = punches
        .iter()
        .map(|punch| format!(" {}", punch.hours))
        .collect();
    crate::support::item(employee.registration, &format!("{}{hours}", employee.name))
}

const JOIN: &str =
    "select registration, name, hours from employee left join punch on registration = employee_id";
const SUMMARY: &str = "1,A 8 12\n2,B 7 7 9\n3,C\n4,D 1\n";

pub fn fill(db: &Db) {
    db.run(
        "create table employee (registration int primary key, name text);
         create table punch (employee_id int, hours int);
         insert into employee values (4, 'D'), (1, 'A'), (2, 'B'), (3, 'C');
         insert into punch values (2, 9), (1, 12), (4, 1), (2, 7), (1, 8), (2, 7)",
    );
}

pub fn summarize_into<W>(
    job: &Job,
    page: Option<usize>,
    sink: W,
) -> Result<batch_runtime::engine::Finished>
where
    W: batch_runtime::engine::Encode<crate::support::Item>,
{
    summarize::run(job, source::<Attendance<'static>>(job, JOIN, page)?, sink)
}

fn printing(db: &Db, page: Option<usize>) -> Launcher<'_> {
    db.steps(move |job| summarize_into(job, page, stdout().delimited()))
}

fn no_page_splits_a_group(db: &Db) {
    fill(db);
    for page in [None, Some(1), Some(3), Some(6), Some(7)] {
        assert_eq!(succeeds(printing(db, page).run()).stdout, SUMMARY);
    }
}

fn a_bad_detail_rejects_its_group(db: &Db) {
    fill(db);
    db.run("insert into punch values (1, 300)");
    let outcome = succeeds(printing(db, None).skip_limit(1).run());
    assert_eq!(outcome.stdout, "2,B 7 7 9\n3,C\n4,D 1\n");
    assert_mentions(
        skips(&outcome)[0],
        &["row registration=1", "field `hours`", "300"],
    );
    assert_mentions(&db.read("rejects.jsonl").unwrap(), &[r#"\"hours\":\"12\""#]);
}

fn a_group_has_a_limit(db: &Db) {
    let mut db = db.another();
    fill(&db);
    db.run(&format!(
        "insert into punch values {}",
        ["(3, 1)"; 100].join(", ")
    ));
    db.sandbox.limits().group_bytes = 1000;
    fails_with(
        printing(&db, None).skip_limit(9).run(),
        &["registration=3", "group_bytes"],
    );
}
