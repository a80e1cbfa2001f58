//! Guessing what a misspelt word was meant to be.

/// The word most like `word`, if any is alike enough to be a slip of the keyboard.
pub(crate) fn closest<'a>(word: &str, among: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let likeness = |other: &str| {
        let other = other.to_lowercase();
        // Jaro-Winkler favours a shared start, and underrates one slip in a short word.
        let is_one_slip = word.len() > 2 && strsim::damerau_levenshtein(&word, &other) == 1;
        strsim::jaro_winkler(&word, &other) + if is_one_slip { 0.5 } else { 0.0 }
    };
    let rated = among.into_iter().map(|other| (likeness(other), other));
    rated
        .filter(|(likeness, _)| *likeness > 0.85)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, other)| other)
}

/// The end of a message about an unknown word: the likely word, or else all the choices.
pub(crate) fn hint(word: &str, noun: &str, choices: &[&str]) -> String {
    match (closest(word, choices.iter().copied()), choices) {
        (Some(meant), _) => format!("did you mean `{meant}`?"),
        (None, []) => format!("it has no {noun}s"),
        (None, [only]) => format!("its only {noun} is `{only}`"),
        (None, _) => format!("its {noun}s are {}", listed(choices, "and")),
    }
}

/// Words in backticks, joined as in a sentence.
pub(crate) fn listed(words: &[impl AsRef<str>], conjunction: &str) -> String {
    let quoted: Vec<_> = words
        .iter()
        .map(|word| format!("`{}`", word.as_ref()))
        .collect();
    match &quoted[..] {
        [most @ .., last] if !most.is_empty() => {
            format!("{} {conjunction} {last}", most.join(", "))
        }
        _ => quoted.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_slips_and_nothing_else() {
        let among = ["name", "age", "chunk", "skip", "skip_limit"];
        assert_eq!(closest("nmae", among), Some("name"));
        assert_eq!(closest("aeg", among), Some("age"));
        assert_eq!(closest("chunk_size", among), Some("chunk"));
        assert_eq!(closest("skipLimit", among), Some("skip_limit"));
        assert_eq!(closest("salary", among), None);
    }
}
