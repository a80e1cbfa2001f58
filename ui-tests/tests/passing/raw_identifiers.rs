use batch_runtime::prelude::*;

use crate::support::convert;

#[fixed_length(r#type = 0..4, length = 4..6, bytes = 6..8, length = 8)]
#[delimited(header_row)]
#[row]
struct Part {
    r#type: String,
    length: u8,
    bytes: u8,
}

#[classify]
enum Keyword {
    Match(Part),
    Super(Part),
}

#[step(chunk = 1)]
fn r#move(r#in: Part, r#if: bool) -> Keyword {
    if r#if {
        Keyword::Match(r#in)
    } else {
        Keyword::Super(r#in)
    }
}

#[job]
fn r#loop(job: &Job, r#type: String) {
    job.log(format_args!(
        "{:?}",
        sql!(
            Part,
            "select 'a' as type, 1 as length, 2 as bytes where 'a' = :type",
            r#type
        )
    ));
}

#[test]
fn names_lose_their_prefix() {
    let written = convert("bolt 1 2\n", |job, from, to| {
        r#move::run(
            job,
            from_file(from).fixed_length(),
            KeywordRoutes {
                r#match: to_file(to).delimited(),
                super_: discard(),
            },
            true,
        )
    });
    assert_eq!(written, "type,length,bytes\nbolt,1,2\n");
    assert_eq!(
        (r#loop::JOB.name, r#loop::JOB.params[0].name),
        ("loop", "type")
    );
}
