//! The `[feet]` table.

use std::path::Path;

use ik::{
    Body, Limb, Pose, Real, Skeleton,
    feet::{Gait, Planter},
    nalgebra::{Point3, Vector3},
};
use ik_anim::RootMotion;
use ik_formats::Rig;
use ik_scene_file::{
    Names, Problem, checked, non_negative, share,
    tables::{File, feet},
};
use toml::Spanned;

use super::{crowd, direction, finite, ground};
use crate::{
    Blending, Walk,
    feet::{Sole, Travel, ankle_and_toe},
    inputs::Inputs,
    scene::Playback,
};

/// The capsule's radius by default, in legs.
const RADIUS: f64 = 0.35;

/// `pose` is the input pose before the clip. A clip that walks in place is made to loop.
pub(super) fn walk<T: Real>(
    file: &File,
    (folder, inputs): (&Path, &mut Inputs),
    (rig, pose): (&Rig<T>, &Pose<T>),
    (body, blending, is_generated): (Option<Body<T>>, Option<&Blending<T>>, bool),
    playback: &mut Playback,
) -> Result<Option<Walk<T>>, Problem> {
    let Some((table, body)) = file.feet.as_ref().zip(body) else {
        let spans =
            file.ground.iter().map(Spanned::span).chain(file.platform.iter().map(Spanned::span));
        let message = "there is ground, and no one to walk on it: add a [feet] table".into();
        return spans
            .into_iter()
            .next()
            .map_or(Ok(None), |span| Err(Problem { span: Some(span), message }));
    };
    let (keys, skeleton) = (table.get_ref(), &rig.skeleton);
    let refusal = |error: ik::Error| Problem::at(table, format!("in [feet], {error}"));
    let mut planter = Planter::new(skeleton, &body).map_err(refusal)?;
    let (mut settings, leg) = (planter.settings(), planter.leg_length());
    for (setting, given, key, unit) in [
        (&mut settings.step_height, &keys.step_height, "step_height", leg),
        (&mut settings.max_crouch, &keys.max_crouch, "max_crouch", leg),
        (&mut settings.max_slope, &keys.max_slope, "max_slope", 1_f64.to_degrees()),
    ] {
        *setting = non_negative(given, key)?.map_or(*setting, |it| (it / unit) as f32);
    }
    planter.set_settings(settings);
    let pelvis = body.pelvis().unwrap_or_default();

    let clip = playback.clip.map(|clip| &rig.clips[clip]);
    let duration = clip.map_or(0.0, |clip| clip.duration().widen());
    let sample = |seconds: f64, into: &mut Pose<T>| {
        into.clone_from(pose);
        clip.iter().for_each(|clip| clip.sample(T::of(seconds), into));
        rig.mimics.iter().for_each(|mimic| mimic.apply(into));
    };
    let gait_from = |start: f64| {
        Gait::new(&planter, T::of(duration - start), |seconds, into| {
            sample(start + seconds.widen(), into)
        })
        .map_err(refusal)
    };
    let (mut gait, mut gait_start) = (gait_from(0.0)?, 0.0);
    let root_motion = clip
        .filter(|_| gait.has_root_motion())
        .map(|clip| RootMotion::new(skeleton, clip, pelvis, body.up()));
    playback.looped |= root_motion.is_none();
    // What a scene skips is often no walk at all, such as a T-pose in the first frame.
    if !playback.looped && playback.start > 0.0 {
        gait_start = playback.start.min(duration);
        gait = gait_from(gait_start)?;
    }

    let up = body.up().map(T::widen);
    let velocity = match finite(&keys.velocity, "velocity")? {
        Some(velocity) if root_motion.is_some() => Some(velocity - gait.velocity()),
        None if root_motion.is_some() => Some(Vector3::zeros()),
        velocity => velocity,
    };
    if keys.pace && root_motion.is_some() {
        return Err(Problem::at(
            table,
            "`pace` needs a clip that walks in place, and this one has root motion",
        ));
    }
    let (forward, leg) = (body.forward().map(T::widen), planter.leg_length());
    if gait.velocity().dot(&forward) < -0.7 * gait.velocity().norm().max(0.1 * leg) {
        inputs.doubt("the clip travels backward; if it should go forward, the body's legs or its forward are wrong".into());
    }
    let lap = if playback.looped { duration } else { 0.0 };
    let model = crowd::Model { joints: skeleton.joints().len(), leg, up, forward, lap };
    if let Some(crowd) = keys.crowd.as_ref().filter(|_| blending.is_some()) {
        return Err(Problem::at(crowd, "a `crowd` plays [rig]'s `clip`, and not layers"));
    }
    if [keys.cling, keys.avatar.is_some(), keys.crowd.is_some()]
        .into_iter()
        .filter(|&it| it)
        .count()
        > 1
    {
        return Err(Problem::at(table, "give [feet] only one of `cling`, `avatar` and `crowd`"));
    }
    if keys.cling && (keys.generate == Some(false) || body.legs().len() <= 2) {
        let message = "`cling` needs a generated walk on more than two legs";
        return Err(Problem::at(table, message));
    }
    let mut soles: Vec<_> = body.legs().iter().map(sole).collect();
    match blending.map(Blending::graph) {
        None => thin(&mut soles, (skeleton, &body), [gait_start, duration], sample),
        Some(graph) => {
            for (_, clip) in
                graph.clips().iter().enumerate().filter(|(it, _)| graph.gait(*it).is_some())
            {
                thin(
                    &mut soles,
                    (skeleton, &body),
                    [0.0, clip.duration().widen()],
                    |seconds, into| clip.sample(T::of(seconds), into),
                );
            }
        }
    }
    let crowd = keys.crowd.as_ref().map_or(Ok(Vec::new()), |it| crowd::marks(it, &model))?;
    Ok(Some(Walk {
        terrain: ground::terrain(file, (folder, inputs), up, forward)?,
        legs: body.legs().to_vec(),
        body: body.clone(),
        looks_ahead: keys.look_ahead.unwrap_or(true),
        weight: share(&keys.weight, "weight")?.unwrap_or(1.0) as f32,
        travel: Some(Travel {
            soles,
            velocity: velocity.map(|it| it - up * it.dot(&up)),
            yaw_rate: checked(&keys.turn, "turn", "finite", f64::is_finite)?
                .unwrap_or(0.0)
                .to_radians(),
            paces: keys.pace,
            is_generated,
            clings: keys.cling,
            radius: non_negative(&keys.radius, "radius")?.unwrap_or(RADIUS * leg),
            crowd,
            gait,
            gait_start,
            root_motion,
            pelvis,
        }),
        planter,
    }))
}

pub(super) fn body<T: Real>(
    table: &Spanned<feet::Feet>,
    (rig, pose): (&Rig<T>, &Pose<T>),
    names: &Names,
) -> Result<Body<T>, Problem> {
    let (keys, mut rig) = (table.get_ref(), rig.clone());
    if let Some(up) = direction(&keys.up, "up")? {
        rig.hints = rig.hints.up(up);
    }
    let refusal = |error| Problem::at(table, format!("in [feet], {error}"));
    let named = keys.legs.as_ref().filter(|legs| !legs.is_empty());

    if let Some(legs) = named {
        let found = rig.body().map_err(refusal)?;
        let legs = legs.iter().map(|leg| named_leg((&rig.skeleton, &found), leg, names));
        rig.hints = rig.hints.legs(legs.collect::<Result<Vec<_>, _>>()?);
    }
    let body = match rig.clips.is_empty() {
        // With no clip to show where the floor is, as for a robot, the scene's own pose stands on it.
        true => Body::detect_among(&rig.skeleton, pose, [pose.clone()], &rig.hints),
        false => rig.body(),
    };
    let body = body.map_err(refusal)?;
    if body.legs().is_empty() {
        let message =
            "no legs were found that stand along `up`: give [feet] its `legs`, or another `up`";
        return Err(Problem::at(table, message));
    }
    let mut roots: Vec<_> = body.legs().iter().map(Limb::root).collect();
    roots.sort_unstable();
    match roots.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(Problem::at(
            table,
            format!("two legs have the root {:?}", rig.skeleton.joints()[pair[0]].name()),
        )),
        None => Ok(body),
    }
}

/// Stands a body up for a walk with no clip. The input `pose` follows it wherever the scene has left a joint at rest.
pub(super) fn stand<T: Real>(
    table: &Spanned<feet::Feet>,
    skeleton: &Skeleton<T>,
    body: &mut Body<T>,
    pose: &mut Pose<T>,
) -> Result<(), Problem> {
    let stood = ik::feet::standing(skeleton, body)
        .map_err(|error| Problem::at(table, format!("in [feet], {error}")))?;
    for (index, joint) in skeleton.joints().iter().enumerate() {
        if pose[index] == *joint.rest() || pose[index] == body.pose()[index] {
            pose[index] = stood.pose()[index];
        }
    }
    *body = stood;
    Ok(())
}

fn named_leg<T: Real>(
    (skeleton, found): (&Skeleton<T>, &Body<T>),
    leg: &feet::Leg,
    names: &Names,
) -> Result<([usize; 3], Option<usize>), Problem> {
    let (root, ankle) = (names.find(&leg.root)?, names.find(&leg.ankle)?);
    let knee = match &leg.knee {
        Some(knee) => names.find(knee)?,
        None => {
            let carrier = found.loose_ends().find(|it| it.0 == ankle).map(|it| it.1);
            let mut path = skeleton
                .path(root, carrier.unwrap_or(ankle))
                .map_err(|error| Problem::at(&leg.ankle, error))?;
            path.extend(carrier.map(|_| ankle));
            knee(skeleton, &path).ok_or_else(|| {
                Problem::at(&leg.ankle, "a leg needs a knee between its `root` and its `ankle`")
            })?
        }
    };
    Ok(([root, knee, ankle], leg.toe.as_ref().map(|toe| names.find(toe)).transpose()?))
}

/// The first joint inside a leg that is no twist bone. One is known by its name, or by lying in line
/// near the top.
fn knee<T: Real>(skeleton: &Skeleton<T>, path: &[usize]) -> Option<usize> {
    let rest = skeleton.rest_pose();
    let at = |place: usize| skeleton.model_transform(&rest, path[place]).position().map(T::widen);
    let length: f64 = (1..path.len()).map(|place| (at(place) - at(place - 1)).norm()).sum();
    let is_twist = |&place: &usize| {
        let (name, upper) =
            (skeleton.joints()[path[place]].name().to_lowercase(), at(place) - at(0));
        let is_in_line =
            upper.norm() < 0.05 * length || upper.angle(&(at(place + 1) - at(place))) < 0.15;
        name.contains("twist") || name.contains("roll") || is_in_line && upper.norm() < 0.3 * length
    };
    let inside = 1..path.len() - 1;
    inside.clone().find(|place| !is_twist(place)).or(inside.min()).map(|place| path[place])
}

fn sole(leg: &Limb) -> Sole {
    Sole { thickness: [f64::MAX; 2], leg: leg.clone() }
}

/// Makes each sole as thin as a span of a clip's time shows it to be.
fn thin<T: Real>(
    soles: &mut [Sole],
    (skeleton, body): (&Skeleton<T>, &Body<T>),
    [start, end]: [f64; 2],
    sample: impl Fn(f64, &mut Pose<T>),
) {
    let mut pose = skeleton.rest_pose();
    for frame in 0..=((end - start) * 60.0) as usize {
        sample(start + frame as f64 / 60.0, &mut pose);
        for Sole { leg, thickness } in &mut *soles {
            let height =
                |at: Point3<T>| (at.coords.dot(&body.up()) - body.floor()).widen().max(0.0);
            let heights = ankle_and_toe(leg, skeleton, &pose).map(height);
            *thickness = [0, 1].map(|end| thickness[end].min(heights[end]));
        }
    }
}
