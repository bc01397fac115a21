//! `[[look_at]]`, `[[aim]]` and `[[hand]]`, and the rig that they and `[feet]` run on.

use ik::{
    Body, Real, Side,
    character::{AvatarRig, CharacterRig, Device, Muzzle},
    nalgebra::Vector3,
};
use ik_formats::Rig;
use ik_scene_file::{
    Names, Problem, checked, choose, share,
    tables::{File, Text, character},
};
use toml::Spanned;

use super::{direction, finite, goal::track, rotation, solve::span};
use crate::{
    Part, Walk,
    avatar::Follower,
    character::{Cue, Directions},
    inputs::Inputs,
};

type Table = Spanned<character::Target>;

pub(super) fn tables(file: &File) -> impl Iterator<Item = &Table> {
    file.look_at.iter().chain(&file.aim).chain(&file.hand)
}

/// `None` if the scene has neither feet nor any of those tables.
pub(super) fn directions<T: Real>(
    file: &File,
    (rig, joints): (&Rig<T>, &Names),
    walk: Option<&Walk<T>>,
    inputs: &mut Inputs,
) -> Result<Option<Directions<T>>, Problem> {
    let body = match (walk, tables(file).next()) {
        (None, None) => return Ok(None),
        (Some(walk), _) => walk.body.clone(),
        (None, Some(table)) => rig.body().map_err(|error| Problem::at(table, error))?,
    };
    inputs.add_body(&body, &rig.skeleton);
    let kinds = [("look_at", &file.look_at), ("aim", &file.aim), ("hand", &file.hand)];
    let tables =
        kinds.into_iter().flat_map(|(kind, tables)| tables.iter().map(move |it| (kind, it)));
    let cues =
        tables.map(|(kind, table)| cue(kind, table, &body, joints)).collect::<Result<_, _>>()?;
    let rig = CharacterRig::with_planter(&rig.skeleton, &body, walk.map(|it| it.planter.clone()));
    let rig = rig.map_err(Problem::whole)?;
    let devices = file.feet.as_ref().and_then(|it| it.get_ref().avatar.as_ref());
    Ok(Some(Directions { avatar: devices.map(|it| avatar(it, &rig)).transpose()?, rig, cues }))
}

fn avatar<T: Real>(
    names: &Spanned<Vec<Text>>,
    rig: &CharacterRig<T>,
) -> Result<Follower<T>, Problem> {
    let [head, left_hand, right_hand, pelvis, left_foot, right_foot] = Device::ALL;
    let kinds = [
        ("head", [head; 2]),
        ("hands", [left_hand, right_hand]),
        ("pelvis", [pelvis; 2]),
        ("feet", [left_foot, right_foot]),
    ];
    let worn = names
        .get_ref()
        .iter()
        .map(|name| choose("device", name, &kinds))
        .collect::<Result<Vec<_>, _>>()?
        .concat();
    if !worn.contains(&head) {
        return Err(Problem::at(names, "an `avatar` needs the \"head\" among its devices"));
    }
    Ok(Follower::new(AvatarRig::new(rig.clone()).map_err(|why| Problem::at(names, why))?, worn))
}

fn cue<T: Real>(kind: &str, table: &Table, body: &Body<T>, joints: &Names) -> Result<Cue, Problem> {
    let (keys, owner) = (table.get_ref(), format!("[[{kind}]]"));
    let refuse = |why: &str| Problem::at(table, format!("this {owner} {why}"));
    let special = [
        ("side", span(&keys.side), &["hand"][..]),
        ("rotation", span(&keys.rotation), &["hand"]),
        ("pole_direction", span(&keys.pole_direction), &["hand"]),
        ("offset", span(&keys.offset), &["hand", "aim"]),
        ("joint", span(&keys.joint), &["aim"]),
        ("axis", span(&keys.axis), &["aim"]),
    ];
    if let Some((key, span, _)) =
        special.into_iter().find(|it| it.1.is_some() && !it.2.contains(&kind))
    {
        return Err(Problem { span, message: format!("{owner} has no use for `{key}`") });
    } else if keys.position.is_some() && keys.path.is_some() {
        return Err(refuse("has both `position` and `path`: keep one"));
    } else if keys.curve.is_some() && keys.path.is_none() {
        return Err(refuse("has a `curve`, which goes only with a `path`"));
    } else if keys.position.is_none() && keys.path.is_none() && keys.attach.is_none() {
        return Err(refuse("needs a `position`, a `path` or `attach`"));
    }
    let offset = finite(&keys.offset, "offset")?.unwrap_or_default();
    let lacks = |what: &str| {
        refuse(&format!("needs {what}, and none was found: a [body] table can name it"))
    };
    let (part, muzzle) = match kind {
        "look_at" => (body.head().map(|_| Part::Gaze).ok_or_else(|| lacks("a head"))?, None),
        "aim" => {
            let muzzle = keys.joint.as_ref().zip(direction(&keys.axis, "axis")?);
            let (joint, axis) = muzzle
                .ok_or_else(|| refuse("needs the `joint` that holds the weapon, and its `axis`"))?;
            body.arms().first().ok_or_else(|| lacks("an arm"))?;
            (Part::Aim, Some(Muzzle::new(joints.find(joint)?, offset, axis)))
        }
        _ => {
            let side = keys.side.as_ref().ok_or_else(|| refuse("needs a `side`"))?;
            let side = choose("side", side, &[("left", Side::Left), ("right", Side::Right)])?;
            body.arms()
                .iter()
                .find(|arm| arm.side() == side)
                .ok_or_else(|| lacks("an arm on that side"))?;
            (Part::Hand(side), None)
        }
    };
    let seconds = |value, key| checked(value, key, "finite", f64::is_finite);
    let from = seconds(&keys.from, "from")?.unwrap_or(f64::NEG_INFINITY);
    let until =
        checked(&keys.until, "until", "after `from`", |it| it > from)?.unwrap_or(f64::INFINITY);
    Ok(Cue {
        part,
        muzzle,
        during: from..until,
        path: track((&keys.position, &keys.path, &keys.curve), &format!("this {owner}"))?,
        attach: keys.attach.as_ref().map(|joint| joints.find(joint)).transpose()?,
        rotation: keys.rotation.as_ref().map(|it| rotation(it, &owner)).transpose()?,
        pole: direction(&keys.pole_direction, "pole_direction")?,
        offset: if muzzle.is_some() { Vector3::zeros() } else { offset },
        weight: share(&keys.weight, "weight")?.unwrap_or(1.0),
    })
}
