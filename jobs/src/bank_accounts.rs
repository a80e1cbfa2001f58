use batch_runtime::prelude::*;

use crate::model::StoredClient;

#[derive(Field)]
#[field(rename_all = "UPPERCASE")]
enum AccountType {
    Prata,
    Ouro,
    Platina,
    Diamante,
}

#[delimited]
#[table("bank_account")]
struct Account<'a> {
    account_type: AccountType,
    max_limit: Decimal,
    #[key]
    client_id: &'a str,
}

#[delimited]
struct InvalidClient<'a> {
    email: &'a str,
}

#[classify]
enum Application<'a> {
    Valid(Account<'a>),
    Invalid(InvalidClient<'a>),
}

#[step(chunk = 1, threads = auto)]
fn open_accounts(client: StoredClient<'_>) -> Application<'_> {
    let (account_type, limit) = match client.salary_range {
        None => {
            return Application::Invalid(InvalidClient {
                email: client.email,
            });
        }
        Some(salary) if salary <= 3000.into() => (AccountType::Prata, 500),
        Some(salary) if salary <= 5000.into() => (AccountType::Ouro, 1000),
        Some(salary) if salary <= 10_000.into() => (AccountType::Platina, 2500),
        Some(_) => (AccountType::Diamante, 5000),
    };
    let max_limit = Decimal::new(limit * 100, 2);
    Application::Valid(Account {
        account_type,
        max_limit,
        client_id: client.email,
    })
}

/// Gives each client the bank account that suits their salary.
#[job(repeatable)]
pub fn bank_account_generate_job(
    job: &Job,
    /// The folder to write to.
    #[param(default = "files/output")]
    output_dir: PathBuf,
) -> Result {
    let db = job.db()?;
    let clients = sql!(
        StoredClient,
        "select name, nickname, age, email, salary_range from client"
    );
    let routes = ApplicationRoutes {
        valid: (
            to_file(output_dir.join("bankAccounts.txt")).delimited(),
            db.upsert(),
        ),
        invalid: to_file(output_dir.join("invalidClients.txt")).delimited(),
    };
    open_accounts::run(job, db.query(clients).page(5000), routes)?;
    Ok(())
}
