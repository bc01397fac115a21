//! Finds a joint, a clip or a word by what someone typed.

use std::collections::HashMap;

use toml::Spanned;
use unicode_normalization::UnicodeNormalization;

use crate::{error::Problem, tables::Text};

/// Only this many characters of a name are compared for suggestions, since that is quadratic.
const COMPARED: usize = 64;

/// A list of names, in which a misspelt one gets suggestions.
#[derive(Debug)]
pub struct Names {
    kind: &'static str,
    /// Its own, and then one link's for each of those, if it has links.
    names: Vec<String>,
    count: usize,
    by_folded: HashMap<String, Vec<usize>>,
}

/// The same for spellings that differ in letter case, in outer spaces, or in how characters are encoded.
fn folded(name: &str) -> String {
    name.trim().nfkc().flat_map(char::to_lowercase).collect()
}

impl Names {
    /// `kind` says what they name, such as "joint".
    pub fn new<'a>(kind: &'static str, names: impl IntoIterator<Item = &'a str>) -> Self {
        let names: Vec<String> = names.into_iter().map(String::from).collect();
        let mut by_folded = HashMap::<_, Vec<_>>::new();
        for (index, name) in names.iter().enumerate() {
            by_folded.entry(folded(name)).or_default().push(index);
        }
        Self { kind, count: names.len(), names, by_folded }
    }

    /// A robot's joints, each of which can also be found by the link that it carries.
    pub fn with_links(self, links: &[String]) -> Self {
        if links.len() != self.count {
            return self;
        }
        let names = self.names.iter().chain(links).map(String::as_str);
        Self { count: self.count, ..Self::new("joint or link", names) }
    }

    /// The name with this index.
    pub fn name(&self, index: usize) -> &str {
        &self.names[index]
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// The index of a name in a file.
    pub fn find(&self, name: &Text) -> Result<usize, Problem> {
        self.find_at(name.get_ref(), name)
    }

    /// As [`find`](Self::find), for a name that is part of the value at `place`.
    pub fn find_at<V>(&self, name: &str, place: &Spanned<V>) -> Result<usize, Problem> {
        self.search(name).map_err(|message| Problem::at(place, message))
    }

    /// As [`find`](Self::find), and whether the name is only that of a link.
    pub fn find_with_link(&self, name: &Text) -> Result<(usize, bool), Problem> {
        let index = self.look_up(name.get_ref()).map_err(|message| Problem::at(name, message))?;
        Ok((index % self.count, index >= self.count))
    }

    /// The exact name, or else the only one that is like it. A joint comes before a link.
    pub fn search(&self, name: &str) -> Result<usize, String> {
        self.look_up(name).map(|index| index % self.count)
    }

    fn look_up(&self, name: &str) -> Result<usize, String> {
        let kind = self.kind;
        match self.by_folded.get(&folded(name)).map(Vec::as_slice) {
            Some(&[only]) => Ok(only),
            Some(alike) => {
                let only_joint =
                    (alike[0] < self.count && alike[1] >= self.count).then_some(alike[0]);
                let exact = alike.iter().copied().find(|&index| self.names[index] == name);
                let listed = || self.listed(alike.iter().copied());
                let refusal = || format!("{name:?} could be more than one {kind}: {}", listed());
                exact.or(only_joint).ok_or_else(refusal)
            }
            None if self.names.is_empty() => {
                Err(format!("there is no {kind} {name:?}: the rig has none"))
            }
            None => {
                Err(format!("there is no {kind} {name:?}; did you mean {}?", self.nearest(name)))
            }
        }
    }

    fn nearest(&self, name: &str) -> String {
        let short = |name: &str| folded(name).chars().take(COMPARED).collect::<String>();
        let typed = short(name);
        // Exporters add prefixes and numbers, so holding the typed name counts for much.
        let likeness = |name: &String| {
            let name = short(name);
            strsim::normalized_damerau_levenshtein(&typed, &name)
                + if name.contains(&typed) { 0.5 } else { 0.0 }
        };
        let mut ranked: Vec<(f64, usize)> = self.names.iter().map(likeness).zip(0..).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        // With nothing alike, a short list is most use whole.
        let (best, all) = (ranked[0].0, ranked.len() <= 6 && ranked[0].0 < 0.5);
        let near =
            ranked.iter().take(if all { 6 } else { 3 }).filter(|it| all || it.0 >= best * 0.7);
        self.listed(near.map(|&(_, index)| index))
    }

    fn listed(&self, indices: impl Iterator<Item = usize>) -> String {
        let mut quoted: Vec<_> =
            indices.take(6).map(|index| format!("{:?}", self.names[index])).collect();
        // A robot's root has its link's name.
        quoted.dedup();
        quoted.join(" or ")
    }
}

/// The value that goes with a word.
pub fn choose<V: Copy>(
    kind: &'static str,
    word: &Text,
    choices: &[(&str, V)],
) -> Result<V, Problem> {
    Ok(choices[Names::new(kind, choices.iter().map(|(word, _)| *word)).find(word)?].1)
}
