//! Rules declared on a record.

use batch_runtime::prelude::*;

use crate::support::*;

#[delimited]
#[validate(custom = is_not_named_after_its_code)]
struct Member<'a> {
    #[validate(required, length = 2..=4)]
    name: Option<&'a str>,
    #[validate(range = 18..=200)]
    age: Option<u8>,
    #[validate(email)]
    email: Option<&'a str>,
    #[validate(pattern = r"\d{2}")]
    code: Option<&'a str>,
}

fn is_not_named_after_its_code(member: &Member<'_>) -> bool {
    member.name != member.code
}

#[step(chunk = 1)]
fn insist(member: Member<'_>) -> Result<Member<'_>> {
    member.validate().map(|()| member)
}

#[step(chunk = 1, invalid = filter)]
fn sift(member: Member<'_>) -> Result<Member<'_>> {
    insist(member)
}

const MEMBERS: &[u8] =
    "João,18,j@example.com,12\n,18,,\nJoana,,,\nLia,17,,\nLia,,lia@,\nLia,,,123\n12,,,12\nLia,,,\n"
        .as_bytes();
const VALID: &str = "João,18,j@example.com,12\nLia,,,\n";

#[test]
fn a_broken_rule_is_named() {
    let sandbox = sandbox_with(&[("in", MEMBERS)]);
    let launch = sandbox.steps(|job| {
        insist::run(
            job,
            from_file(sandbox.path("in")).delimited(),
            stdout().delimited(),
        )
    });
    let outcome = launch.skip_limit(9).run();
    let printed = Ran::new(&sandbox, &outcome, &outcome.stdout).skips(&[
        &["in:2: field `name`", "required"],
        &["in:3: field `name`", "length"],
        &["in:4: field `age`", "range", "17"],
        &["in:5: field `email`", "lia@"],
        &["in:6: field `code`", "pattern"],
        &["in:7: ", "is_not_named_after_its_code"],
    ]);
    assert_eq!(printed, VALID);
}

#[test]
fn invalid_records_can_be_filtered() {
    let sandbox = sandbox_with(&[("in", MEMBERS)]);
    let outcome = sandbox
        .steps(|job| {
            sift::run(
                job,
                from_file(sandbox.path("in")).delimited(),
                stdout().delimited(),
            )
        })
        .run();
    assert_eq!(
        (outcome.stdout.as_str(), outcome.counts().filtered),
        (VALID, 6)
    );
}
