//! Scenes and rigs that need no file.

mod cycles;

pub(crate) use cycles::clips;

pub(crate) const SCENES: &[(&str, &str)] = &[
    ("two-bone", include_str!("../../builtin/two-bone.toml")),
    ("ccd", include_str!("../../builtin/ccd.toml")),
    ("fabrik", include_str!("../../builtin/fabrik.toml")),
    ("reach", include_str!("../../builtin/reach.toml")),
    ("walk", include_str!("../../builtin/walk.toml")),
    ("locomotion", include_str!("../../builtin/locomotion.toml")),
    ("guard", include_str!("../../builtin/guard.toml")),
    ("no-clip", include_str!("../../builtin/no-clip.toml")),
    ("wall-walk", include_str!("../../builtin/wall-walk.toml")),
    ("avatar", include_str!("../../builtin/avatar.toml")),
    ("tentacle", include_str!("../../builtin/tentacle.toml")),
    ("quadruped", include_str!("../../builtin/quadruped.toml")),
    ("crowd", include_str!("../../builtin/crowd.toml")),
    ("climb", include_str!("../../builtin/climb.toml")),
    ("boulder", include_str!("../../builtin/boulder.toml")),
    ("spider", include_str!("../../builtin/spider.toml")),
];

pub(crate) const RIGS: &[(&str, (&str, &[cycles::Cycle]))] = &[
    ("humanoid", (include_str!("../../builtin/humanoid.toml"), cycles::HUMANOID)),
    ("dog", (include_str!("../../builtin/dog.toml"), cycles::DOG)),
    ("spider", (include_str!("../../builtin/spider-rig.toml"), &[])),
];

/// The names that [`AnyScene::open`](crate::AnyScene::open) takes in place of a file.
pub fn builtin_scenes() -> impl Iterator<Item = &'static str> {
    SCENES.iter().map(|(name, _)| *name)
}
