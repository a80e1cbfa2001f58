use batch_runtime::prelude::*;

use crate::support::convert;

const FOUNDED: Date = Date::constant(2001, 2, 3);

#[validate(custom = is_paid)]
#[derive(Default)]
struct Form {
    #[validate(required, length = 2..=3)]
    name: String,
    #[validate(range = 0.1..=0.3)]
    exact: Option<Decimal>,
    #[validate(range = -1..0.3)]
    float: Option<f32>,
    #[validate(range = FOUNDED..)]
    joined: Option<Date>,
    #[validate(pattern = r"(?x) \d{2} | none # either", length = ..5)]
    code: Option<String>,
    #[validate(email, custom = is_ours)]
    email: Option<String>,
    unpaid: bool,
}

fn is_ours(email: &str) -> Result<(), &'static str> {
    if email.ends_with("@example.com") {
        Ok(())
    } else {
        Err("is of another company")
    }
}

fn is_paid(form: &Form) -> bool {
    !form.unpaid
}

fn broken(change: impl FnOnce(&mut Form)) -> Option<&'static str> {
    let mut form = Form {
        name: "Zoë".into(),
        ..Form::default()
    };
    change(&mut form);
    form.validate().err().map(|error| error.rule().unwrap())
}

#[test]
fn only_required_refuses_none() {
    assert_eq!(broken(|_| {}), None);
    assert_eq!(broken(|form| form.name = "  ".into()), Some("required"));
}

#[test]
fn limits_are_exact() {
    assert_eq!(broken(|form| form.exact = "0.30".parse().ok()), None);
    assert_eq!(
        broken(|form| form.exact = "0.30000000000000000001".parse().ok()),
        Some("range")
    );
    assert_eq!(broken(|form| form.float = Some(-1.0)), None);
    assert_eq!(broken(|form| form.float = Some(0.3)), Some("range"));
    assert_eq!(broken(|form| form.float = Some(f32::NAN)), Some("range"));
    assert_eq!(broken(|form| form.joined = Some(FOUNDED)), None);
    assert_eq!(
        broken(|form| form.joined = FOUNDED.yesterday().ok()),
        Some("range")
    );
}

#[test]
fn a_pattern_matches_the_whole_value() {
    assert_eq!(broken(|form| form.code = Some("12".into())), None);
    assert_eq!(
        broken(|form| form.code = Some("123".into())),
        Some("pattern")
    );
    assert_eq!(
        broken(|form| form.code = Some("12\n".into())),
        Some("pattern")
    );
}

#[test]
fn addresses_are_told_from_other_text() {
    for address in [
        "a@example.com",
        "o'neil+tag@example.com",
        "joão.silva@example.com",
    ] {
        assert_eq!(
            broken(|form| form.email = Some(address.into())),
            None,
            "{address}"
        );
    }
    for text in [
        "", "a", "a@b", "@b.c", "a@@b.c", "a b@c.d", "a..b@c.d", "a@b..c", "a@-b.c", "a@b.c ",
    ] {
        assert_eq!(
            broken(|form| form.email = Some(text.into())),
            Some("email"),
            "{text}"
        );
    }
}

#[test]
fn a_custom_rule_goes_by_its_function() {
    assert_eq!(
        broken(|form| form.email = Some("a@example.org".into())),
        Some("is_ours")
    );
    assert_eq!(broken(|form| form.unpaid = true), Some("is_paid"));
}

#[test]
fn the_error_names_field_value_and_rule() {
    let error = Form {
        name: "Joana".into(),
        ..Form::default()
    }
    .validate()
    .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert_eq!(
        error.to_string(),
        "field `name`: \"Joana\" breaks the rule `length`: its length, 5, is not within 2..=3"
    );
}

#[delimited]
struct Amount {
    #[validate(range = 1..)]
    value: i32,
}

#[group]
struct Order {
    #[tag("O")]
    total: Amount,
    #[tag("L")]
    lines: Vec<Amount>,
    #[tag("T")]
    tip: Option<Amount>,
}

#[classify]
enum Entry {
    Order(Order),
    #[tag("9", trailer)]
    End(Amount),
}

#[step(chunk = 10, invalid = filter)]
fn keep_valid(entry: Entry) -> Result<Entry> {
    entry.validate()?;
    Ok(entry)
}

#[test]
fn a_step_checks_every_part_of_its_item() {
    let written = convert(
        "O,1\nL,1\nL,0\nO,2\nL,2\nT,1\nO,3\nT,0\n9,3\n",
        |job, from, to| keep_valid::run(job, from_file(from).delimited(), to_file(to).delimited()),
    );
    assert_eq!(written, "O,2\nL,2\nT,1\n9,3\n");
}
