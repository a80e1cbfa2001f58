//! Reads a statement in every dialect, and tells a syntax error from a gap in the parser.

use sqlparser::ast::Statement;
use sqlparser::dialect::Dialect;
use sqlparser::keywords::Keyword;
use sqlparser::parser::ParserError;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::slips::{self, DATA_VERBS, quoted, syntax_error};
use super::tokens::{DIALECTS, at, has_word, is_word, listed, statement, tokenize};

/// Words of grammar that the parser knows in part or not at all, or that it won't take as names.
/// Its failure on a statement that holds one proves nothing.
const RARE_WORDS: &str = "array asymmetric at binary both breadth collate columns cube current cycle \
    delayed depth distinctrow div escape exclude force glob grouping groups high_priority ignore \
    indexed interval isnull json lateral lock low_priority match member merge mod next \
    normalized notnull nowait of only operator ordinality outfile dumpfile overlaps overriding \
    partition precision procedure quick regexp rlike rollup row rows search share similar sounds \
    sql_* straight_join symmetric system_time table tablesample ties uescape unknown use variadic \
    varying wait window xor zone document cluster view global format start explain analyze for";

/// Functions whose arguments have a grammar of their own.
const SPECIAL_FUNCTIONS: &str = "cast convert char extract trim substr substring overlay position \
    normalize treat weight_string group_concat listagg over xml* json* column_* conflict";

const KEYWORDS: &str = "select from where group order having limit join left right inner outer \
    union values into table distinct between like null returning conflict update and set";

pub(super) struct Parsed {
    /// The statement as each dialect reads it; none if it may be valid but can't be followed.
    pub readings: Vec<Statement>,
    pub is_query: bool,
}

pub(super) fn parse(sql: &str) -> Result<Parsed, String> {
    let mut parsed: Option<Parsed> = None;
    let (mut slip, mut unclosed) = (None, None);
    let mut failures = Vec::new();
    for dialect in DIALECTS {
        let mut tokens = match tokenize(dialect, sql) {
            Ok(tokens) if tokens.iter().any(is_stray_backtick) => continue,
            Ok(tokens) => tokens,
            Err(error) => {
                let mistake = format!("{}; check the quotes", error.message.to_lowercase());
                unclosed.get_or_insert(syntax_error(error.location, &mistake));
                continue;
            }
        };
        while tokens
            .pop_if(|last| last.token == Token::SemiColon)
            .is_some()
        {}
        if let Some(found) = slips::find(&tokens) {
            slip.get_or_insert(found);
            continue;
        }
        let Parsed { readings, .. } = parsed.get_or_insert(Parsed {
            readings: Vec::new(),
            is_query: is_query(&tokens),
        });
        match statement(dialect, &tokens) {
            Ok(statement) => readings.push(statement),
            Err(error) => failures.push(diagnose(dialect, &tokens, error)),
        }
    }
    match parsed {
        Some(parsed) if !parsed.readings.is_empty() || failures.contains(&None) => Ok(parsed),
        _ => {
            let furthest = failures
                .into_iter()
                .flatten()
                .rev()
                .max_by_key(|(index, _)| *index);
            Err(slip
                .or(furthest.map(|(_, message)| message))
                .or(unclosed)
                .unwrap_or_default())
        }
    }
}

fn is_stray_backtick(token: &TokenWithSpan) -> bool {
    match &token.token {
        Token::CustomBinaryOperator(text) => text.contains('`'),
        other => *other == Token::Char('`'),
    }
}

fn is_query(tokens: &[TokenWithSpan]) -> bool {
    if *at(tokens, 0) == Token::LParen {
        return true;
    }
    let mut depth = 0;
    let mut outermost = tokens.iter().map(|token| &token.token).filter(|token| {
        depth += i32::from(**token == Token::LParen) - i32::from(**token == Token::RParen);
        depth == 0
    });
    let verb = if is_word(at(tokens, 0), "with") {
        outermost.find(|token| {
            is_word(
                token,
                "select values table insert replace update delete merge",
            )
        })
    } else {
        outermost.next()
    };
    verb.is_some_and(|verb| is_word(verb, "select values table show explain describe desc"))
        && !outermost.any(|token| is_word(token, "into"))
}

/// The index of the offending token and a message, or `None` if the statement may be valid.
fn diagnose(
    dialect: &dyn Dialect,
    tokens: &[TokenWithSpan],
    error: ParserError,
) -> Option<(usize, String)> {
    let (error, end) = failing_subquery(dialect, tokens).unwrap_or((error, tokens.len()));
    let ParserError::ParserError(text) = error else {
        return None;
    };
    let position = tokens
        .iter()
        .position(|token| text.ends_with(&token.span.start.to_string()));
    let index = position.or(text.ends_with("EOF").then_some(end))?;
    let typo = (index.saturating_sub(2)..=index)
        .rev()
        .find_map(|near| Some((near, misspelt(at(tokens, near))?)));
    let is_sure = if is_word(at(tokens, 0), DATA_VERBS) {
        !is_rare(tokens) && !text.contains("joined table") && !in_special_function(&tokens[..index])
    } else {
        is_word(at(tokens, 0), "create alter drop") && typo == Some((1, "table"))
    };
    let (blamed, mistake) = match typo {
        Some((near, keyword)) => (
            near,
            format!(
                "`{}` is not a keyword; did you mean `{keyword}`?",
                at(tokens, near)
            ),
        ),
        None => (index, unexpected(&text, at(tokens, index))),
    };
    let place = tokens
        .get(blamed)
        .map_or(tokens.last()?.span.end, |token| token.span.start);
    is_sure.then(|| (index, syntax_error(place, &mistake)))
}

/// The parser backs out of a faulty subquery and blames its start, so each is tried on its own.
fn failing_subquery(
    dialect: &dyn Dialect,
    tokens: &[TokenWithSpan],
) -> Option<(ParserError, usize)> {
    let mut starts = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        if token.token == Token::LParen {
            starts.push(index + 1);
        } else if token.token == Token::RParen
            && let Some(start) = starts.pop()
            && is_word(at(tokens, start), "select")
            && let Err(error) = statement(dialect, &tokens[start..index])
        {
            return Some((error, index));
        }
    }
    None
}

fn unexpected(error: &str, found: &Token) -> String {
    let expected = error
        .strip_prefix("Expected: ")
        .and_then(|rest| rest.split_once(", found"));
    match expected {
        Some(("end of statement" | ")", _)) | None => {
            format!(
                "{} doesn't belong here; look for a missing comma, operator or keyword before it",
                quoted(found)
            )
        }
        Some((expected, _)) => {
            let is_literal = !expected.contains(|letter: char| letter.is_lowercase());
            let quote = if is_literal { "`" } else { "" };
            let expected = expected
                .to_lowercase()
                .replace("an identifier", "identifier")
                .replace("identifier", "a name");
            format!(
                "expected {quote}{expected}{quote} but found {}",
                quoted(found)
            )
        }
    }
}

/// Stricter than a suggestion among names, since any of these words may well be a name.
fn misspelt(token: &Token) -> Option<&'static str> {
    let Token::Word(word) = token else {
        return None;
    };
    let text = word.value.to_lowercase();
    let is_candidate =
        word.keyword == Keyword::NoKeyword && word.quote_style.is_none() && text.len() > 2;
    KEYWORDS
        .split(' ')
        .find(|keyword| is_candidate && strsim::osa_distance(&text, keyword) == 1)
}

fn is_rare(tokens: &[TokenWithSpan]) -> bool {
    has_word(tokens, RARE_WORDS)
        || is_rare_write(tokens)
        || tokens
            .windows(2)
            .any(|pair| is_rare_pair(&pair[0].token, &pair[1].token))
        || tokens.windows(3).any(|run| {
            run[0].token == Token::RParen
                && is_word(&run[1].token, "as union except intersect")
                && run[2].token == Token::LParen
        })
}

/// MySQL's writes to several tables, and SQLite's several `on conflict` clauses.
fn is_rare_write(tokens: &[TokenWithSpan]) -> bool {
    let mut targets = tokens
        .iter()
        .map(|token| &token.token)
        .take_while(|token| !is_word(token, "set from"));
    is_word(at(tokens, 0), "update delete")
        && targets.any(|token| matches!(token, Token::Comma | Token::Mul))
        || tokens
            .iter()
            .filter(|token| is_word(&token.token, "conflict"))
            .count()
            > 1
}

fn is_rare_pair(first: &Token, second: &Token) -> bool {
    match (first, second) {
        (Token::SingleQuotedString(_), Token::SingleQuotedString(_) | Token::Period)
        | (Token::Period, Token::SingleQuotedString(_)) => true,
        (_, Token::Word(word)) => {
            word.value.starts_with('@')
                || is_word(second, "offset end left right full")
                    && (*first == Token::Comma || is_word(first, "select where by and or set"))
        }
        (
            _,
            Token::Number(..)
            | Token::SingleQuotedString(_)
            | Token::DoubleQuotedString(_)
            | Token::Placeholder(_),
        ) => false,
        _ => {
            let symbol = second.to_string();
            symbol != "*" && !listed(", . ( ) = <> < > <= >= + - / % || ::", &symbol)
        }
    }
}

fn in_special_function(before: &[TokenWithSpan]) -> bool {
    let mut open = Vec::new();
    for pair in before.windows(2) {
        match pair[1].token {
            Token::LParen => open.push(is_word(&pair[0].token, SPECIAL_FUNCTIONS)),
            Token::RParen => drop(open.pop()),
            _ => {}
        }
    }
    open.contains(&true)
}
