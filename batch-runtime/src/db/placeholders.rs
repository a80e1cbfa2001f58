//! Finding `:name` in SQL. The macros call this at compile time, hence the `const` style.

/// The span of the next `:name` at or after `from`, colon included. `backslash_escapes` asks for
/// MySQL's rules on strings and comments.
pub(crate) const fn next(
    text: &str,
    from: usize,
    backslash_escapes: bool,
) -> Option<(usize, usize)> {
    let text = text.as_bytes();
    let mut at = from;
    while at < text.len() {
        let end = token_end(text, at, backslash_escapes);
        if text[at] == b':' && starts_name(byte(text, at + 1)) && end > at + 1 {
            return Some((at, end));
        }
        at = end;
    }
    None
}

/// The end of the word, placeholder, string, quoted name, comment or single byte at `at`.
pub(crate) const fn token_end(text: &[u8], at: usize, mysql: bool) -> usize {
    match (text[at], byte(text, at + 1)) {
        (b'\'' | b'"', _) => quoted_end(text, at, mysql),
        (b'`', _) => quoted_end(text, at, false),
        (b'e' | b'E', b'\'') => quoted_end(text, at + 1, true),
        (b'-', b'-') if !mysql || byte(text, at + 2) <= b' ' => line_end(text, at),
        (b'#', _) if mysql => line_end(text, at),
        (b'/', b'*') => comment_end(text, at, !mysql),
        (b'$', _) if !mysql => dollar_quoted_end(text, at),
        (b':', b':') => at + 2,
        // Straight after a word, a colon belongs to a slice, `a[1:n]`, or to a label.
        (b':', first) if starts_name(first) && (at == 0 || !is_in_name(text[at - 1])) => {
            name_end(text, at + 1, false)
        }
        (first, _) if is_in_name(first) => name_end(text, at, true),
        _ => at + 1,
    }
}

const fn byte(text: &[u8], at: usize) -> u8 {
    if at < text.len() { text[at] } else { 0 }
}

const fn starts_name(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_' || !byte.is_ascii()
}

const fn is_in_name(byte: u8) -> bool {
    starts_name(byte) || byte.is_ascii_digit()
}

const fn name_end(text: &[u8], mut at: usize, with_dollars: bool) -> usize {
    while is_in_name(byte(text, at)) || with_dollars && byte(text, at) == b'$' {
        at += 1;
    }
    at
}

const fn quoted_end(text: &[u8], start: usize, backslash_escapes: bool) -> usize {
    let (quote, mut at) = (text[start], start + 1);
    while at < text.len() {
        let closes = text[at] == quote;
        if closes && byte(text, at + 1) != quote {
            return at + 1;
        }
        at += if closes || backslash_escapes && text[at] == b'\\' {
            2
        } else {
            1
        };
    }
    text.len()
}

const fn line_end(text: &[u8], mut at: usize) -> usize {
    while at < text.len() && text[at] != b'\n' {
        at += 1;
    }
    at
}

const fn comment_end(text: &[u8], start: usize, nests: bool) -> usize {
    let (mut depth, mut at) = (1, start + 2);
    while at < text.len() && depth > 0 {
        (depth, at) = match (text[at], byte(text, at + 1)) {
            (b'*', b'/') => (depth - 1, at + 2),
            (b'/', b'*') if nests => (depth + 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    at
}

const fn dollar_quoted_end(text: &[u8], start: usize) -> usize {
    let tag_end = name_end(text, start + 1, false);
    if byte(text, tag_end) != b'$' || text[start + 1].is_ascii_digit() {
        return start + 1;
    }
    let (length, mut at) = (tag_end + 1 - start, tag_end + 1);
    while at < text.len() {
        let mut same = 0;
        while same < length && byte(text, at + same) == text[start + same] {
            same += 1;
        }
        if same == length {
            return at + length;
        }
        at += 1;
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::next;

    fn names(text: &str, mysql: bool) -> Vec<&str> {
        std::iter::successors(next(text, 0, mysql), |&(_, end)| next(text, end, mysql))
            .map(|(start, end)| &text[start..end])
            .collect()
    }

    #[test]
    fn passes_over_what_only_looks_like_a_placeholder() {
        let text = r#"select ':a''s :b', ":c", `:d`, E'\':e', $$:f$$, $x$ $$ :g $x$, x::int, a[1:n],
            -- :h
            /* /* :i */ :j */ '\', :one::text,-:año, a$b$, (:_3)"#;
        assert_eq!(names(text, false), [":one", ":año", ":_3"]);
    }

    #[test]
    fn follows_mysql_on_backslashes_and_comments() {
        let text = "select '\\':a', 1--:one # :b\n, /* /* */ @x := :two -- :c";
        assert_eq!(names(text, true), [":one", ":two"]);
    }

    proptest::proptest! {
        #[test]
        fn any_text_is_scanned_to_its_end(text in "[:'\"`$e\\\\/*#\n aé1-]{0,24}", mysql: bool) {
            names(&text, mysql);
        }
    }
}
