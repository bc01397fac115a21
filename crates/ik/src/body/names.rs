//! What a joint's name suggests. It is only ever a hint.

use alloc::{string::String, vec::Vec};

use super::Side;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct NameHint {
    pub part: Option<Part>,
    pub side: Option<Side>,
    /// A control, a prop, hair or cloth: no part of the body, unless parts hang from it.
    pub is_extra: bool,
    pub is_twist: bool,
    /// It only marks where its parent's bone ends.
    pub is_tip: bool,
    /// It is named as a leg or an arm.
    pub is_limb: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Clavicle,
    /// "Shoulder" and "hip" name the limb's root in some rigs, and the joint above it in others.
    Girdle,
    Upper,
    Lower,
    End,
    Toe,
    Head,
    Tail,
}

/// These stems are looked for anywhere in a name with its separators removed. The first that matches counts.
const PARTS: &[(Part, &[&str])] = &[
    (Part::Toe, &["toe", "ball"]),
    (Part::End, &["foot", "ankle", "hand", "wrist", "paw", "hoof", "palm"]),
    (
        Part::Lower,
        &[
            "knee", "calf", "shin", "lowerleg", "lowleg", "tibia", "elbow", "forearm", "lowerarm",
            "lowarm", "radius",
        ],
    ),
    (
        Part::Upper,
        &["thigh", "upleg", "upperleg", "femur", "upperarm", "uparm", "shldr", "humerus"],
    ),
    (Part::Clavicle, &["clav", "collar", "scapula", "buttock"]),
    (Part::Girdle, &["shoulder", "hip"]),
    (Part::Head, &["head", "skull"]),
    (Part::Tail, &["tail"]),
];

const EXTRAS: &[&str] = &[
    "ik", "fk", "ctrl", "ctl", "control", "pole", "target", "mch", "org", "helper", "roll",
    "twist", "weapon", "sword", "shield", "prop", "socket", "slot", "handslot", "attach", "hair",
    "skirt", "dress", "coat", "cape", "cloth", "robe", "cloak", "scarf", "sleeve", "ribbon", "ear",
    "wing", "antenna", "horn", "antler",
];

/// Lower-case words, split at anything but letters and where the case changes: "LHip_02" is "l", "hip".
fn words(name: &str) -> Vec<String> {
    // A namespace, as in "mixamorig:Hips", says nothing of the joint.
    let letters: Vec<char> = name.rsplit(':').next().unwrap_or(name).chars().take(128).collect();
    let mut words = Vec::<String>::new();
    for (index, letter) in letters.iter().enumerate().filter(|(_, letter)| letter.is_alphabetic()) {
        let before =
            index.checked_sub(1).map(|before| letters[before]).filter(|it| it.is_alphabetic());
        let next_is_lower = letters.get(index + 1).is_some_and(|it| it.is_lowercase());
        match (before, words.last_mut()) {
            (Some(before), Some(word))
                if !letter.is_uppercase() || before.is_uppercase() && !next_is_lower =>
            {
                word.extend(letter.to_lowercase())
            }
            _ => words.push(letter.to_lowercase().collect()),
        }
    }
    words
}

/// Whether a joint below the head turns an eyeball, and not a lid, a brow or a control.
pub(crate) fn is_eye(name: &str) -> bool {
    let (words, hint) = (words(name), NameHint::of(name));
    let has = |any: &[&str]| words.iter().any(|word| any.contains(&word.as_str()));
    let is_around =
        has(&["lid", "lids", "brow", "lash", "lashes", "upper", "lower", "blink", "aim", "look"]);
    has(&["eye", "eyeball"]) && !(is_around || hint.is_extra || hint.is_tip)
}

pub(crate) fn is_twist(name: &str) -> bool {
    NameHint::of(name).is_twist
}

/// What most names begin with, such as the "Shinobi_" that would make a shin of every joint.
pub(super) fn shared_prefix<'a>(names: impl ExactSizeIterator<Item = &'a str> + Clone) -> &'a str {
    let sample = names.clone().nth(names.len() / 2).unwrap_or("");
    let prefix = sample.find(['_', ' ', '-', '.', '|']).map_or("", |end| &sample[..=end]);
    let count = names.len();
    if names.filter(|name| name.starts_with(prefix)).count() * 10 > count * 7 { prefix } else { "" }
}

impl NameHint {
    pub fn of(name: &str) -> Self {
        let words = words(name);
        let joined = words.concat();
        let has = |any: &[&str]| words.iter().any(|word| any.contains(&word.as_str()));
        let has_stem = |stems: &[&str]| stems.iter().any(|stem| joined.contains(stem));
        let part = PARTS.iter().find(|(_, stems)| has_stem(stems)).map(|(part, _)| *part);
        let left = joined.contains("left") || has(&["l", "lf", "lt", "fl", "hl", "rl"]);
        let right = joined.contains("right") || has(&["r", "rt", "fr", "hr", "rr"]);
        Self {
            part: part.or(has(&["arm"]).then_some(Part::Upper)),
            side: (left != right).then_some(if left { Side::Left } else { Side::Right }),
            is_extra: has(EXTRAS),
            is_twist: has(&["twist", "roll"]),
            is_tip: has(&["end", "nub", "tip", "leaf", "site"]),
            is_limb: has(&["leg", "arm", "thigh"]),
        }
    }
}
