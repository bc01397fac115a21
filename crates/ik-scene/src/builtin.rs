//! Scenes and rigs that need no file.

pub(crate) const SCENES: &[(&str, &str)] = &[
    ("two-bone", include_str!("../builtin/two-bone.toml")),
    ("ccd", include_str!("../builtin/ccd.toml")),
    ("fabrik", include_str!("../builtin/fabrik.toml")),
    ("reach", include_str!("../builtin/reach.toml")),
];

pub(crate) const RIGS: &[(&str, &str)] = &[("humanoid", include_str!("../builtin/humanoid.toml"))];

/// The names that [`AnyScene::open`](crate::AnyScene::open) takes in place of a file.
pub fn builtin_scenes() -> impl Iterator<Item = &'static str> {
    SCENES.iter().map(|(name, _)| *name)
}
