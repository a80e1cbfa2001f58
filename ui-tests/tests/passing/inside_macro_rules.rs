use batch_runtime::prelude::*;

use crate::support::convert;

macro_rules! pipeline {
    ($record:ident { $($field:ident: $type:ty = $range:expr),* }, $separator:literal, $step:ident, $chunk:expr, $result:ty) => {
        #[fixed_length($($field = $range),*)]
        #[delimited(separator = $separator)]
        #[row]
        struct $record {
            $(#[validate(required)] $field: $type),*
        }

        #[step(chunk = $chunk)]
        fn $step(record: $record, #[state] count: &mut u32) -> $result {
            *count += 1;
            Some(record)
        }
    };
}

macro_rules! launchable {
    ($name:ident, $param:ident: $type:ty = $default:expr, $query:literal) => {
        #[job]
        fn $name(job: &Job, #[param(default = $default)] $param: $type) {
            job.log(format_args!("{:?}", sql!(Client, $query, $param)));
        }
    };
}

pipeline!(Client { name: String = 0..4, id: Option<u8> = 4..6 }, ';', copy, 2 * 5, Option<Client>);
launchable!(made_by_a_macro, least: i32 = -1, "select name, id from employee where id > :least");

#[test]
fn fragments_are_taken_as_written() {
    let written = convert("Ana 30\n", |job, from, to| {
        copy::run(job, from_file(from).fixed_length(), to_file(to).delimited())
    });
    assert_eq!(written, "Ana;30\n");
    assert_eq!(made_by_a_macro::JOB.params[0].default, Some("-1"));
}
