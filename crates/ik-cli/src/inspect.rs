//! The output of `ik inspect`.

use std::{
    io::{self, Write},
    path::Path,
};

use ik::{Body, Limb, Real, Side, Skeleton};
use ik_scene::{Scene, explain_doubt};
use serde::Serialize;

use crate::{
    clips, json,
    table::{self, counted, number, plain},
};

/// Joints deeper than this are not indented further, or a long chain's listing would be quadratic.
const DEEPEST_INDENT: usize = 24;

#[derive(Serialize)]
struct Listing<'a> {
    joints: Vec<json::Joint<'a>>,
    /// The one that each joint of a robot carries.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    links: Vec<&'a str>,
    clips: Vec<clips::Clip<'a>>,
    morphs: Vec<Morph<'a>>,
    #[serde(flatten)]
    parts: Parts<'a>,
    warnings: Vec<String>,
}

/// The joints of a limb that a solve names.
#[derive(Serialize)]
struct Roles<'a> {
    kind: &'static str,
    side: &'static str,
    root: &'a str,
    mid: &'a str,
    end: &'a str,
    toe: Option<&'a str>,
    /// Where it ends in its end's frame, if no joint is there.
    offset: Option<[f64; 3]>,
    /// Whether its end is no child of the limb.
    loose: bool,
}

/// The detected body, by name.
#[derive(Serialize)]
struct Parts<'a> {
    up: [f64; 3],
    forward: [f64; 3],
    floor: f64,
    pelvis: Option<&'a str>,
    spine: Vec<&'a str>,
    head: Option<&'a str>,
    legs: Vec<Vec<&'a str>>,
    arms: Vec<Vec<&'a str>>,
    limbs: Vec<Roles<'a>>,
    doubts: Vec<String>,
}

#[derive(Serialize)]
struct Morph<'a> {
    name: &'a str,
    mesh: &'a str,
    rest: f32,
}

pub fn write<T: Real>(
    scene: &Scene<T>,
    path: &Path,
    [json, compress_all]: [bool; 2],
    out: &mut impl Write,
) -> io::Result<()> {
    let (rig, body) = (scene.rig(), scene.body());
    let warnings =
        [&rig.warnings, scene.ground_warnings(), &ik_analysis::advice(scene, &body)].concat();
    let parts = Parts::new(&body, &rig.skeleton);
    let clips = clips::measure(rig, &body, compress_all);
    let morphs: Vec<_> = rig
        .morphs
        .iter()
        .map(|it| Morph { name: it.name(), mesh: it.mesh(), rest: it.rest() })
        .collect();
    if json {
        let joints = rig.skeleton.parents_first().iter();
        let links = joints.filter_map(|&joint| Some(&**rig.links.get(joint)?)).collect();
        let listing =
            Listing { joints: json::joints(&rig.skeleton), links, clips, morphs, parts, warnings };
        json::write(&listing, out)?;
        return writeln!(out);
    }
    let (joints, title) =
        (counted(rig.skeleton.joints().len(), "joint"), plain(&path.to_string_lossy()));
    writeln!(out, "{title}: {joints}, {}\n", counted(clips.len(), "clip"))?;
    let rows = joint_rows(&rig.skeleton, &rig.links);
    table::write(out, ["joint", "link", "bone", "rest x", "y", "z"], rows)?;
    if !clips.is_empty() {
        writeln!(out)?;
        clips::write(&clips, out)?;
    }
    if !morphs.is_empty() {
        let row = |own: &[Morph<'_>]| {
            [own[0].mesh.into(), own.iter().map(|it| it.name).collect::<Vec<_>>().join(", ")]
        };
        writeln!(out)?;
        table::write(out, ["mesh", "morphs"], morphs.chunk_by(|a, b| a.mesh == b.mesh).map(row))?;
    }
    parts.write(out)?;
    if !body.doubts().is_empty() {
        writeln!(out, "\nIf it is a character, correct this table and put it in the scene:\n")?;
        write!(out, "{}", ik_scene_file::write_body(&body, &rig.skeleton))?;
    }
    warnings.iter().try_for_each(|warning| writeln!(out, "\nwarning: {}", plain(warning)))
}

impl Roles<'_> {
    fn words(&self) -> String {
        let mut joints: Vec<_> =
            [self.root, self.mid, self.end].into_iter().chain(self.toe).collect();
        joints.dedup();
        let notes = [
            (self.root == self.mid, " (one bone)"),
            (self.root != self.mid && self.offset.is_some(), " (ends where its mesh does)"),
            (self.loose, " (loose end)"),
        ];
        joints.join(", ") + &notes.iter().filter(|it| it.0).map(|it| it.1).collect::<String>()
    }
}

impl<'a> Parts<'a> {
    fn new<T: Real>(body: &Body<T>, skeleton: &'a Skeleton<T>) -> Self {
        let name = |joint: usize| skeleton.joints()[joint].name();
        let names = |joints: &[usize]| joints.iter().copied().map(name).collect::<Vec<_>>();
        let roles = |kind| {
            move |limb: &Limb| {
                let side = if limb.side() == Side::Left { "left" } else { "right" };
                Roles {
                    kind,
                    side,
                    root: name(limb.root()),
                    mid: name(limb.mid()),
                    end: name(limb.end()),
                    toe: limb.toe().map(name),
                    offset: Some(limb.offset::<f64>().into()).filter(|it| *it != [0.0; 3]),
                    loose: body.loose_ends().any(|(joint, _)| joint == limb.end()),
                }
            }
        };
        let limbs =
            body.legs().iter().map(roles("leg")).chain(body.arms().iter().map(roles("arm")));
        Self {
            up: body.up().map(|it| it.widen() + 0.0).into(),
            forward: body.forward().map(|it| it.widen() + 0.0).into(),
            floor: body.floor().widen(),
            pelvis: body.pelvis().map(name),
            spine: names(body.spine()),
            head: body.head().map(name),
            legs: body.legs().iter().map(|leg| names(leg.joints())).collect(),
            arms: body.arms().iter().map(|arm| names(arm.joints())).collect(),
            limbs: limbs.collect(),
            doubts: body.doubts().iter().map(|&doubt| explain_doubt(doubt, skeleton)).collect(),
        }
    }

    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let direction = |way: [f64; 3]| match way.iter().position(|it| it.abs() == 1.0) {
            Some(axis) => {
                format!("{}{}", if way[axis] > 0.0 { '+' } else { '-' }, ["X", "Y", "Z"][axis])
            }
            None => way.map(number).join(", "),
        };
        let mut rows = vec![
            ["up".into(), direction(self.up)],
            ["forward".into(), direction(self.forward)],
            ["floor".into(), if self.floor == 0.0 { String::new() } else { number(self.floor) }],
            ["pelvis".into(), self.pelvis.unwrap_or_default().into()],
            ["spine".into(), self.spine.join(", ")],
            ["head".into(), self.head.unwrap_or_default().into()],
        ];
        rows.extend(
            self.limbs.iter().map(|limb| [format!("{} {}", limb.side, limb.kind), limb.words()]),
        );
        rows.retain(|[_, found]| !found.is_empty());
        if !self.legs.is_empty() || !self.arms.is_empty() {
            writeln!(out)?;
            table::write(out, ["body", "found"], rows)?;
        }
        self.doubts.iter().try_for_each(|doubt| writeln!(out, "\nunsure: {}", plain(doubt)))
    }
}

/// Depth first, with each joint's link, its distance from its parent and its position, at rest in world space.
fn joint_rows<T: Real>(skeleton: &Skeleton<T>, links: &[String]) -> Vec<[String; 6]> {
    let (joints, mut model) = (skeleton.joints(), Vec::new());
    skeleton.model_pose(&skeleton.rest_pose(), &mut model);
    let (mut children, mut waiting) = (vec![Vec::new(); joints.len()], Vec::new());
    for (index, joint) in joints.iter().enumerate().rev() {
        match joint.parent() {
            Some(parent) => children[parent].push(index),
            None => waiting.push((index, 0)),
        }
    }
    // Rounding leaves specks beside the rig's size, which would read as real offsets.
    let size = model.iter().map(|joint| joint.position().coords.norm().widen()).fold(0.0, f64::max);
    let shown =
        |value: T| number(if value.widen().abs() < size * 1e-4 { 0.0 } else { value.widen() });
    let mut rows = Vec::new();
    while let Some((index, depth)) = waiting.pop() {
        waiting.extend(children[index].iter().map(|&child| (child, DEEPEST_INDENT.min(depth + 1))));
        let at = model[index].position();
        let bone =
            joints[index].parent().map(|parent| shown((at - model[parent].position()).norm()));
        let name = format!("{}{}", " ".repeat(depth), joints[index].name());
        let link = links.get(index).cloned().unwrap_or_default();
        rows.push([name, link, bone.unwrap_or_default(), shown(at[0]), shown(at[1]), shown(at[2])]);
    }
    rows
}
