use batch_runtime::prelude::*;

use crate::support::convert;

#[fixed_length(name = 0..4, debug = 4..8, age = 8..10)]
#[delimited]
struct Client {
    name: String,
    #[cfg(false)]
    debug: NoSuchType,
    #[cfg(true)]
    #[cfg_attr(true, field(default = 18))]
    age: u8,
}

#[classify]
enum Checked {
    Valid(Client),
    #[cfg(false)]
    Traced(NoSuchType),
}

#[step(chunk = 10)]
fn check(client: Client, #[cfg(false)] trace: &NoSuchType) -> Checked {
    Checked::Valid(client)
}

#[test]
fn a_removed_field_leaves_a_gap() {
    let written = convert("Ana ????  \n", |job, from, to| {
        check::run(
            job,
            from_file(from).fixed_length(),
            CheckedRoutes {
                valid: to_file(to).delimited(),
            },
        )
    });
    assert_eq!(written, "Ana,18\n");
}
