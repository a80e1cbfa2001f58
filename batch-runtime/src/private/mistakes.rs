//! Text handling for const context, where `format!`, `==` and `for` are not available.

const CAPACITY: usize = 2048;

/// The message of a failed check, one mistake to a line.
pub struct Mistakes {
    bytes: [u8; CAPACITY],
    length: usize,
}

impl Mistakes {
    pub(super) const NONE: Self = Self {
        bytes: [0; CAPACITY],
        length: 0,
    };

    pub(super) const fn one(pieces: &[&str]) -> Self {
        let mut mistakes = Self::NONE;
        mistakes.add(pieces);
        mistakes
    }

    pub(super) const fn add(&mut self, pieces: &[&str]) {
        if self.length > 0 {
            self.append(&["\n"]);
        }
        self.append(pieces);
    }

    /// Continues the last mistake. What doesn't fit is left out.
    pub(super) const fn append(&mut self, mut pieces: &[&str]) {
        while let [piece, rest @ ..] = pieces {
            let Some((free, _)) = self
                .bytes
                .split_at_mut(self.length)
                .1
                .split_at_mut_checked(piece.len())
            else {
                return;
            };
            free.copy_from_slice(piece.as_bytes());
            (self.length, pieces) = (self.length + piece.len(), rest);
        }
    }

    pub const fn text(&self) -> Option<&str> {
        match str::from_utf8(self.bytes.split_at(self.length).0) {
            Ok(text) if !text.is_empty() => Some(text),
            _ => None,
        }
    }
}

pub(super) const fn starts_with(text: &str, start: &str) -> bool {
    let (mut text, mut start) = (text.as_bytes(), start.as_bytes());
    while let ([a, text_rest @ ..], [b, start_rest @ ..]) = (text, start)
        && *a == *b
    {
        (text, start) = (text_rest, start_rest);
    }
    start.is_empty()
}

pub(super) const fn equal(a: &str, b: &str) -> bool {
    a.len() == b.len() && starts_with(a, b)
}

pub(super) const fn contains(mut words: &[&str], word: &str) -> bool {
    while let [first, rest @ ..] = words {
        if equal(first, word) {
            return true;
        }
        words = rest;
    }
    false
}

/// Whether one is likely a slip for the other: they differ only in one stretch of two letters at most.
pub(super) const fn alike(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    let most = if a.len() > 3 && b.len() > 3 {
        2
    } else if a.len() > 1 {
        1
    } else {
        0
    };
    loop {
        (a, b) = match (a, b) {
            ([x, a @ ..], [y, b @ ..]) if x.eq_ignore_ascii_case(y) => (a, b),
            ([a @ .., x], [b @ .., y]) if x.eq_ignore_ascii_case(y) => (a, b),
            _ => return a.len() <= most && b.len() <= most,
        };
    }
}
