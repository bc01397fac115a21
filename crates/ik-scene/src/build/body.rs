//! The `[body]` table, and `[rig] limits`.

use ik::{Body, Limit, Real};
use ik_formats::Rig;
use ik_scene_file::{
    Problem, choose,
    tables::{self, Text},
};
use toml::Spanned;

use super::{direction, joint_names};
use crate::inputs::Inputs;

/// Adds what a `[body]` table says to a rig's hints.
///
/// # Errors
/// If it names a joint that the rig lacks, or joints that cannot be a limb.
pub fn describe<T: Real>(rig: &mut Rig<T>, table: &Spanned<tables::Body>) -> Result<(), Problem> {
    let (tables::Body { up, forward, head, legs, arms }, names) =
        (table.get_ref(), joint_names(&rig.skeleton).with_links(&rig.links));
    let three =
        |[a, b, c]: [&Text; 3]| Ok::<_, Problem>([names.find(a)?, names.find(b)?, names.find(c)?]);
    let mut hints = rig.hints.clone();
    if let Some(up) = direction(up, "up")? {
        hints = hints.up(up);
    }
    if let Some(forward) = direction(forward, "forward")? {
        hints = hints.forward(forward);
    }
    if let Some(head) = head {
        hints = hints.head(names.find(head)?);
    }
    if let Some(legs) = legs {
        let leg = |leg: &tables::Leg| {
            let bends = three([&leg.root, &leg.knee, &leg.ankle])?;
            Ok((bends, leg.toe.as_ref().map(|toe| names.find(toe)).transpose()?))
        };
        hints = hints.legs(legs.iter().map(leg).collect::<Result<Vec<_>, Problem>>()?);
    }
    if let Some(arms) = arms {
        let arms = arms.iter().map(|arm| three([&arm.root, &arm.elbow, &arm.wrist]));
        hints = hints.arms(arms.collect::<Result<Vec<_>, _>>()?);
    }
    Body::detect(&rig.skeleton, &rig.skeleton.rest_pose(), &hints)
        .map_err(|error| Problem::at(table, format!("in [body], {error}")))?;
    rig.hints = hints;
    Ok(())
}

pub(super) fn fit_limits<T: Real>(
    rig: &mut Rig<T>,
    preset: &Text,
    inputs: &mut Inputs,
) -> Result<(), Problem> {
    choose("preset of limits", preset, &[("anatomical", ())])?;
    let body = rig.body().map_err(|error| Problem::at(preset, error))?;
    if !body.is_humanoid() {
        let (legs, arms) = (body.legs().len(), body.arms().len());
        let message = format!(
            "anatomical limits need 2 legs and 2 arms, and this rig seems to have {legs} and {arms}: \
             name them in [body], or learn limits from its clips with `ik limits`"
        );
        return Err(Problem::at(preset, message));
    }
    inputs.add_body(&body, &rig.skeleton);
    let mut limits = rig.anatomical_limits(&body);
    // A robot's own limits are the true ones.
    limits.retain(|&(joint, _)| *rig.skeleton.joints()[joint].limit() == Limit::Unlimited);
    rig.skeleton = rig.skeleton.with_limits(limits).map_err(|error| Problem::at(preset, error))?;
    Ok(())
}
