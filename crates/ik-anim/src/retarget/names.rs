//! Reads the names of joints and morphs, and pairs those that two rigs call by about the same one.

use std::collections::HashMap;

use ik::Skeleton;

use crate::Morph;

/// What exporters put in front of a name.
const PREFIXES: &[&str] = &["def", "mixamorig", "bip", "b", "j"];
const FINGERS: [&[&str]; 5] =
    [&["thumb"], &["index"], &["middle", "mid"], &["ring"], &["pinky", "little"]];

/// A name's words in lower case, without any namespace, and split where the case changes or a number begins.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.rsplit([':', '|']).next().unwrap_or(name).chars().collect();
    let mut spaced = String::new();
    for (index, &letter) in letters.iter().enumerate() {
        let before = letters[index.saturating_sub(1)];
        let is_capital = letter.is_uppercase()
            && (before.is_lowercase()
                || letters.get(index + 1).is_some_and(|it| it.is_lowercase()));
        spaced.extend((is_capital || letter.is_numeric() != before.is_numeric()).then_some(' '));
        spaced.extend(if letter.is_alphanumeric() { letter } else { ' ' }.to_lowercase());
    }
    spaced.split_whitespace().map(String::from).collect()
}

/// A key that is the same for "mixamorig:LeftEye" and "DEF-eye.L".
fn key(name: &str) -> String {
    let (mut side, mut key) = ("", String::new());
    for word in words(name) {
        match &*word {
            "l" | "left" => side = " l",
            "r" | "right" => side = " r",
            word if key.is_empty() && PREFIXES.contains(&word) => {}
            word => key += word.trim_start_matches('0'),
        }
    }
    key + side
}

/// For each of the target's joints, the source's of the same name, or else the only one that is like it.
pub(super) fn same_names(source: &Skeleton<f64>, target: &Skeleton<f64>) -> Vec<Option<usize>> {
    let (mut exact, mut alike) = (HashMap::new(), HashMap::new());
    for (index, joint) in source.joints().iter().enumerate() {
        exact.entry(joint.name()).or_insert(index);
        alike.entry(key(joint.name())).and_modify(|it| *it = None).or_insert(Some(index));
    }
    exact.remove("");
    alike.remove("");
    let find = |name: &str| exact.get(name).copied().or_else(|| *alike.get(&key(name))?);
    target.joints().iter().map(|joint| find(joint.name())).collect()
}

fn has(name: &str, any: &[&str]) -> bool {
    words(name).iter().any(|word| any.contains(&&**word))
}

/// The finger that a name speaks of, from the thumb on.
pub(super) fn finger(name: &str) -> Option<usize> {
    FINGERS.into_iter().position(|finger| has(name, finger))
}

pub(super) fn is_metacarpal(name: &str) -> bool {
    has(name, &["metacarpal", "palm"])
}

/// Whether it only marks where the bone before it ends.
pub(super) fn is_tip(name: &str) -> bool {
    has(name, &["end", "leaf", "tip", "nub"])
}

pub(super) fn is_twist(name: &str) -> bool {
    has(name, &["twist", "roll"])
}

pub(super) fn is_pole(name: &str) -> bool {
    has(name, &["pole", "knee", "elbow"])
}

pub(super) fn is_root(name: &str) -> bool {
    has(name, &["root", "reference"])
}

/// For each of the target's morphs, the source's of that name: on a mesh of the same name, if there is one.
pub(super) fn morphs(source: &[Morph], target: &[Morph]) -> Vec<Option<usize>> {
    // Maya puts its deformer's name first, as in "blendShape1.smile".
    let name = |morph: &Morph| match morph.name().rsplit_once('.') {
        Some((_, own)) if own.len() > 1 && own.contains(char::is_alphabetic) => key(own),
        _ => key(morph.name()),
    };
    let mut known = HashMap::new();
    for (index, morph) in source.iter().enumerate().rev() {
        known.extend([Some(morph.mesh()), None].map(|mesh| ((name(morph), mesh), index)));
    }
    let on_mesh = |morph: &Morph, mesh| known.get(&(name(morph), mesh)).copied();
    target.iter().map(|it| on_mesh(it, Some(it.mesh())).or_else(|| on_mesh(it, None))).collect()
}

#[cfg(test)]
mod tests {
    use super::key;

    #[test]
    fn a_key_sees_through_an_exporters_habits() {
        assert_eq!(key("mixamorig:LeftEye"), key("DEF-eye.L"));
        assert_eq!(key("Tail_01"), key("TAIL1"));
        assert_eq!(key("LEar"), key("ear_l"));
        assert_ne!(key("eye.L"), key("eye.R"));
        assert_ne!(key("tail10"), key("tail1"));
    }
}
