//! The `drive` and `player` keys of `[feet]`, and the blend that goes with them.

use ik::{Body, Real, feet::Planter, nalgebra::Vector3};
use ik_anim::{
    Clip,
    graph::{Condition, Graph, Layer, Parameter, State, Transition, Tree},
};
use ik_formats::Rig;
use ik_scene_file::{Problem, tables::feet::Feet};
use toml::Spanned;

use crate::{Blending, Drive, scene::Playback};

/// The parameter that a drive sets.
const SPEED: &str = "speed";
/// A clip that is slower than this, in legs a second, goes nowhere.
const SLOWEST: f64 = 0.05;
/// A lone clip plays at these shares of its own rate, to suit the speed. They are close together, because a blend
/// between two rates is slower than their mean.
const RATES: [f64; 9] = [0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.3];

/// The top speed of a generated walk, in legs a second: on up to four legs, and on more.
const GENERATED_SPEEDS: [f64; 2] = [1.8, 0.9];

/// How long a scene with a `[play]` table lasts for its drive's sake, unless that says.
pub(super) fn seconds(feet: &Feet) -> f64 {
    let last = feet
        .drive
        .as_ref()
        .and_then(|keys| keys.get_ref().last())
        .map(|key| key.get_ref().0[0] + 2.0);
    if feet.player.is_some() { 20.0 } else { last.unwrap_or(0.0) }
}

/// Reads the drive, and has it set the blend's speed. A scene that plays one clip gets a blend of that and a stand.
pub(super) fn attach<T: Real>(
    (table, is_generated): (&Spanned<Feet>, bool),
    (rig, body): (&Rig<T>, &Body<T>),
    blending: &mut Option<Blending<T>>,
    playback: &mut Playback,
) -> Result<(), Problem> {
    let feet = table.get_ref();
    let span = match (&feet.drive, &feet.player) {
        (None, None) => return Ok(()),
        (Some(_), Some(player)) => {
            return Err(Problem::at(player, "give only one of `drive` and `player`"));
        }
        (Some(keys), None) => keys.span(),
        (None, Some(player)) => player.span(),
    };
    let refusal = |message: String| Problem { span: Some(span.clone()), message };
    if feet.velocity.is_some() || feet.turn.is_some() || feet.crowd.is_some() {
        return Err(refusal(
            "a character that is steered takes no `velocity`, `turn` or `crowd`".into(),
        ));
    }
    let planter = Planter::new(&rig.skeleton, body).map_err(|why| refusal(why.to_string()))?;
    let (blending, forward) = match blending {
        Some(blending) => (blending, body.forward().map(T::widen)),
        None if is_generated => {
            let idle = playback.clip.take().map(|clip| rig.clips[clip].clone());
            let top_speed =
                GENERATED_SPEEDS[usize::from(body.legs().len() > 4)] * planter.leg_length();
            let made = stand(rig, body, idle, top_speed).map_err(&refusal)?;
            (blending.insert(made), body.forward().map(T::widen))
        }
        None => {
            let clip = playback.clip.take().ok_or_else(|| {
                refusal("steering needs [rig]'s `clip` to walk with, or layers".into())
            })?;
            let (made, velocity) =
                stand_or_walk(rig, (body, &planter), &rig.clips[clip]).map_err(&refusal)?;
            (blending.insert(made), velocity)
        }
    };
    let graph = &blending.graph;
    let parameter = graph.find_parameter(SPEED).ok_or_else(|| {
        refusal(format!("steering sets the parameter {SPEED:?}: add it to [parameters]"))
    })?;
    let (_, range) = &blending.parameters[parameter];
    let top_speed = range.end().abs().max(range.start().abs());
    let speeds =
        (0..graph.clips().len()).filter_map(|clip| Some(graph.gait(clip)?.velocity().norm()));
    let walking_speed = speeds
        .filter(|&it| it >= SLOWEST * planter.leg_length())
        .fold(if is_generated { 0.7 * top_speed } else { top_speed }, f64::min);
    let mut drive = Drive::new(parameter, [walking_speed, top_speed], forward);
    if let Some(player) = &feet.player {
        drive.play_at_random(player.get_ref().seed, playback.frames as f64 / playback.fps);
    }
    for key in feet.drive.iter().flat_map(Spanned::get_ref) {
        drive.push(key.get_ref().0).map_err(|why| Problem::at(key, why))?;
    }
    blending.drive = Some(drive);
    Ok(())
}

/// It stands in the rig's first clip with "idle" in its name, or else in its rest pose. The walk's velocity comes with it.
fn stand_or_walk<T: Real>(
    rig: &Rig<T>,
    (body, planter): (&Body<T>, &Planter<T>),
    walk: &Clip<T>,
) -> Result<(Blending<T>, Vector3<f64>), String> {
    let velocity = walk.gait(planter).map_err(|why| why.to_string())?.velocity();
    let speed = velocity.norm();
    if speed < SLOWEST * planter.leg_length() {
        return Err(format!(
            "the clip {:?} goes nowhere, so it cannot be steered: give [rig] a walk",
            walk.name()
        ));
    }
    let idles = rig
        .clips
        .iter()
        .filter(|it| it.name().to_lowercase().contains("idle") && it.name() != walk.name());
    let idle = idles
        .min_by_key(|it| it.name().len())
        .cloned()
        .unwrap_or_else(|| Clip::new("rest pose", []));
    let points = RATES.map(|rate| (rate * speed, Tree::clip_at_speed(walk.name(), rate)));
    let slowest = 0.1 * speed;
    let layer = Layer::new("legs")
        .state(State::new("stand", Tree::clip(idle.name())))
        .state(State::new("move", Tree::line(SPEED, points).map_err(|why| why.to_string())?))
        .transition(Transition::new("stand", "move", 0.25).when(Condition::above(SPEED, slowest)))
        .transition(Transition::new("move", "stand", 0.3).when(Condition::at_most(SPEED, slowest)));
    let top_speed = RATES[RATES.len() - 1] * speed;
    Ok((with_speed(rig, body, (vec![walk.clone(), idle], layer), top_speed)?, velocity))
}

/// A generated walk needs only a stand, which is in the rest pose if there is no `idle`.
fn stand<T: Real>(
    rig: &Rig<T>,
    body: &Body<T>,
    idle: Option<Clip<T>>,
    top_speed: f64,
) -> Result<Blending<T>, String> {
    let idle = idle.unwrap_or_else(|| Clip::new("rest pose", []));
    let layer = Layer::new("legs").state(State::new("stand", Tree::clip(idle.name())));
    with_speed(rig, body, (vec![idle], layer), top_speed)
}

/// One layer, with the parameter that a drive sets.
fn with_speed<T: Real>(
    rig: &Rig<T>,
    body: &Body<T>,
    (clips, layer): (Vec<Clip<T>>, Layer),
    top_speed: f64,
) -> Result<Blending<T>, String> {
    let graph = Graph::builder(&rig.skeleton, clips).morphs(&rig.morphs);
    let graph = graph.parameter(Parameter::new(SPEED, 0.0)).layer(layer).feet(body).build();
    let track = ik_smooth::Track::linear([(0.0, 0.0)]).map_err(|why| why.to_string())?;
    Ok(Blending {
        graph: graph.map_err(|why| why.to_string())?,
        parameters: vec![(track, 0.0..=top_speed)],
        drive: None,
    })
}
