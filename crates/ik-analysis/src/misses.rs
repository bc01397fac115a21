//! What the solvers themselves report as wrong, and feet that slide, hover or sink.

use ik::{Real, Reason, nalgebra::Point3};
use ik_scene::Frame;

use crate::{
    Fault,
    history::{self, History, report},
    suspects::{Owner, SuspectList, name, percent},
};

/// A foot that slides, hovers or sinks by this share of its limb, foot included, is suspect.
const MISSTEP: f64 = 0.05;
/// A goal that was reached is undone when its tip ends this share of the limb away.
const UNDONE: f64 = 0.02;

/// Says whether the pose is not finite, before IK or after. No solver may have read the joint, and it would show all the same.
pub(super) fn bad_input<T: Real>(frame: &Frame<T>, list: &mut SuspectList) -> bool {
    let is_bad = |it: &ik::Transform<T>| {
        !(it.translation.sum() + it.rotation.coords.sum() + it.scale.sum()).is_finite()
    };
    let found = |pose: &ik::Pose<T>, which| Some((pose.iter().position(is_bad)?, which));
    let joint = found(frame.input(), "input").or_else(|| found(frame.solved(), "edited"));
    if let Some((joint, which)) = joint {
        let name = name(frame.scene().skeleton(), joint);
        let words = || format!("the {which} transform of {name} is not finite");
        list.add(Fault::Invalid, Owner::Input, (frame.index(), joint), f64::INFINITY, words);
    }
    joint.is_some()
}

/// A setting of the planter's that explains a bad step at this place, in words.
fn setting_at_fault<T: Real>(frame: &Frame<T>, contact: Point3<f64>) -> Option<String> {
    let walk = frame.scene().walk()?;
    if walk.weight() < 1.0 {
        return Some(format!("the planter's weight is only {}", walk.weight()));
    }
    // Nearer than this, in legs, a slope that can be walked on is no step.
    const BESIDE: f64 = 0.35;
    let (terrain, leg) = (walk.terrain(), walk.leg_length());
    let (step, along) = (*terrain.up() * walk.step_height()?, *terrain.along() * (BESIDE * leg));
    let across = terrain.up().cross(&along);
    let is_solid = |at: Point3<f64>| terrain.depth(at, 3.0 * leg).is_some();
    let is_step = |way| is_solid(contact + way + step) || !is_solid(contact + way - step);
    let has_step =
        is_solid(contact - step) && [along, -along, across, -across].into_iter().any(is_step);
    has_step.then(|| "the ground beside it rises or falls by more than `step_height`".into())
}

/// Lists what the solvers themselves say is wrong, and gives the chain's error.
pub(super) fn reported_faults<T: Real>(
    frame: &Frame<T>,
    history: &History,
    has_bad_input: bool,
    list: &mut SuspectList,
) -> f64 {
    let (skeleton, tip) = (frame.scene().skeleton(), history.tip());
    let mut add = |fault, joint, size, words: &dyn Fn() -> String| {
        if fault != Fault::Invalid || !has_bad_input {
            list.add(fault, history.owner, (frame.index(), joint), size, words);
        }
    };
    if let Owner::Foot(index) = history.owner {
        let tip = frame.scene().walk().map_or(tip, |walk| walk.legs()[index].end());
        if let Some(trouble) = frame.trouble() {
            add(Fault::Invalid, tip, f64::INFINITY, &|| {
                format!("the feet were not planted as asked: {trouble}")
            });
        }
        let is_bad = |hit: &ik::ground::Hit| !(hit.point().coords + hit.normal()).sum().is_finite();
        if frame.probes().iter().filter_map(|it| it.1.as_ref()).any(is_bad) {
            add(Fault::Invalid, tip, f64::INFINITY, &|| {
                "the ground gave a hit that is not finite".into()
            });
        }
        let Some(foot) = frame.feet().nth(index) else { return 0.0 };
        let name = name(skeleton, tip);
        let [slip, hover, sink, short] =
            [foot.errors.slip, foot.errors.hover, foot.errors.sink, foot.report.shortfall()]
                .map(|it| it / history.length);
        let cause = |otherwise: &str| {
            setting_at_fault(frame, foot.report.contact()).unwrap_or(otherwise.into())
        };
        if slip > MISSTEP {
            let why = match short > 0.005 {
                true => "the leg is too short for the stride",
                false => "its lock is fading, or a limit or a later solve moves it",
            };
            let words = || format!("{name} slides {} while planted: {}", percent(slip), cause(why));
            add(Fault::Slide, tip, slip, &words);
        }
        let unfit = "it may not fit the tread, or a limit or a later solve moves it";
        if hover > MISSTEP {
            let why =
                if short > 0.005 { "the leg is too short to reach the ground" } else { unfit };
            let words =
                || format!("{name} hovers {} while planted: {}", percent(hover), cause(why));
            add(Fault::Hover, tip, hover, &words);
        }
        if sink > MISSTEP {
            let words =
                || format!("{name} is {} deep in the ground: {}", percent(sink), cause(unfit));
            add(Fault::Sink, tip, sink, &words);
        }
        return slip;
    }
    let Some(report) = report(frame, history.owner) else { return 0.0 };
    let size = report.distance().widen() / history.length + report.angle().widen() * history::LEVER;
    let Some(miss) = report.miss().filter(|miss| miss.reason() != Reason::Eased) else {
        let Some(gap) =
            undone(frame, history).filter(|gap| report.reached() && *gap > UNDONE + size)
        else {
            return if report.reached() { size } else { 0.0 };
        };
        let words = || {
            format!(
                "{} reached its goal, and a later solve or edit takes it {} away",
                name(skeleton, tip),
                percent(gap)
            )
        };
        add(Fault::Miss, tip, gap, &words);
        return gap;
    };
    let (joint, explained) = (miss.joint().unwrap_or(tip), miss.explain(skeleton));
    let words = || format!("{} is {explained}", name(skeleton, tip));
    match miss.reason() {
        Reason::Invalid => add(Fault::Invalid, joint, f64::INFINITY, &|| explained.to_string()),
        Reason::Limit => add(Fault::Stop, joint, size, &words),
        _ => add(Fault::Miss, joint, size, &words),
    }
    size
}

/// How far a goal's tip is from it at the end of the frame, unless another solve has the same tip.
fn undone<T: Real>(frame: &Frame<T>, history: &History) -> Option<f64> {
    let Owner::Goal(solve, index) = history.owner else { return None };
    let (solves, skeleton) = (frame.scene().solves(), frame.scene().skeleton());
    let ik_scene::PlacedGoal { joint, goal, .. } = frame.last_goals(solve)[index];
    let position = goal.point()?;
    let mut rivals =
        solves.iter().enumerate().filter(|it| it.0 != solve && !frame.reports(it.0).is_empty());
    let is_own = goal.aim.is_none() && !rivals.any(|it| it.1.tips().any(|tip| tip == joint));
    let tip = is_own.then(|| skeleton.model_transform(frame.solved(), joint).point(goal.offset))?;
    Some((tip - position).norm().widen() / history.length)
}
