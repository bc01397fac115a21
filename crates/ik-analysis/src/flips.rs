//! Flips: a limb's bend goes over to the other side, and nothing asked it to.

use ik::{Real, Skeleton, nalgebra::Vector3};

use crate::{
    Fault,
    history::{History, Sample},
    suspects::{Owner, SuspectList, name},
};

/// A limb whose joints are all within this share of its length from its line has no side.
const STRAIGHT: f64 = 0.04;
/// A swivel of more than this many radians a second, or on a weak pole, may be a flip.
const FAST: f64 = 3.5;
/// It is one if it comes to these radians, with a move this many times that of what was asked.
const FLIPPED: f64 = 1.5;
const OUT_OF_PROPORTION: f64 = 3.0;
/// The sine of 15°. A fast goal can step over the 5° in which a pole is reported as weak.
const NEAR_LINE: f64 = 0.26;

#[derive(Default)]
pub(super) struct Swivel {
    /// The side that it last had, carried along with its line.
    side: Option<Vector3<f64>>,
    swing: Option<Swing>,
}

#[derive(Default)]
struct Swing {
    frames: [usize; 2],
    /// The side that it began on, likewise carried.
    from: Vector3<f64>,
    /// The largest move in a frame, its frame and its joint.
    worst: (f64, usize, usize),
    /// The sums of the moves of the bend, and of the goal, the pole and the input.
    moved: f64,
    request: [f64; 3],
    radius: f64,
    is_on_line: bool,
    is_blocked: bool,
    has_pole: bool,
    is_aim: bool,
}

/// The unit line from the root to the tip, and the joint that is farthest from it, with the way there.
/// An aim has its own line and side.
fn bend(sample: &Sample, joints: usize) -> Option<(Vector3<f64>, usize, Vector3<f64>)> {
    if let Some([ahead, up]) = sample.aim {
        return Some((ahead, joints - 1, up));
    }
    let (root, points) = (sample.solved[0], &sample.solved[..joints]);
    let line = (points[joints - 1] - root).try_normalize(1e-6)?;
    let across = points.iter().map(|at| (at - root) - line * (at - root).dot(&line)).enumerate();
    let (joint, way) = across.max_by(|a, b| a.1.norm_squared().total_cmp(&b.1.norm_squared()))?;
    Some((line, joint, way))
}

/// Looks for faults, after a new sample has been added.
pub(super) fn review<T: Real>(
    history: &History,
    swivel: &mut Swivel,
    skeleton: &Skeleton<T>,
    list: &mut SuspectList,
) {
    let (count, samples) = (history.joints.len(), &history.samples);
    let pair = samples.back().zip(samples.iter().nth_back(1));
    let pair =
        pair.filter(|(now, last)| [now, last].iter().all(|it| it.is_sound && it.request.is_active));
    let Some(((now, last), (line, joint, way))) = pair
        .filter(|_| matches!(history.owner, Owner::Goal(..)))
        .and_then(|it| Some((it, bend(it.0, count)?)))
    else {
        conclude(history, swivel, skeleton, list);
        return swivel.side = None;
    };
    let carried = |side: Vector3<f64>| (side - line * side.dot(&line)).try_normalize(1e-9);
    let was =
        swivel.side.or_else(|| bend(last, count).map(|it| it.2).filter(|it| it.norm() > STRAIGHT));
    let (was, side) = (was.and_then(carried), (way.norm() > STRAIGHT).then(|| way.normalize()));
    let angle = was.zip(side).map_or(0.0, |(was, side)| was.angle(&side));
    let is_fast = angle > FAST * (now.seconds - last.seconds);
    let Some(was) = was.filter(|_| is_fast || now.request.is_weak || last.request.is_weak) else {
        conclude(history, swivel, skeleton, list);
        return swivel.side = side.or(was);
    };
    let swing =
        swivel.swing.get_or_insert(Swing { frames: [now.frame; 2], from: was, ..Swing::default() });
    let moved = if now.aim.is_some() {
        angle * way.norm()
    } else {
        (now.solved[joint] - last.solved[joint]).norm()
    };
    let change = |now: Option<Vector3<f64>>, last: Option<Vector3<f64>>| {
        now.zip(last).map_or(0.0, |(a, b)| (a - b).norm())
    };
    let request = [
        change(now.request.goal.map(|it| it.coords), last.request.goal.map(|it| it.coords)),
        change(
            now.request.pole.map(|it| it.normalize()),
            last.request.pole.map(|it| it.normalize()),
        ),
        (now.input[joint] - last.input[joint]).norm()
            + (now.request.weight - last.request.weight).abs(),
    ];
    let on_line = |it: &Sample| {
        it.request.is_weak
            || it.request.pole.is_some_and(|pole| pole.normalize().cross(&line).norm() < NEAR_LINE)
    };
    swing.from = carried(swing.from).unwrap_or(was);
    swing.frames[1] = now.frame;
    swing.moved += moved;
    swing.request = [0, 1, 2].map(|index| swing.request[index] + request[index]);
    swing.radius = swing.radius.max(way.norm());
    swing.is_on_line |= on_line(now) || on_line(last);
    swing.is_blocked |= now.request.is_blocked || last.request.is_blocked;
    swing.is_aim = now.aim.is_some();
    swing.has_pole |= now.request.pole.is_some();
    if moved > swing.worst.0 {
        swing.worst = (moved, now.frame, history.joints[joint]);
    }
    swivel.side = side.or(Some(was));
}

/// Lists the swing that has ended, if it was a flip.
pub(super) fn conclude<T: Real>(
    history: &History,
    swivel: &mut Swivel,
    skeleton: &Skeleton<T>,
    list: &mut SuspectList,
) {
    let Some((swing, side)) = swivel.swing.take().zip(swivel.side) else { return };
    let ([goal, pole, input], angle) = (swing.request, swing.from.angle(&side));
    let is_unasked = swing.moved > OUT_OF_PROPORTION * goal.max(pole * swing.radius).max(input);
    if angle < FLIPPED || !(swing.is_on_line || is_unasked) {
        return;
    }
    let why = match swing {
        Swing { is_aim: true, .. } => "its aim passes in line with its up direction",
        Swing { is_on_line: true, .. } if pole > goal => "the pole crosses the line to the goal",
        Swing { is_on_line: true, .. } => "the goal passes in line with the pole",
        Swing { is_blocked: true, .. } => "a limit blocks the way to the pole",
        Swing { has_pole: false, .. } => "with no pole, the solver found another answer",
        _ => "the solver found another answer",
    };
    let (_, frame, joint) = swing.worst;
    let size = 2.0 * swing.radius * (0.5 * angle).sin();
    list.add(Fault::Flip, history.owner, (frame, joint), size, || {
        format!("{} flips: {why}", name(skeleton, joint))
    });
    list.widen(Fault::Flip, history.owner, swing.frames);
}
