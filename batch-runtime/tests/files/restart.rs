//! Reading and writing go on where they stopped.

use batch_runtime::engine::Decode;
use batch_runtime::file::{Input, Output};
use batch_runtime::prelude::*;
use batch_runtime::testing::{Launcher, Sandbox, survives_crashes, survives_item_failures};

use crate::groups::{Closed, Joined};
use crate::support::*;

#[step(chunk = 1)]
fn with_line<T>(item: T, #[origin] origin: Origin<'_>) -> String
where
    T: Item,
{
    format!("{:?} {} {item:?}", origin.line(), origin.number())
}

/// The number of items in the files, after failing at each.
fn resumes<T: Item, S: for<'a> Decode<'a, T> + 'static>(
    files: &[(&str, &[u8])],
    source: fn(Input) -> S,
) -> usize {
    let survived = survives_item_failures(
        || Ok(sandbox_with(files)),
        |sandbox| {
            let (from, to) = (sandbox.path("in*"), sandbox.path("out"));
            let steps = move |job: &Job| {
                with_line::run::<T, _, _>(job, source(from_files(&from)), to_file(&to).text())
            };
            sandbox.steps(steps)
        },
    );
    survived.unwrap()
}

#[test]
fn marks_line_ends_headers_and_long_records_resume() {
    let text = "Stock\r\nname;id;price\r\n\"Jo\r\não\";1;\r\n\r\n# note\r\nElm;2;20";
    let marked = format!("\u{FEFF}{text}");
    let files = [
        ("in1", marked.as_bytes()),
        ("in2", b"id,name,price\n"),
        ("in3", &utf16(text, u16::to_le_bytes)),
    ];
    assert_eq!(
        resumes::<Part, _>(&files, |file| file.delimited().header_row().comments("#")),
        4
    );
}

#[test]
fn fixed_length_in_a_declared_encoding_resumes() {
    let files = [("in", &b"title\r  1Jo\xE3o\r  2\xE9\r  3Elm"[..])];
    assert_eq!(
        resumes::<Part, _>(&files, |file| file
            .fixed_length()
            .encoding("latin1")
            .skip_lines(1)),
        3
    );
}

#[test]
fn groups_and_trailers_resume() {
    let files = [
        ("in1", &b"H,1\nL,a,1\nH,2\nL,b,1\nL,c,1\nT,2\n\n"[..]),
        ("in2", b"T,0\n"),
    ];
    assert_eq!(resumes::<Closed, _>(&files, Input::delimited), 4);
    assert_eq!(
        resumes::<Joined, _>(
            &[("in", b"1,a,\n1,b,\n2,c,\n2,d,\n3,,\n")],
            Input::delimited
        ),
        3
    );
}

#[test]
fn chained_sources_resume() {
    fn launch(sandbox: &Sandbox) -> Launcher<'_> {
        sandbox.steps(|job| {
            let source = from_file(sandbox.path("in"))
                .delimited()
                .chain(iter(oak_and_elm()));
            pass::run::<Part, _, _>(job, source, stdout().delimited().header_row())
        })
    }
    let prepare = || Ok(sandbox_with(&[("in", OAK_AND_ELM.as_bytes())]));
    assert_eq!(survives_item_failures(prepare, launch).unwrap(), 4);
}

#[test]
fn a_report_survives_a_crash_anywhere() {
    fn launch(sandbox: &Sandbox) -> Launcher<'_> {
        let sink = |file: Output<_>| {
            let framed = file
                .text()
                .header(|_| "é".into())
                .footer(|file| format!("{:?}", file.totals));
            framed.per_key(|n: &u8| n % 2).total(|n: &u8| *n).split(1)
        };
        writing(sandbox, &[1, 2, 3], "out{}", sink).chunk(2)
    }
    assert!(survives_crashes(Sandbox::new, launch).unwrap() > 5);
}

fn copying(sandbox: &Sandbox) -> Launcher<'_> {
    sandbox.steps(|job| {
        pass::run::<Part, _, _>(
            job,
            from_files(sandbox.path("in*")).delimited(),
            to_file(sandbox.path("out")).delimited(),
        )
    })
}

#[test]
fn a_restart_takes_a_corrected_line_but_no_new_file() {
    let sandbox = sandbox_with(&[("in1", b"1,Oak,1.50\n"), ("in2", b"2,Elm,20\n3,Ash,x\n")]);
    assert_says(&copying(&sandbox).run().message(), &["in2:2: "]);
    sandbox.write("in2", "2,Elm,20\n3,Ash,3\n").unwrap();
    sandbox.write("in3", "4,Fir,4\n").unwrap();
    copying(&sandbox).run().completed().unwrap();
    assert_eq!(
        sandbox.read("out").unwrap(),
        format!("{OAK_AND_ELM}3,Ash,3\n")
    );
}

#[test]
fn a_change_in_what_was_read_starts_the_step_over() {
    for changed in ["1,Yew,1.50\n", "1,Oak,1.50\n5,Yew,\n"] {
        let sandbox = sandbox_with(&[("in1", b"1,Oak,1.50\n"), ("in2", OAK_AND_ELM.as_bytes())]);
        copying(&sandbox)
            .run_and_fail_item(3)
            .completed()
            .unwrap_err();
        sandbox.write("in1", changed).unwrap();
        assert_says(
            &copying(&sandbox).run().completed().unwrap().log.concat(),
            &["in1 has changed"],
        );
        assert_eq!(
            sandbox.read("out").unwrap(),
            format!("{changed}{OAK_AND_ELM}")
        );
    }
}
