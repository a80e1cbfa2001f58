//! The options of a launch.

use serde_json::{Value, json};

use crate::process::json_lines;
use crate::site::{Site, clients_aged, counts, each};

/// Line 4 is unreadable, and the database refuses line 6.
fn with_two_bad_rows() -> Site {
    let site = Site::new();
    site.write(
        "in.csv",
        &clients_aged(&["30", "31", "old", "33", "201", "35"]),
    );
    site
}

fn import(site: &Site, options: &str) -> crate::process::Ended {
    site.run(&format!("importClientsJob input=in.csv {options}"))
}

#[test]
fn chunk_decides_how_much_a_failure_leaves() {
    let site = with_two_bad_rows();
    for (chunk, committed) in [(3, 0), (2, 2)] {
        import(&site, &format!("--chunk {chunk}"))
            .exits(1)
            .says("in.csv:4: field `age`");
        assert_eq!(site.count("client_import"), committed);
    }
}

#[test]
fn the_skip_limit_spans_the_instance_and_rejects_outlast_a_failure() {
    let site = with_two_bad_rows();
    import(&site, "--chunk 1 --skip-limit 1")
        .exits(1)
        .says("in.csv:6")
        .says("skip limit of 1");
    let instance = site.last_run()["instance"].as_str().unwrap().to_owned();
    let file = format!("files/output/importClientsJob-{instance}.rejects.jsonl");
    assert_eq!(json_lines(&site.read(&file)).len(), 1);
    import(&site, "--chunk 1 --skip-limit 1")
        .exits(1)
        .says("in.csv:6");

    import(&site, "--skip-limit 2 --threads 3")
        .exits(0)
        .says(&file);
    let facts = |reject: &Value| {
        json!([
            reject["source"],
            reject["line"],
            reject["phase"],
            reject["raw"]
        ])
    };
    assert_eq!(
        Vec::from_iter(json_lines(&site.read(&file)).iter().map(facts)),
        [
            json!(["in.csv", 4, "read", "Lia,L,old,c3@example.com,50.80"]),
            json!(["in.csv", 6, "write", "Lia,L,201,c5@example.com,50.80"]),
        ]
    );
    assert_eq!(counts(&site.last_run()), [6, 4, 0, 2]);
    assert_eq!(
        site.rows("select age from client_import"),
        ["30", "31", "33", "35"]
    );
}

#[test]
fn a_named_reject_file_is_emptied_by_a_run_without_rejects() {
    let site = with_two_bad_rows();
    import(&site, "--skip-limit 2 --rejects bad/rows.jsonl").exits(0);
    assert_eq!(json_lines(&site.read("bad/rows.jsonl")).len(), 2);
    site.write("in.csv", &clients_aged(&["30"]));
    import(&site, "--again --rejects bad/rows.jsonl").exits(0);
    assert_eq!(site.read("bad/rows.jsonl"), "");
}

#[test]
fn a_dry_run_reports_and_writes_nothing() {
    let site = with_two_bad_rows();
    import(&site, "--dry-run")
        .exits(1)
        .says("skipped in.csv:4")
        .says("read 6, written 5, filtered 0, skipped 1");
    import(
        &site,
        "--dry-run --quiet --skip-limit 1 --rejects bad.jsonl",
    )
    .exits(0)
    .says("nothing was written");
    site.run("pointSheetJob --dry-run")
        .exits(0)
        .says("read 4, written 4");
    assert_eq!(site.run("evenOrOdd --dry-run").exits(0).stdout, "");
    assert_eq!(
        site.run("helloWorld --dry-run")
            .exits(0)
            .says("ends before tasklet")
            .stdout,
        ""
    );
    assert_eq!(site.count("client_import") + site.count("point_sheet"), 0);
    assert_eq!(site.files(""), ["files", "in.csv"]);
    assert_eq!(site.files("files/output"), [""; 0]);
    assert_eq!(site.statuses(), [""; 0]);
}

#[test]
fn quiet_leaves_only_errors() {
    let site = with_two_bad_rows();
    let failed = import(&site, "--quiet").exits(1).says("error: in.csv:4");
    assert_eq!(failed.stderr.lines().count(), 1);
    assert_eq!(
        import(&site, "--quiet --skip-limit 2")
            .exits(0)
            .stderr
            .matches("skipped")
            .count(),
        0
    );
}

#[test]
fn a_json_log_has_one_object_a_line() {
    let site = with_two_bad_rows();
    let log = |options, code| {
        let mut events = json_lines(&import(&site, options).exits(code).stderr);
        events.retain(|event| event["event"] != "progress");
        assert!(
            events
                .iter()
                .all(|event| event["time"].is_string() && event["message"].is_string())
        );
        Value::from(events)
    };
    let failed = log("--log json", 1);
    assert_eq!(each(&failed, "event"), ["error", "summary"]);
    assert_eq!(failed[0]["field"], "age");
    let completed = log("--log json --skip-limit 2", 0);
    assert_eq!(
        each(&completed, "event"),
        ["notice", "skip", "skip", "summary"]
    );
    assert_eq!(completed[3]["run"], site.last_run());
    assert_eq!(each(&log("--log json", 4), "event"), ["error"]);
}
