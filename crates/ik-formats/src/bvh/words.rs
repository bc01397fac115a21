//! Splits a BVH file into words, and knows which line each is on.

use std::fmt::Display;

pub(super) struct Words<'a> {
    rest: &'a str,
    /// Of the last word, from 1.
    pub line: usize,
}

/// Old tools end a file with NUL or Ctrl+Z.
fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\0' | '\u{1a}')
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    pub fn fault<V>(&self, why: impl Display) -> Result<V, String> {
        Err(format!("line {}: {why}", self.line))
    }

    /// A brace is a word by itself, and a colon is no more than a space.
    pub fn next(&mut self) -> Option<&'a str> {
        let word = self.rest.trim_start_matches(|letter| is_blank(letter) || letter == ':');
        let gap = &self.rest.as_bytes()[..self.rest.len() - word.len()];
        let ends_line =
            |&at: &usize| gap[at] == b'\n' || gap[at] == b'\r' && gap.get(at + 1) != Some(&b'\n');
        self.line += if word.is_empty() { 0 } else { (0..gap.len()).filter(ends_line).count() };
        let length = word
            .find(|letter| is_blank(letter) || matches!(letter, '{' | '}' | ':'))
            .map_or(word.len(), |at| at.max(1));
        self.rest = &word[length..];
        Some(&word[..length]).filter(|word| !word.is_empty())
    }

    /// The rest of the line, up to any brace.
    pub fn name(&mut self) -> &'a str {
        let name;
        (name, self.rest) =
            self.rest.split_at(self.rest.find(['\r', '\n', '{']).unwrap_or(self.rest.len()));
        name.trim()
    }

    pub fn expect(&mut self, wanted: &str) -> Result<(), String> {
        match self.next() {
            Some(word) if word.eq_ignore_ascii_case(wanted) => Ok(()),
            found => self.unexpected(found, wanted),
        }
    }

    pub fn unexpected<V>(&self, found: Option<&str>, wanted: &str) -> Result<V, String> {
        match found.map(|word| &word[..word.floor_char_boundary(40)]) {
            Some(word) => self.fault(format!("expected {wanted}, not {word:?}")),
            None => self.fault(format!("the file is cut short: expected {wanted}")),
        }
    }

    pub fn number(&mut self) -> Result<f64, String> {
        let word = self.next();
        self.as_number(word)
    }

    pub fn as_number(&self, word: Option<&str>) -> Result<f64, String> {
        match word.and_then(|word| word.parse::<f64>().ok()) {
            Some(number) if number.abs() <= f32::MAX.into() => Ok(number),
            None if word.is_some_and(|word| word.contains(',')) => {
                self.unexpected(word, "a number with a decimal point and no comma")
            }
            _ => self.unexpected(word, "a finite number"),
        }
    }

    pub fn count(&mut self) -> Result<u64, String> {
        match self.number()? {
            number if number >= 0.0 && number.fract() == 0.0 => Ok(number as u64),
            number => self.fault(format!("expected a count, not {number}")),
        }
    }
}
