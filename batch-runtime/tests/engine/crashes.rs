//! A crash at every point of the commit protocol, and a failure at every item.

use batch_runtime::prelude::*;
use batch_runtime::testing::{Launcher, Sandbox, survives_crashes, survives_item_failures};

use crate::model::add_up_in_tx;
use crate::skips::adopt;
use crate::state::{add_up, keep_and_add};
use crate::support::*;
use crate::transactions::insert_once;

on_each_database!(crate::crashes::url_of =>
    rows_files_state_and_rejects,
    transactions_with_the_repository_apart,
);

fn url_of(server: Option<&str>) -> String {
    server.unwrap_or(SQLITE).into()
}

fn sandbox(url: &str, input: &str) -> Result<Sandbox> {
    let sandbox = open(Some(url)).sandbox;
    sandbox.write("in.csv", input).map(|_| sandbox)
}

/// Checks the undisturbed run's files and items, and that every disturbed run equals it.
#[track_caller]
fn survives(
    prepare: impl Fn() -> Result<Sandbox>,
    launch: impl Fn(&Sandbox) -> Launcher<'_>,
    items: usize,
    files: &[(&str, &str)],
) {
    let clean = prepare().unwrap();
    completes(&launch(&clean));
    for (name, text) in files {
        assert_eq!(clean.read(name).unwrap(), *text);
    }
    assert_eq!(survives_item_failures(&prepare, &launch).unwrap(), items);
    assert!(survives_crashes(&prepare, &launch).unwrap() > 10);
}

fn rows_files_state_and_rejects(url: &str) {
    survives(
        || sandbox(url, "1,refuse\n1,João\n1,again\n2,€\n"),
        |it| {
            it.steps(|job| keep_and_add::run(job, entries(it), table_and_file(it, job)))
                .skip_limit(1)
        },
        4,
        &[("out.csv", "1,João\n3,€\n")],
    );
}

fn transactions_with_the_repository_apart(url: &str) {
    survives(
        || sandbox(url, &numbered("ok fail ok"))?.with_repository_on(SQLITE),
        |it| {
            it.steps(|job| {
                insert_once::run(job, &job.db()?, 100)?;
                add_up_in_tx::run(job, entries(it), csv(it, "out.csv"), &job.db()?)
            })
            .skip_limit(1)
        },
        3,
        &[("out.csv", "1,ok\n4,ok\n")],
    );
}

#[test]
fn a_report_has_one_header_and_one_true_footer() {
    survives(
        || sandbox(SQLITE, "note,id\nçà,10\n\"two\nlines\",20\n日本,30\nü,40\n"),
        |it| {
            it.steps(|job| {
                let report = to_file(it.path("out.csv"))
                    .delimited()
                    .total(|entry: &Entry| entry.id)
                    .header(|file| format!("of {}", file.started_at.date()))
                    .footer(|file| format!("count {}, total {}", file.count, file.totals[0]));
                let source = from_file(it.path("in.csv")).delimited().header_row();
                obey::run(job, source, report)
            })
            .chunk(1)
        },
        4,
        &[(
            "out.csv",
            "of 2027-01-02\n10,çà\n20,\"two\nlines\"\n30,日本\n40,ü\ncount 4, total 100\n",
        )],
    );
}

#[test]
fn split_files_keep_their_sizes() {
    survives(
        || sandbox(SQLITE, &numbered("a b c d e f g h i j")),
        |it| {
            let split = || to_file(it.path("{}.csv")).delimited().split(4);
            it.steps(move |job| obey::run(job, entries(it), split()))
        },
        10,
        &[
            ("1.csv", "1,a\n2,b\n3,c\n4,d\n"),
            ("2.csv", "5,e\n6,f\n7,g\n8,h\n"),
            ("3.csv", "9,i\n10,j\n"),
        ],
    );
}

#[test]
fn groups_keep_their_rows() {
    survives(
        || {
            sandbox(
                SQLITE,
                "0,1,A\n1,0,a\n1,0,b\n0,2,B\n1,0,c\n1,0,d\n0,3,C\n1,0,e\n",
            )
        },
        |it| {
            let families = || from_file(it.path("in.csv")).delimited();
            it.steps(move |job| adopt::run(job, families(), csv(it, "out.csv")))
        },
        3,
        &[("out.csv", "1,a\n1,b\n2,c\n2,d\n3,e\n")],
    );
}

#[classify]
enum Parity {
    Odd(Entry),
    Even(Entry),
}

#[step(chunk = 1)]
fn sort_out(entry: Entry) -> Parity {
    match entry.id % 2 {
        0 => Parity::Even(entry),
        _ => Parity::Odd(entry),
    }
}

#[test]
fn routes_resume_in_order_and_feed_a_later_step() {
    survives(
        || sandbox(SQLITE, &numbered("A1 B1 A2 B2")),
        |it| {
            it.steps(|job| {
                let (odd, even) = (csv(it, "odd.csv"), csv(it, "even.csv"));
                sort_out::run(job, entries(it), ParityRoutes { odd, even })?;
                let odd = from_file(it.path("odd.csv")).delimited();
                add_up::run(job, odd, csv(it, "totals.csv"))
            })
        },
        6,
        &[
            ("odd.csv", "1,A1\n3,A2\n"),
            ("even.csv", "2,B1\n4,B2\n"),
            ("totals.csv", "1,A1\n4,A2\n"),
        ],
    );
}

#[step]
fn append_a_line(path: PathBuf) -> Result {
    let before = std::fs::read_to_string(&path).unwrap_or_default();
    Ok(std::fs::write(path, before + "line\n")?)
}

#[test]
fn the_kit_finds_an_effect_that_a_restart_repeats() {
    let found = survives_crashes(Sandbox::new, |it| {
        it.steps(|job| append_a_line::run(job, it.path("log")))
    });
    let message = found.unwrap_err().to_string();
    assert!(
        message.contains("after claiming the checkpoint"),
        "{message}"
    );
    assert!(message.contains(r"line\nline\n"), "{message}");
}
