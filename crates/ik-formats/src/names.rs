//! Makes names unique.

use std::collections::HashSet;

/// Keeps each name where it first appears. One that is missing or repeated is made up from `stem` or
/// from itself, and the item's number in the file, and never takes a name that the file uses.
pub fn unique<'a>(
    items: impl Iterator<Item = (usize, Option<&'a str>)> + Clone,
    stem: &str,
) -> Vec<String> {
    let given: HashSet<&str> = items.clone().filter_map(|(_, name)| name).collect();
    let mut taken = HashSet::new();
    let name = |(number, name): (usize, Option<&'a str>)| match name.filter(|name| !name.is_empty())
    {
        Some(name) if taken.insert(name) => name.to_owned(),
        name => {
            // No two made-up names are alike, since each has its own number at the end.
            let mut stem = name.unwrap_or(stem).to_owned();
            loop {
                stem.push('_');
                let made_up = format!("{stem}{number}");
                if !given.contains(made_up.as_str()) {
                    break made_up;
                }
            }
        }
    };
    items.map(name).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn made_up_names_avoid_real_ones() {
        let names = [None, Some("node_0"), Some("a"), Some("a"), Some("a_3"), Some("")];
        let unique = super::unique(names.into_iter().enumerate(), "node");
        assert_eq!(unique, ["node__0", "node_0", "a", "a__3", "a_3", "node_5"]);
    }
}
