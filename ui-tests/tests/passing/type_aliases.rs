use batch_runtime::prelude::*;

use crate::support::convert;

type Text<'a> = &'a str;
type Age = Option<u8>;
type Born = Date;
type Clients<'a> = Vec<Client<'a>>;
type Fallible<T> = Result<T, String>;

#[delimited]
#[derive(Clone)]
struct Client<'a> {
    #[validate(length = 1..)]
    name: Text<'a>,
    #[field(null = "?")]
    #[validate(range = 18..)]
    age: Age,
    #[field(skip, default = 1 + 1)]
    _copies: usize,
    #[field(format = "%d/%m/%Y")]
    born: Born,
}

#[step(chunk = 10)]
fn twice(client: Client) -> Fallible<Clients> {
    if client.name == "nobody" {
        Err("is nobody".into())
    } else {
        Ok(vec![client; 2])
    }
}

#[test]
fn aliases_and_hidden_lifetimes_are_seen_through() {
    let written = convert("Ana,,04/02/2021\n", |job, from, to| {
        twice::run(job, from_file(from).delimited(), to_file(to).delimited())
    });
    assert_eq!(written, "Ana,?,04/02/2021\n".repeat(2));
}
