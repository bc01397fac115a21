//! The output of `ik limits`.

use std::fmt::Write;

use ik::{Limit, Real};
use ik_scene::{Scene, explain_doubt};
use ik_scene_file::{write_limit, write_name};

use crate::table::{counted, warn};

/// `names` picks some of the rig's clips. With none, all are used.
pub fn table<T: Real>(
    scene: &Scene<T>,
    names: &[String],
    anatomical: bool,
) -> Result<String, String> {
    let (rig, skeleton) = (scene.rig(), scene.skeleton());
    scene.warnings().iter().for_each(|warning| warn(warning));
    let (mut table, limits): (_, Vec<(usize, Limit<T>)>) = if anatomical {
        let body = scene.body();
        body.doubts().iter().for_each(|&doubt| warn(&explain_doubt(doubt, skeleton)));
        let limits = rig.anatomical_limits(&body);
        if limits.is_empty() {
            return Err(
                "anatomical limits need 2 legs and 2 arms: `ik inspect` shows what was found"
                    .into(),
            );
        }
        ("# A person's limits, fitted to this rig.\n".to_owned(), limits)
    } else {
        let named = names.iter().map(|name| {
            ik_scene::clip_names(rig).search(name).map(|index| rig.clips[index].clone())
        });
        let named: Vec<_> = named.collect::<Result<_, _>>()?;
        let clips = if names.is_empty() { &rig.clips[..] } else { &named };
        if clips.is_empty() {
            return Err(
                "it has no clips to learn limits from. For a humanoid, try --anatomical".into()
            );
        }
        let heading = format!(
            "# Learned from {}, with a degree to spare. A joint that never moves is fixed.\n",
            counted(clips.len(), "clip")
        );
        (heading, ik_anim::learn_limits(skeleton, clips).into_iter().enumerate().collect())
    };
    table += "[limits]\n";
    for (joint, limit) in limits {
        let is_near_hinge = matches!(limit, Limit::Ball { swing, twist, .. } if swing[0] * T::of(4.0) < twist[1] - twist[0] && !anatomical && swing[0] < T::of(0.5));
        let remark = if is_near_hinge { " # nearly a hinge, whose range is the twist" } else { "" };
        let key = write_name(skeleton.joints()[joint].name());
        let _ = writeln!(table, "{key} = {}{remark}", write_limit(&limit, skeleton));
    }
    Ok(table)
}
