//! What becomes of whatever is at an output's path.

use batch_runtime::file::Output;
use batch_runtime::prelude::*;
use batch_runtime::testing::Sandbox;

use crate::support::*;

fn write_to(sandbox: &Sandbox, name: &str) -> Ran<()> {
    Ran::new(
        sandbox,
        &writing(sandbox, &oak_and_elm(), name, Output::delimited).run(),
        (),
    )
}

#[test]
fn folders_are_created_and_no_part_is_left() {
    let sandbox = sandbox_with(&[]);
    write_to(&sandbox, "a/b/out");
    assert_eq!(files(&sandbox), [format!("a/b/out: {OAK_AND_ELM}")]);
}

#[test]
fn the_previous_file_survives_a_failed_run() {
    let (sandbox, records) = (sandbox_with(&[("out", b"old")]), oak_and_elm());
    writing(&sandbox, &records, "out", Output::delimited)
        .run_and_fail_item(2)
        .completed()
        .unwrap_err();
    assert_eq!(sandbox.read("out").unwrap(), "old");
}

#[test]
fn a_file_can_be_replaced_by_its_own_conversion() {
    let sandbox = sandbox_with(&[("in", b"1;Oak;1.50\n2;Elm;20")]);
    let path = sandbox.path("in");
    let launch = sandbox.steps(|job| {
        pass::run::<Part, _, _>(
            job,
            from_file(&path).delimited(),
            to_file(&path).delimited(),
        )
    });
    launch.run().completed().unwrap();
    assert_eq!(files(&sandbox), [format!("in: {OAK_AND_ELM}")]);
}

#[test]
fn a_folder_or_a_path_through_a_file_is_refused() {
    write_to(&sandbox_with(&[("out/a", b"")]), "out")
        .fails(&["can't write out", "not an ordinary file"]);
    write_to(&sandbox_with(&[("a", b"")]), "a/out").fails(&["can't"]);
}

#[test]
fn two_sinks_cannot_share_a_destination() {
    let sandbox = sandbox_with(&[]);
    let twice = |file: Output<_>| (file.delimited(), to_file(sandbox.path("./out")).labelled());
    assert_says(
        &writing(&sandbox, &oak_and_elm(), "out", twice)
            .run()
            .message(),
        &["another running step or sink"],
    );
}

#[cfg(unix)]
mod unix {
    use std::fs::{Permissions, set_permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_replaced_file_keeps_its_permissions() {
        let sandbox = sandbox_with(&[("out", b""), ("key-1", b""), ("usual", b"")]);
        let mode = |name| sandbox.path(name).metadata().unwrap().permissions().mode() & 0o777;
        for name in ["out", "key-1"] {
            set_permissions(sandbox.path(name), Permissions::from_mode(0o640)).unwrap();
        }
        write_to(&sandbox, "out").ok();
        write_to(&sandbox, "new").ok();
        let per_key = |file: Output<_>| file.delimited().per_key(|part: &Part| part.id);
        writing(&sandbox, &oak_and_elm(), "key-{}", per_key)
            .run()
            .completed()
            .unwrap();
        assert_eq!(
            ["out", "key-1", "new", "key-2"].map(mode),
            [0o640, 0o640, mode("usual"), mode("usual")]
        );
    }

    #[test]
    fn a_link_is_written_through_whether_or_not_its_target_exists() {
        let sandbox = sandbox_with(&[("real/old", b"old")]);
        for (link, target) in [("a", "real/old"), ("b", "real/new")] {
            symlink(target, sandbox.path(link)).unwrap();
            write_to(&sandbox, link).ok();
            assert!(sandbox.path(link).is_symlink());
            assert_eq!(sandbox.read(target).unwrap(), OAK_AND_ELM);
        }
    }

    #[test]
    fn a_loop_of_links_is_refused() {
        let sandbox = sandbox_with(&[]);
        symlink("out", sandbox.path("out")).unwrap();
        write_to(&sandbox, "out").fails(&["can't write out", "loop"]);
    }
}

#[test]
fn an_old_file_of_the_same_length_never_passes_for_a_lost_part() {
    let (records, mut refusals) = (oak_and_elm(), 0);
    for point in 0.. {
        let sandbox = sandbox_with(&[("out", OAK_AND_ELM.to_uppercase().as_bytes())]);
        let launch = writing(&sandbox, &records, "out", Output::delimited);
        if launch.run_and_crash(point).crashed.is_none() {
            break;
        }
        for name in sandbox
            .contents()
            .unwrap()
            .files
            .keys()
            .filter(|name| *name != Path::new("out"))
        {
            std::fs::remove_file(sandbox.path(name)).unwrap();
        }
        match launch.run().error {
            None => assert_eq!(sandbox.read("out").unwrap(), OAK_AND_ELM, "{point}"),
            Some(error) => {
                refusals += usize::from(error.reason().contains("missing or has changed"))
            }
        }
    }
    assert!(refusals > 0);
}

#[step(chunk = 7, skip_limit = 100)]
fn long_line(number: usize, failing: Option<usize>) -> Result<String> {
    // Slow enough for several commits, each large enough to be synced beside the writing.
    std::thread::sleep(std::time::Duration::from_micros(500));
    match number {
        _ if failing == Some(number) => Err(Error::fatal("planned")),
        _ if number.is_multiple_of(50) => Err(Error::new("skipped")),
        _ => Ok(format!("{number:04}").repeat(8000)),
    }
}

#[test]
fn output_that_is_synced_beside_the_writing_resumes_exactly() {
    let sandbox = sandbox_with(&[]);
    let run = |failing| {
        let sink = || to_file(sandbox.path("out")).text();
        sandbox
            .steps(|job| long_line::run(job, iter(0..1000), sink(), failing))
            .skip_limit(100)
            .run()
    };
    assert_eq!(run(Some(703)).counts().read, 700);
    assert_eq!(run(None).completed().unwrap().counts().skipped, 20);
    let kept = (0..1000).filter(|number| number % 50 > 0);
    let expected: String = kept
        .map(|number| format!("{number:04}").repeat(8000) + "\n")
        .collect();
    assert!(sandbox.read("out").unwrap() == expected);
    assert_eq!(sandbox.read("rejects.jsonl").unwrap().lines().count(), 20);
}
