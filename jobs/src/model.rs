//! The records and helpers that several jobs share.

use batch_runtime::prelude::*;

/// A client as files and the `client_import` table have it. Any field may be empty; the rules apply
/// only in the jobs that ask for valid clients.
#[delimited]
#[fixed_length(name = 0..10, nickname = 10..20, age = 20..23, email = 23..43, salary_range = 43..49)]
#[table("client_import")]
pub struct Client<'a> {
    #[validate(required, length = 1..=100, pattern = r"[\p{L}\p{M} ]+")]
    pub name: Option<&'a str>,
    #[validate(required, length = 1..=100, pattern = r"[\p{L}\p{M} ]+")]
    pub nickname: Option<&'a str>,
    #[field(align = left)]
    #[validate(required, range = 18..=200)]
    pub age: Option<i32>,
    #[validate(required, email, length = ..=50)]
    pub email: Option<&'a str>,
    #[validate(required)]
    pub salary_range: Option<Decimal>,
}

/// A row of the `client` table.
#[row]
pub struct StoredClient<'a> {
    pub name: &'a str,
    pub nickname: Option<&'a str>,
    pub age: Option<i32>,
    #[key]
    pub email: &'a str,
    pub salary_range: Option<Decimal>,
}

#[delimited]
pub struct Transaction<'a> {
    pub id: &'a str,
    pub description: &'a str,
    pub value: Decimal,
}

/// A line of a mixed file.
#[classify]
pub enum Entry<'a> {
    #[tag("0")]
    Client(Client<'a>),
    #[tag("1")]
    Transaction(Transaction<'a>),
}

#[step(chunk = 1, threads = auto)]
pub fn copy_clients(client: Client<'_>) -> Client<'_> {
    client
}

#[step(chunk = 1, threads = auto)]
pub fn print_stored_clients(client: StoredClient<'_>) -> StoredClient<'_> {
    client
}

#[step(chunk = 1, threads = auto)]
pub fn print_entries(entry: Entry<'_>) -> Entry<'_> {
    entry
}

/// The header of a report: its title, and when the run first started.
pub fn banner(title: &str, file: &FileSummary) -> String {
    format!(
        "{title}\nGenerated {}",
        file.started_at.strftime("%Y-%m-%d %H:%M")
    )
}
