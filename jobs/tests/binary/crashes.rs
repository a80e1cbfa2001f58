//! Killed processes and full disks.

use crate::process::Launch;
use crate::site::{Db, Site, counts};
use crate::workload::{Kind, Paused, Workload};

on_every_database!(
    an_import_resumes_at_once_after_a_kill,
    point_sheets_resume_at_once_after_a_kill,
    a_killed_copy_ignores_what_another_instance_wrote_meanwhile,
    abandoning_a_killed_run_removes_its_parts_and_keeps_its_counts,
    a_full_disk_at_the_last_flush_fails_and_can_be_resumed,
);

fn resumes_at_once(db: Db, kind: Kind) {
    let Paused {
        mut process,
        site,
        work,
    } = Paused::midway(db, kind);
    process.kill();
    site.run(&work.words).exits(0).says("resuming where run");
    work.check(&site);
    let killed = &site.run("history --json").json()[1];
    assert_eq!(killed["status"], "FAILED");
    assert_eq!(
        killed["error"],
        "its process ended without finishing the run"
    );
    assert!((1..work.items).contains(&counts(killed)[0]), "{killed}");
    assert_eq!(
        site.count("batch_checkpoint") + site.count("batch_journal"),
        0
    );
}

fn an_import_resumes_at_once_after_a_kill(db: Db) {
    resumes_at_once(db, Kind::Import);
}

fn point_sheets_resume_at_once_after_a_kill(db: Db) {
    resumes_at_once(db, Kind::PointSheets);
}

fn a_killed_copy_ignores_what_another_instance_wrote_meanwhile(db: Db) {
    let Paused {
        process,
        site,
        work,
    } = Paused::midway(db, Kind::Copy);
    drop(process);
    site.write("other.csv", "Lia,L,30,lia@example.com,1.00\n");
    site.run("delimitedFileJob input=other.csv output_dir=out")
        .exits(0);
    site.run(&work.words).exits(0).says("resuming");
    work.check(&site);
}

fn abandoning_a_killed_run_removes_its_parts_and_keeps_its_counts(db: Db) {
    let Paused {
        process,
        site,
        work,
    } = Paused::midway(db, Kind::PointSheets);
    drop(process);
    assert_eq!(site.files("out").len(), 2);
    site.run(&format!("abandon {}", site.last_run()["id"]))
        .exits(0);
    assert_eq!(site.files("out"), [""; 0]);
    let run = site.last_run();
    let [read, written, ..] = counts(&run);
    assert_eq!(run["status"], "ABANDONED");
    assert_eq!(site.count("point_sheet"), 2 * (written - read / 11));
    assert_eq!(
        site.count("batch_checkpoint") + site.count("batch_journal"),
        0
    );

    site.run(&work.words).exits(0);
    assert_ne!(site.last_run()["instance"], run["instance"]);
    work.check(&site);
}

fn a_full_disk_at_the_last_flush_fails_and_can_be_resumed(db: Db) {
    let site = Site::on(db);
    let work = Workload::prepare(&site, Kind::Copy, 0.4);
    site.write("out/delimitedFile.txt", "yesterday's\n");
    let all_but_the_end = (work.files[0].1.len() - 1) / 1024;
    site.run_with_file_limit(&work.words, all_but_the_end)
        .exits(1)
        .says("can't write out/delimitedFile.txt");
    assert_eq!(site.read("out/delimitedFile.txt"), "yesterday's\n");
    assert_eq!(site.statuses(), ["FAILED"]);
    site.run(&work.words).exits(0);
    work.check(&site);
}

#[test]
fn a_full_disk_under_sqlite_is_no_skip() {
    let site = Site::on(Db::Sqlite);
    let work = Workload::prepare(&site, Kind::Import, 0.4);
    site.run_with_file_limit(&work.words, 400).exits(1);
    site.run(&work.words).exits(0).says("resuming");
    work.check(&site);
}

#[test]
fn standard_output_that_takes_nothing_fails_the_job() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let site = Site::new();
    let (words, _) = crate::workload::long_print(&site);
    let process = site.command(words).start_with(Some(writer.into()));
    process.finish().exits(1).says("standard output");
}
