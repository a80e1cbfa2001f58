//! What a user's statement writes, as far as its plainest forms tell. Whatever isn't recognised
//! is left to the database.

use crate::db::Dialect;
use crate::sql::tokens::{tokens, unquoted};

const VERBS: [&str; 6] = ["insert", "replace", "update", "delete", "merge", "select"];
const MODIFIERS: [&str; 12] = [
    "into",
    "from",
    "only",
    "or",
    "abort",
    "fail",
    "ignore",
    "replace",
    "rollback",
    "low_priority",
    "high_priority",
    "quick",
];

#[derive(Debug, Default, PartialEq)]
pub(super) struct Outline<'a> {
    /// In lower case; empty for a call and all else.
    pub verb: &'static str,
    pub table: Option<String>,
    /// Whether it may read other tables too.
    pub looks_further: bool,
    /// Each column that is given a placeholder alone, with the placeholder's name.
    pub assigned: Vec<(&'a str, &'a str)>,
}

impl<'a> Outline<'a> {
    pub fn of(sql: &'a str, dialect: Dialect) -> Self {
        let all = tokens(sql, dialect);
        let verb_of = |token: &str| VERBS.into_iter().find(|verb| is(token, verb));
        let start = match all.first() {
            Some(first) if is(first, "with") => {
                outermost(&all).find(|&at| verb_of(all[at]).is_some())
            }
            _ => Some(0),
        };
        let Some((first, rest)) = start.and_then(|start| all[start..].split_first()) else {
            return Self::default();
        };
        let verb = verb_of(first).unwrap_or_default();
        let rest = &rest[rest
            .iter()
            .take_while(|token| is_any(token, &MODIFIERS))
            .count()..];
        let (table, rest) = match rest {
            _ if matches!(verb, "" | "select" | "merge") => {
                return Self {
                    verb,
                    ..Self::default()
                };
            }
            [schema, ".", name, rest @ ..] => (format!("{schema}.{name}"), rest),
            [name, rest @ ..] => ((*name).to_owned(), rest),
            [] => return Self::default(),
        };
        let assigned = if verb == "update" {
            updated(rest)
        } else {
            inserted(rest)
        };
        let names_more = rest
            .iter()
            .any(|token| is_any(token, &["select", "from", "join", "using"]));
        let looks_further =
            start != Some(0) || names_more || assigned.is_none() && verb == "update";
        Self {
            verb,
            table: Some(table),
            looks_further,
            assigned: assigned.unwrap_or_default(),
        }
    }
}

fn is(token: &str, word: &str) -> bool {
    token.eq_ignore_ascii_case(word)
}

fn is_any(token: &str, words: &[&str]) -> bool {
    words.iter().any(|word| is(token, word))
}

/// The places of the tokens outside all brackets, the outermost brackets included.
fn outermost(tokens: &[&str]) -> impl Iterator<Item = usize> {
    let mut depth = 0;
    (0..tokens.len()).filter(move |&at| {
        depth -= i32::from(matches!(tokens[at], ")" | "]"));
        let is_outermost = depth == 0;
        depth += i32::from(matches!(tokens[at], "(" | "["));
        is_outermost
    })
}

fn between_commas<'t, 'a>(tokens: &'t [&'a str]) -> Vec<&'t [&'a str]> {
    let mut start = 0;
    let ends = outermost(tokens)
        .filter(|&at| tokens[at] == ",")
        .chain([tokens.len()]);
    ends.map(|end| &tokens[std::mem::replace(&mut start, end + 1)..end])
        .collect()
}

/// The items of the bracketed list that `tokens` start with, and what follows it.
fn list<'t, 'a>(tokens: &'t [&'a str]) -> Option<(Vec<&'t [&'a str]>, &'t [&'a str])> {
    let close = outermost(tokens).nth(1).filter(|_| tokens[0] == "(")?;
    Some((between_commas(&tokens[1..close]), &tokens[close + 1..]))
}

fn assignment<'a>(column: &[&'a str], value: &[&'a str]) -> Option<(&'a str, &'a str)> {
    match (column, value) {
        ([.., column], [value]) => Some((unquoted(column), value.strip_prefix(':')?)),
        _ => None,
    }
}

/// `[as alias] set a = :a, b = :b where ...`
fn updated<'a>(tokens: &[&'a str]) -> Option<Vec<(&'a str, &'a str)>> {
    let set = tokens
        .iter()
        .take_while(|token| **token != ",")
        .take(3)
        .position(|token| is(token, "set"))?;
    let tokens = &tokens[set + 1..];
    let end = outermost(tokens).find(|&at| {
        is_any(
            tokens[at],
            &["where", "from", "returning", "order", "limit"],
        )
    });
    let items = between_commas(&tokens[..end.unwrap_or(tokens.len())])
        .into_iter()
        .filter_map(|item| {
            let equals = item.iter().position(|token| *token == "=")?;
            assignment(&item[..equals], &item[equals + 1..])
        });
    Some(items.collect())
}

/// `(a, b) values (:a, :b)`
fn inserted<'a>(tokens: &[&'a str]) -> Option<Vec<(&'a str, &'a str)>> {
    let (columns, rest) = list(tokens)?;
    let (_, rest) = rest.split_first().filter(|(word, _)| is(word, "values"))?;
    Some(
        columns
            .into_iter()
            .zip(list(rest)?.0)
            .filter_map(|(column, value)| assignment(column, value))
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(sql: &str) -> (&str, Option<String>, bool, Vec<(&str, &str)>) {
        let Outline {
            verb,
            table,
            looks_further,
            assigned,
        } = Outline::of(sql, Dialect::Postgres);
        (verb, table, looks_further, assigned)
    }

    #[test]
    fn finds_the_columns_that_take_a_placeholder_alone() {
        assert_eq!(
            outline(
                "/* x */ UPDATE s.t AS x SET a = :p, b = f(:q, 1), \"c\" = :r, d = :s + 1 WHERE e = :t"
            ),
            (
                "update",
                Some("s.t".into()),
                false,
                vec![("a", "p"), ("c", "r")]
            )
        );
        assert_eq!(
            outline("insert or ignore into t (a, b, c) values (:p, round(:q, 2), :r)"),
            (
                "insert",
                Some("t".into()),
                false,
                vec![("a", "p"), ("c", "r")]
            )
        );
        assert_eq!(
            outline("with x as (select 1) update t set a = :p"),
            ("update", Some("t".into()), true, vec![("a", "p")])
        );
        assert_eq!(
            outline("update t, u set a = :p"),
            ("update", Some("t".into()), true, vec![])
        );
        assert_eq!(outline("call p(:a)"), ("", None, false, vec![]));
    }

    proptest::proptest! {
        #[test]
        fn broken_sql_is_left_to_the_database(sql in "((update|insert|with|set|values|t|:p|[(),.=]) ){0,12}") {
            outline(&sql);
        }
    }
}
