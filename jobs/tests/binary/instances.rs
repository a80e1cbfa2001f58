//! Which launches mean one instance, and what happens when they meet.

use crate::process::{Launch, Process, wait_until};
use crate::site::{Db, Site, clients_aged};
use crate::workload::{Kind, Paused, long_print};

on_every_database!(
    every_spelling_of_a_path_is_one_instance,
    a_completed_import_runs_again_only_on_request,
    twenty_launches_with_different_parameters_all_run,
    one_of_several_launches_of_an_import_runs,
    one_of_two_launches_of_a_repeatable_job_runs,
    two_running_instances_cannot_share_a_destination,
);

const IMPORT: &str = "importClientsJob input=in.csv";

fn every_spelling_of_a_path_is_one_instance(db: Db) {
    let site = Site::on(db);
    site.write("in.csv", &clients_aged(&["30", "31", "old"]));
    site.write("sub/other", "");
    std::os::unix::fs::symlink("in.csv", site.sandbox.path("link.csv")).unwrap();
    site.run(&format!("{IMPORT} --chunk 1")).exits(1);
    site.run("importClientsJob input=./in.csv --skip-limit 1")
        .exits(0)
        .says("resuming");
    for path in [
        "in.csv",
        "sub/../in.csv",
        "link.csv",
        site.sandbox.path("in.csv").to_str().unwrap(),
    ] {
        site.command("importClientsJob")
            .arg(format!("input={path}"))
            .run()
            .exits(4);
    }
    assert_eq!(
        site.rows("select age from client_import order by age"),
        ["30", "31"]
    );
}

fn a_completed_import_runs_again_only_on_request(db: Db) {
    let (site, again) = (Site::on(db), format!("{IMPORT} --again"));
    site.write("in.csv", &clients_aged(&["30"]));
    site.run(&again).exits(0);
    site.run(IMPORT).exits(4).says("--again").says("repeatable");
    site.run(&again).exits(0);
    assert_eq!(site.count("client_import"), 2);

    site.write("in.csv", &clients_aged(&["old"]));
    site.run(&again)
        .exits(1)
        .says("the same command without --again resumes it");
    let abandon = format!("abandon {}", site.last_run()["id"]);
    site.run(&again).exits(4).says(&abandon);
    site.run(&abandon).exits(0);
    site.write("in.csv", &clients_aged(&["30"]));
    site.run(IMPORT).exits(4).says("has already completed");
    site.run("purge --older-than 0s").exits(0);
    site.run(IMPORT).exits(4).says("has already completed");
    assert_eq!(site.count("client_import"), 2);
}

/// They also meet a database that has none of the framework's tables, or on SQLite no database.
fn twenty_launches_with_different_parameters_all_run(db: Db) {
    let site = Site::without_tables(db);
    if db != Db::Sqlite {
        site.execute(
            "create table client_import (name text, nickname text, age integer, email text, salary_range decimal(12,2))",
        );
    }
    let ages = Vec::from_iter((20..40).map(|age| age.to_string()));
    let launch = |age: &String| {
        site.write(&format!("{age}.csv"), &clients_aged(&[age]));
        site.command(&format!("importClientsJob input={age}.csv"))
            .start()
    };
    for process in Vec::from_iter(ages.iter().map(launch)) {
        process.finish().exits(0);
    }
    assert_eq!(
        site.rows("select age from client_import order by age"),
        ages
    );
    assert_eq!(site.statuses(), ["COMPLETED"; 20]);
}

fn one_of_several_launches_of_an_import_runs(db: Db) {
    let site = Site::on(db);
    site.write("in.csv", &clients_aged(&["30"; 500]));
    let mut codes = [(); 5]
        .map(|()| site.command(IMPORT).start())
        .map(|process| process.finish().code);
    codes.sort();
    assert_eq!(codes, [0, 4, 4, 4, 4].map(Some));
    assert_eq!(site.count("client_import"), 500);
}

fn one_of_two_launches_of_a_repeatable_job_runs(db: Db) {
    let site = Site::on(db);
    let (words, _) = long_print(&site);
    let mut both = [(); 2].map(|()| site.command(words).start_held());
    wait_until(|| !both.iter_mut().all(Process::is_running));
    let at = both.iter_mut().position(|process| !process.is_running());
    both.swap(0, at.unwrap());
    let [loser, mut winner] = both;
    loser.finish().exits(4).says("is running already");
    assert!(winner.is_running());
    assert_eq!(site.statuses(), ["RUNNING"]);
}

fn two_running_instances_cannot_share_a_destination(db: Db) {
    let Paused {
        mut process,
        site,
        work,
    } = Paused::midway(db, Kind::Copy);
    let mut rival = site.command("delimitedFileJob input=other.csv output_dir=out");
    if db == Db::Sqlite {
        // The paused job may hold the write lock of its own.
        rival.env("DATABASE_URL", "sqlite://other.db");
    }
    site.write("other.csv", "Lia,L,30,lia@example.com,1.00\n");
    rival
        .run()
        .exits(1)
        .says("another running step or sink is writing it");
    process.signal("CONT");
    process.finish().exits(0);
    assert!(site.read("out/delimitedFile.txt") == work.files[0].1);
    rival.run().exits(0);
    assert_eq!(
        site.read("out/delimitedFile.txt"),
        "Lia;L;30;lia@example.com;1.00\n"
    );
    assert_eq!(site.files("out"), ["delimitedFile.txt", "rejects.jsonl"]);
}
