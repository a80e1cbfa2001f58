//! What each job makes of the sample data.

use batch_runtime::job::JobDefinition;

pub struct Expected {
    pub job: JobDefinition,
    pub params: &'static [(&'static str, &'static str)],
    pub uses_tables: bool,
    /// SQL to run after `setupJob`.
    pub preparation: &'static str,
    /// Read, written, filtered and skipped.
    pub counts: [u64; 4],
    pub stdout: String,
    /// All of `files/output`, by name.
    pub files: &'static [(&'static str, &'static str)],
    pub table: Option<(&'static str, &'static [&'static str])>,
}

fn prints(job: JobDefinition, counts: [u64; 4], lines: &[&str]) -> Expected {
    let stdout = lines.iter().map(|line| format!("{line}\n")).collect();
    Expected {
        job,
        params: &[],
        uses_tables: false,
        preparation: "select 1",
        counts,
        stdout,
        files: &[],
        table: None,
    }
}

fn writes(
    job: JobDefinition,
    counts: [u64; 4],
    files: &'static [(&'static str, &'static str)],
) -> Expected {
    Expected {
        files,
        ..prints(job, counts, &[])
    }
}

fn on_tables(
    expected: Expected,
    table: Option<(&'static str, &'static [&'static str])>,
) -> Expected {
    Expected {
        uses_tables: true,
        table,
        ..expected
    }
}

const LIA: &str = r#"Client(name="Lia Prado", nickname="Lia", age=30, email="lia@example.com", salary_range=5000.00)"#;
const JOAO: &str = r#"Client(name="João Simões", nickname="Jão", age=19, email="joao@example.com", salary_range=1450.80)"#;
const INES: &str = r#"Client(name="Inês Brandão", nickname=null, age=null, email="ines@example.com", salary_range=null)"#;
const SOFA: &str = r#"Transaction(id="t1", description="Sofa", value=1099.99)"#;
const CHAIRS: &str = r#"Transaction(id="t2", description="Chairs, two", value=250.00)"#;
const COFFEE: &str = r#"Transaction(id="t3", description="Café", value=4.50)"#;
const STORED_CLIENTS: [&str; 7] = [
    r#"StoredClient(name="Ana Conceição", nickname="Aninha", age=41, email="ana@example.com", salary_range=3000.00)"#,
    r#"StoredClient(name="Bruno Araújo", nickname=null, age=27, email="bruno@example.com", salary_range=3000.01)"#,
    r#"StoredClient(name="Caio Müller", nickname="Caio", age=null, email="caio@example.com", salary_range=null)"#,
    r#"StoredClient(name="Dora Antônia", nickname="Dô", age=52, email="dora@example.com", salary_range=10000.00)"#,
    r#"StoredClient(name="Eva Sá", nickname="Eva", age=36, email="eva@example.com", salary_range=18250.75)"#,
    r#"StoredClient(name="João Simões", nickname="Jão", age=19, email="joao@example.com", salary_range=1450.80)"#,
    r#"StoredClient(name="Lia Prado", nickname="Lia", age=30, email="lia@example.com", salary_range=5000.00)"#,
];

const POINT_SHEETS: &str = "\
POINT SHEETS
Generated 2027-01-02 12:30
------------------------------------------
Name: Lia Prado
Registration: 1001
Month: 2021-02
Date            In     Out      In     Out
2021-02-04   08:00   12:00   14:00   18:00
2021-02-05   08:00
------------------------------------------
Name: João Simões
Registration: 1002
Month: 2020-12
Date            In     Out      In     Out
2020-12-31   09:00   13:30
------------------------------------------
Name: João Simões
Registration: 1002
Month: 2021-01
Date            In     Out      In     Out
2021-01-04   09:05
------------------------------------------
Name: Otávio Luz
Registration: 1004
Month: 2021-02
Date            In     Out      In     Out
2021-02-04   07:00   11:00   12:00   16:00   19:00   21:15
------------------------------------------
Sheets: 4
";

pub fn all() -> Vec<Expected> {
    [printing(), validating(), copying(), with_tables()]
        .into_iter()
        .flatten()
        .collect()
}

fn printing() -> Vec<Expected> {
    vec![
        prints(
            jobs::hello_world::hello_world::JOB,
            [0; 4],
            &["Hello, World!"],
        ),
        prints(
            jobs::even_or_odd::even_or_odd::JOB,
            [11, 11, 0, 0],
            &[
                "Item 0 é par\nItem 1 é impar\nItem 2 é par\nItem 3 é impar\nItem 4 é par\nItem 5 é impar",
                "Item 6 é par\nItem 7 é impar\nItem 8 é par\nItem 9 é impar\nItem 10 é par",
            ],
        ),
        prints(
            jobs::multiple_formats_file::multiple_formats_file_job::JOB,
            [6, 6, 0, 0],
            &[LIA, SOFA, CHAIRS, JOAO, INES, COFFEE],
        ),
        prints(
            jobs::multiple_line_file::multiple_line_file_job::JOB,
            [3, 3, 0, 0],
            &[
                &format!("{LIA} {SOFA} {CHAIRS}"),
                JOAO,
                &format!("{INES} {COFFEE}"),
            ],
        ),
        prints(
            jobs::multiple_file::multiple_file_job::JOB,
            [10, 10, 0, 0],
            &[
                &[LIA, SOFA, CHAIRS, JOAO, INES, COFFEE].join("\n"),
                r#"Client(name="Otávio Luz", nickname="Tavinho", age=58, email="otavio@example.com", salary_range=12000.00)"#,
                r#"Transaction(id="t4", description="Refund", value=-80.00)"#,
                r#"Client(name="Eva Sá", nickname="Eva", age=36, email="eva@example.com", salary_range=18250.75)"#,
                r#"Transaction(id="t5", description="Pão de queijo", value=12.50)"#,
            ],
        ),
        prints(
            jobs::classifier::classifier_job::JOB,
            [3, 3, 0, 0],
            &[
                r#"Mark(processor="client") Client(name="Dora Antônia", nickname="Dô", age=52, email="dora@example.com", salary_range=10000.00)"#,
                r#"Mark(processor="transaction") Transaction(id="t6", description="Lamp", value=79.90)"#,
                r#"Mark(processor="client") Client(name="Caio Müller", nickname="Caio", age=null, email="caio@example.com", salary_range=null)"#,
            ],
        ),
    ]
}

fn validating() -> Vec<Expected> {
    vec![
        prints(
            jobs::validating::validating_job::JOB,
            [4, 3, 1, 0],
            &[LIA, JOAO, INES],
        ),
        prints(
            jobs::bean_validating::bean_validating_job::JOB,
            [7, 2, 5, 0],
            &[
                &LIA.replace("age=30", "age=18"),
                r#"Client(name="Ζωή Παππά", nickname="Ζωή", age=200, email="zoe@example.com", salary_range=3200.10)"#,
            ],
        ),
        prints(
            jobs::composite::composite_job::JOB,
            [4, 2, 2, 0],
            &[
                LIA,
                r#"Client(name="João Sênior", nickname="Jão", age=47, email="joao@example.com", salary_range=7300.00)"#,
            ],
        ),
        prints(
            jobs::validating_script::validating_script_job::JOB,
            [4, 2, 2, 0],
            &[
                LIA,
                r#"Client(name="Inês Brandão", nickname=null, age=40, email="ines@example.com", salary_range=50.80)"#,
            ],
        ),
    ]
}

fn copying() -> Vec<Expected> {
    let import = Expected {
        params: &[("input", "files/input/clients.csv")],
        ..writes(
            jobs::import_clients::import_clients_job::JOB,
            [4, 4, 0, 0],
            &[],
        )
    };
    let export = Expected {
        params: &[("output", "files/output/clients.csv")],
        preparation: "insert into client_import values ('Sá, Eva', null, 36, ' e@x.org', '50.80'), (null, null, null, null, null), (null, null, null, null, null)",
        ..writes(
            jobs::export_clients::export_clients_job::JOB,
            [3, 3, 0, 0],
            &[(
                "clients.csv",
                "name,nickname,age,email,salary_range\n\"Sá, Eva\",,36,\" e@x.org\",50.80\n\"\",,,,\n\"\",,,,\n",
            )],
        )
    };
    vec![
        writes(
            jobs::fixed_length::fixed_length_job::JOB,
            [4, 4, 0, 0],
            &[(
                "fixedLength.txt",
                concat!(
                    "Lia Prado Lia       30 lia@example.com      50.80\n",
                    "João Luz  Jão       19 joao@example.com    1450.5\n",
                    "Inês Sá                ines@example.com          \n",
                    "Otávio    Tavinho   101otavio@example.com   12000\n",
                ),
            )],
        ),
        writes(
            jobs::delimited_file::delimited_file_job::JOB,
            [4, 4, 0, 0],
            &[(
                "delimitedFile.txt",
                concat!(
                    "Lia Prado;Lia;30;lia@example.com;50.80\n",
                    "João Simões;Jão;19;joao@example.com;1450.50\n",
                    "Brandão, Inês;;;ines@example.com;\n",
                    "Otávio Luz;\"Tavinho; \"\"Tato\"\"\";58;otavio@example.com;12000\n",
                ),
            )],
        ),
        on_tables(
            import,
            Some((
                "client_import",
                &[
                    "Brandão, Inês|NULL|NULL|ines@example.com|NULL",
                    "João Simões|Jão|19|joao@example.com|1450.50",
                    "Lia Prado|Lia|30|lia@example.com|50.80",
                    "Otávio Luz|Tavinho; \"Tato\"|58|otavio@example.com|12000.00",
                ],
            )),
        ),
        on_tables(export, None),
    ]
}

fn with_tables() -> Vec<Expected> {
    let budgets = writes(
        jobs::budget_statement::budget_statement_job::JOB,
        [3, 3, 0, 0],
        &[
            (
                "33903016.txt",
                "BUDGET STATEMENT\nGenerated 2027-01-02 12:30\n[33903016] Office supplies\n  [2020-05-01] Paper - 2000.00\n  [2020-05-10] Toner - 150.25\nLaunches: 2\nTotal: 2150.25\n",
            ),
            (
                "33903958.txt",
                "BUDGET STATEMENT\nGenerated 2027-01-02 12:30\n[33903958] Telecommunications\n  [2020-06-15] Refund - -45.50\nLaunches: 1\nTotal: -45.50\n",
            ),
            (
                "44905212.txt",
                "BUDGET STATEMENT\nGenerated 2027-01-02 12:30\n[44905212] Appliances\n  [2020-05-03] Máquina de café - 899.90\n  [2020-05-03] Fridge - 3100.10\nLaunches: 2\nTotal: 4000.00\n",
            ),
        ],
    );
    let accounts = writes(
        jobs::bank_accounts::bank_account_generate_job::JOB,
        [7, 7, 0, 0],
        &[
            (
                "bankAccounts.txt",
                "PRATA,500.00,ana@example.com\nOURO,1000.00,bruno@example.com\nPLATINA,2500.00,dora@example.com\nDIAMANTE,5000.00,eva@example.com\nPRATA,500.00,joao@example.com\nOURO,1000.00,lia@example.com\n",
            ),
            ("invalidClients.txt", "caio@example.com\n"),
        ],
    );
    let sheets = writes(
        jobs::point_sheet::point_sheet_job::JOB,
        [4, 4, 0, 0],
        &[
            ("employeeWithoutPointSheet.txt", "1003\n"),
            ("pointSheet.txt", POINT_SHEETS),
        ],
    );
    let products = writes(
        jobs::manual::manual_job::JOB,
        [6, 4, 0, 2],
        &[(
            "manualJob-INSTANCE.rejects.jsonl",
            concat!(
                r#"{"step":"copy_products","source":"SourceProduct query","key":"code=3","number":3,"phase":"process","field":"name","reason":"is NULL","#,
                r#""raw":"{\"code\":\"3\",\"name\":null,\"description\":\"A product without a name\"}"}"#,
                "\n",
                r#"{"step":"copy_products","source":"SourceProduct query","key":"code=5","number":5,"phase":"process","field":"description","reason":"is NULL","#,
                r#""raw":"{\"code\":\"5\",\"name\":\"Mate\",\"description\":null}"}"#,
                "\n",
            ),
        )],
    );
    vec![
        on_tables(
            prints(
                jobs::cursor_data_source::cursor_data_source_job::JOB,
                [7, 7, 0, 0],
                &STORED_CLIENTS,
            ),
            None,
        ),
        on_tables(
            prints(
                jobs::paginator_data_source::paginator_data_source_job::JOB,
                [7, 7, 0, 0],
                &STORED_CLIENTS,
            ),
            None,
        ),
        on_tables(budgets, None),
        on_tables(
            accounts,
            Some((
                "bank_account",
                &[
                    "ana@example.com|PRATA|500.00",
                    "bruno@example.com|OURO|1000.00",
                    "dora@example.com|PLATINA|2500.00",
                    "eva@example.com|DIAMANTE|5000.00",
                    "joao@example.com|PRATA|500.00",
                    "lia@example.com|OURO|1000.00",
                ],
            )),
        ),
        on_tables(
            sheets,
            Some((
                "point_sheet",
                &[
                    r#"1001|2021|2|{"2021-02-04":["08:00","12:00","14:00","18:00"],"2021-02-05":["08:00"]}"#,
                    r#"1002|2020|12|{"2020-12-31":["09:00","13:30"]}"#,
                    r#"1002|2021|1|{"2021-01-04":["09:05"]}"#,
                    r#"1004|2021|2|{"2021-02-04":["07:00","11:00","12:00","16:00","19:00","21:15"]}"#,
                ],
            )),
        ),
        on_tables(
            products,
            Some((
                "target_product",
                &[
                    "1|CAFÉ|GROUND, 500 G",
                    "2|PÃO DE QUEIJO|FROZEN, 20 PIECES",
                    "4|AÇÚCAR|BROWN, 1 KG",
                    "6|GOIABADA|IN A TIN",
                ],
            )),
        ),
    ]
}
