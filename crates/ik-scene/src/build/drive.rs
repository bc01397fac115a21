//! The `drive` and `player` keys of `[feet]`, and the blend that goes with them.

use ik::{Body, Real, feet::Planter};
use ik_anim::{
    Clip,
    graph::{Condition, Graph, Layer, Parameter, State, Transition, Tree},
};
use ik_formats::Rig;
use ik_scene_file::{Problem, tables::feet::Feet};
use toml::Spanned;

use crate::{
    Blending,
    feet::{Drive, DriveKey},
    scene::Playback,
};

/// The parameter that a drive sets.
const SPEED: &str = "speed";
/// A lone clip plays at these shares of its own rate, to suit the speed. They are close together, because a blend
/// between two rates is slower than their mean.
const RATES: [f64; 9] = [0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.3];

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
pub(super) fn drive<T: Real>(
    table: &Spanned<Feet>,
    (rig, body): (&Rig<T>, &Body<T>),
    blending: &mut Option<Blending<T>>,
    playback: &mut Playback,
) -> Result<Option<Drive>, Problem> {
    let feet = table.get_ref();
    let span = match (&feet.drive, &feet.player) {
        (None, None) => return Ok(None),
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
    if blending.is_none() {
        let clip = playback.clip.take().ok_or_else(|| {
            refusal("steering needs [rig]'s `clip` to walk with, or layers".into())
        })?;
        *blending = Some(stand_or_walk(rig, body, &rig.clips[clip]).map_err(&refusal)?);
    }
    let parameter =
        blending.as_mut().and_then(|it| it.parameters.get_mut(it.graph.find_parameter(SPEED)?));
    let (track, range) = parameter.ok_or_else(|| {
        refusal(format!("steering sets the parameter {SPEED:?}: add it to [parameters]"))
    })?;
    let top_speed = range.end().abs().max(range.start().abs());
    let drive = match (&feet.drive, &feet.player) {
        (_, Some(player)) => {
            Drive::random(player.get_ref().seed, playback.frames as f64 / playback.fps, top_speed)
        }
        (keys, None) => {
            read_keys(keys.iter().flat_map(Spanned::get_ref).map(|key| (key, key.get_ref().0)))?
        }
    };
    *track =
        drive.speed_track(top_speed).ok_or_else(|| refusal("these speeds are too large".into()))?;
    Ok(Some(drive))
}

fn read_keys<'a, V: 'a>(
    keys: impl Iterator<Item = (&'a Spanned<V>, [f64; 3])>,
) -> Result<Drive, Problem> {
    let mut last = 0.0;
    let read = |(place, [seconds, speed, degrees]): (&Spanned<V>, [f64; 3])| {
        if !(seconds + speed + degrees).is_finite() || speed < 0.0 {
            return Err(Problem::at(
                place,
                "a key of `drive` is a time, a speed of 0 or more, and a heading",
            ));
        }
        if seconds < std::mem::replace(&mut last, seconds) {
            return Err(Problem::at(place, "the times of `drive` should go forward from 0"));
        }
        Ok(DriveKey { seconds, speed, heading: degrees.to_radians() })
    };
    keys.map(read).collect::<Result<_, _>>().map(Drive)
}

/// It stands in the rig's first clip with "idle" in its name, or else in its rest pose.
fn stand_or_walk<T: Real>(
    rig: &Rig<T>,
    body: &Body<T>,
    walk: &Clip<T>,
) -> Result<Blending<T>, String> {
    let planter = Planter::new(&rig.skeleton, body).map_err(|why| why.to_string())?;
    let speed = walk.gait(&planter).map_err(|why| why.to_string())?.velocity().norm();
    if speed < 0.05 * planter.leg_length() {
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
    let graph = Graph::builder(&rig.skeleton, [walk.clone(), idle]).morphs(&rig.morphs);
    let graph = graph.parameter(Parameter::new(SPEED, 0.0)).layer(layer).feet(body).build();
    let track = ik_smooth::Track::linear([(0.0, 0.0)]).map_err(|why| why.to_string())?;
    Ok(Blending {
        graph: graph.map_err(|why| why.to_string())?,
        parameters: vec![(track, 0.0..=RATES[RATES.len() - 1] * speed)],
    })
}
