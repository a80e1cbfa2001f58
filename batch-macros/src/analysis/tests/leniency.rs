use super::{analyse, sample};

/// One statement a line, each accepted by the database that its file is named for.
const VALID: [&str; 3] = [
    include_str!("valid_sqlite.sql"),
    include_str!("valid_postgres.sql"),
    include_str!("valid_mysql.sql"),
];

fn statements() -> impl Iterator<Item = String> {
    VALID
        .iter()
        .flat_map(|file| file.lines())
        .map(|line| line.replace("\\n", "\n"))
}

#[test]
fn awkward_valid_statements_are_accepted() {
    let schema = sample();
    let refusal = |sql: String| {
        let mistakes = analyse(&sql, Some(&schema))
            .and(analyse(&sql, None))
            .err()?;
        Some(format!("{sql}: {mistakes:?}"))
    };
    assert_eq!(
        statements().filter_map(refusal).collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn a_statement_cut_short_never_gives_an_empty_message() {
    let schema = sample();
    for sql in statements() {
        for (end, _) in sql.match_indices([' ', '(']) {
            let mistakes = analyse(&sql[..=end], Some(&schema))
                .err()
                .unwrap_or_default();
            assert!(!mistakes.contains(&String::new()), "{}", &sql[..=end]);
        }
    }
}

#[test]
fn very_deep_statements_are_accepted() {
    let schema = sample();
    for size in [12, 45, 300, 20_000] {
        for sql in [
            format!("select age{} as a from client", " + age".repeat(size)),
            format!("select age from client where age{}", " or age".repeat(size)),
            format!("select 1 as a{} order by a", " union select 1".repeat(size)),
            format!("select {}1{}", "(".repeat(size), ")".repeat(size)),
            format!("select {}1{}", "(select ".repeat(size), ")".repeat(size)),
        ] {
            assert_eq!(analyse(&sql, Some(&schema)).err(), None);
        }
    }
}
