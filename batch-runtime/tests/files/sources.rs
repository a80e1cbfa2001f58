//! Which files are read, in which order, and where each record comes from.

use batch_runtime::prelude::*;

use crate::support::*;

#[test]
fn a_missing_input_is_an_error() {
    let sandbox = sandbox_with(&[("folder/a.txt", b"")]);
    let file = |name| collect::<Part, _>(&sandbox, 1, || from_file(sandbox.path(name)).delimited());
    file("in.csv").fails(&["can't open in.csv"]);
    file("folder").fails(&["can't", "folder"]);
    let pattern =
        |name| collect::<Part, _>(&sandbox, 1, || from_files(sandbox.path(name)).delimited());
    pattern("*.csv").fails(&["no file matches *.csv"]);
    pattern("[a").fails(&["can't use the pattern [a"]);
}

#[test]
fn a_pattern_reads_visible_files_by_name_each_in_its_own_form() {
    let sandbox = sandbox_with(&[
        (
            "in [old]/b.csv",
            &utf16("price;name;id\r\n20;Elm;2", u16::to_le_bytes),
        ),
        ("in [old]/a.csv", b"id,name,price\n1,Oak,1.50"),
        (
            "in [old]/c.csv",
            "\u{FEFF}id,name,price\n3,Ash,x\n".as_bytes(),
        ),
        ("in [old]/.hidden.csv", b"junk"),
        ("in [old]/folder.csv/d.csv", b"junk"),
    ]);
    let read = collect::<Part, _>(&sandbox, 2, || {
        from_files(sandbox.path("in [old]/*.csv"))
            .delimited()
            .header_row()
    });
    assert_eq!(read.skips(&[&["c.csv:2: field `price`"]]), oak_and_elm());
}

#[step(chunk = 2)]
fn locate(part: Part, #[origin] origin: Origin<'_>) -> String {
    let source = origin
        .source()
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or_default();
    format!(
        "{} {source} {:?} {} {:?}",
        part.name,
        origin.line(),
        origin.number(),
        origin.raw()
    )
}

#[test]
fn chained_sources_keep_their_order_and_origins() {
    let sandbox = sandbox_with(&[
        ("a", b"\n1,Oak,\"\n\"\r\n2,Elm,\n"),
        ("empty", b""),
        ("b", b"  3Ash"),
    ]);
    let file = |name| from_file(sandbox.path(name));
    let launch = sandbox.steps(|job| {
        let files = file("a")
            .delimited()
            .chain(file("empty").delimited())
            .chain(file("b").fixed_length());
        locate::run(job, files, stdout().text())
    });
    let printed = r#"Oak a Some(2) 1 "1,Oak,\"\n\""
Elm a Some(4) 2 "2,Elm,"
Ash b Some(1) 3 "  3Ash"
"#;
    assert_eq!(launch.run().completed().unwrap().stdout, printed);
}

#[test]
fn an_iterator_can_follow_a_file() {
    let sandbox = sandbox_with(&[("in", b"1,Oak,1.50\n")]);
    let read = collect::<Part, _>(&sandbox, 3, || {
        from_file(sandbox.path("in"))
            .delimited()
            .chain(iter([part(2, "Elm", "20")]))
    });
    assert_eq!(read.ok(), oak_and_elm());
}
