//! `threads`, on inputs of many blocks.

use std::sync::Barrier;

use batch_runtime::prelude::*;

use crate::model::obey_in_parallel;
use crate::skips::adopt;
use crate::support::*;

const ITEMS: i32 = 30_000;

/// Most notes are quoted, and look like records of their own.
fn note(id: i32) -> String {
    match id % 1000 {
        1 => "fail".into(),
        2 => "filter".into(),
        _ => format!("\"é\n{id},\"\"{}\"", "\n0,1,x".repeat(id as usize % 12)),
    }
}

#[test]
fn order_and_positions_survive_a_restart() {
    let db = open(None);
    let lines =
        |ids: &mut dyn Iterator<Item = i32>| String::from_iter(ids.map(|id| line(id, &note(id))));
    let (before, after) = (lines(&mut (1..20_005)), lines(&mut (20_005..=ITEMS)));
    let launcher = db.steps(|job| obey_in_parallel::run(job, entries(&db), csv(&db, "out.csv")));
    let launcher = launcher.chunk(7).skip_limit(30);
    db.put("in.csv", &format!("{before}0,fatal\n{after}"));
    let failed = fails(
        &launcher,
        &format!("in.csv:{}:", before.lines().count() + 1),
    );
    assert_eq!(counts(&failed), [19_999, 19_959, 20, 20]);

    let input = before + &after;
    db.put("in.csv", &input);
    assert_eq!(counts(&completes(&launcher)), [30_000, 29_940, 30, 30]);
    let kept = lines(&mut (1..=ITEMS).filter(|id| !matches!(id % 1000, 1 | 2)));
    assert!(db.file("out.csv") == kept);
    let failing = (1..)
        .zip(input.lines())
        .filter(|(_, line)| line.ends_with(",fail"));
    assert_eq!(
        db.rejected_lines(),
        Vec::from_iter(failing.map(|(number, _)| number))
    );
}

#[test]
fn groups_stay_whole_across_blocks_and_a_restart() {
    let db = open(None);
    let (mut input, mut expected) = (String::new(), String::new());
    for id in 1..=ITEMS / 5 {
        input += &format!("0,{id},head\n");
        for detail in 0..id % 9 {
            input += &format!("1,0,{}\n", note(detail + 3));
            expected += &line(id, &note(detail + 3));
        }
    }
    db.put("in.csv", &input);
    let families = || from_file(db.path("in.csv")).delimited();
    let launcher = db.steps(|job| adopt::run(job, families(), csv(&db, "out.csv")));
    assert!(launcher.run_and_fail_item(4000).error.is_some());
    assert_eq!(counts(&completes(&launcher)), [6000, 5334, 666, 0]);
    assert!(db.file("out.csv") == expected);
}

/// Each of two items waits for the other.
#[step(chunk = 1, threads = 2)]
fn meet(entry: Entry, meeting: &Barrier, #[origin] origin: Origin<'_>) -> Entry {
    meeting.wait();
    Entry::new(origin.number() as i32, &entry.note)
}

#[test]
fn items_are_processed_side_by_side() {
    let (db, meeting) = (open(None), Barrier::new(2));
    // A block never spans two files.
    db.put("in-1.csv", "0,a\n");
    db.put("in-2.csv", "0,b\n");
    let files = || from_files(db.path("in-*.csv")).delimited();
    completes(&db.steps(|job| meet::run(job, files(), csv(&db, "out.csv"), &meeting)));
    assert_eq!(db.file("out.csv"), "1,a\n2,b\n");
}
