use batch_runtime::prelude::*;

use crate::support::convert;

#[derive(Debug, Clone, PartialEq, Field, serde::Serialize)]
#[field(rename_all = "UPPERCASE")]
enum Level {
    Médio,
    #[field(rename = "top")]
    Senior,
}

mod hex {
    pub fn parse(text: &str) -> Result<Vec<u8>, std::num::ParseIntError> {
        text.split(':')
            .map(|byte| u8::from_str_radix(byte, 16))
            .collect()
    }

    pub fn format(bytes: &[u8]) -> String {
        bytes
            .iter()
            .map(|byte| format!("{byte:02X}"))
            .collect::<Vec<_>>()
            .join(":")
    }
}

#[derive(Debug, Clone)]
#[delimited(separator = ';', quote = '\'')]
#[derive(PartialEq, serde::Serialize)]
#[batch_runtime::prelude::fixed_length(name = 0..5, level = 5..10, badge = 10..15, spare = 15..17, pay = 17..=22, hired = 23..31)]
#[row]
#[serde(rename_all = "camelCase")]
struct Employee<'a> {
    #[key]
    #[serde(rename = "fullName")]
    #[field(default = "none", align = right, pad = '.')]
    name: &'a str,
    level: Level,
    #[field(with = hex)]
    badge: Vec<u8>,
    #[field(with = hex, null = ["--", "?"])]
    spare: Option<Vec<u8>>,
    #[field(implied = 2, pad = '0')]
    pay: Decimal,
    #[field(format = "%d%m%Y")]
    hired: Date,
    #[field(skip)]
    notes: Vec<String>,
}

#[step(chunk = 10)]
fn copy(employee: Employee<'_>) -> Employee<'_> {
    employee
}

#[test]
fn one_layout_is_read_and_another_written() {
    let written = convert(
        "Ana;médio;a:ff;?;1050;04022021\n;TOP;1;2;5;04022021\n",
        |job, from, to| copy::run(job, from_file(from).delimited(), to_file(to).fixed_length()),
    );
    assert_eq!(
        written,
        "..AnaMÉDIO0A:FF--00105004022021\n.nonetop  01   0200000504022021\n"
    );
}

#[delimited]
struct Seniority<'a> {
    name: &'a str,
    #[field(format = "%m/%Y")]
    since: Date,
}

#[step(chunk = 10)]
fn report(employee: Employee<'_>) -> Seniority<'_> {
    Seniority {
        name: employee.name,
        since: employee.hired,
    }
}

#[test]
fn a_format_that_is_only_written_may_lack_a_part() {
    let written = convert("Ana;top;1;2;5;04022021\n", |job, from, to| {
        report::run(job, from_file(from).delimited(), to_file(to).delimited())
    });
    assert_eq!(written, "Ana,02/2021\n");
}
