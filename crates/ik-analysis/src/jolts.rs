//! Pops, jitter and sudden stops: motion that is rough where the animation is smooth.

use std::array::from_fn;

use ik::{
    Real, Reason, Skeleton,
    debug::Standing,
    nalgebra::{Point3, Vector3},
};

use crate::{
    Fault,
    history::{History, Sample, WINDOW},
    posture::bend,
    suspects::{Owner, SuspectList, name, percent},
};

/// The least pop and the least jitter, as shares of the limb, at 60 frames a second or more.
const POP: f64 = 0.08;
const JITTER: f64 = 0.008;
/// Either must be this many times what the animation has.
const OUT_OF_PROPORTION: f64 = 4.0;
/// A joint that had this many radians a second when it met its stop is seen to hit it.
const HARD_STOP: f64 = 5.0;
/// A knee snaps if it bends by so many degrees in a frame, beyond what it does in the frames on each side.
const SNAP: f64 = 12.0;
/// The sample that is judged.
const MIDDLE: usize = WINDOW / 2;

type Samples = [Sample; WINDOW];
type Velocities = [Vector3<f64>; WINDOW - 1];

/// The velocities of any vector that a sample has, toward each sample from the one before.
fn velocities(samples: &Samples, of: impl Fn(&Sample) -> Vector3<f64>) -> Velocities {
    from_fn(|index| {
        let (last, now) = (&samples[index], &samples[index + 1]);
        (of(now) - of(last)) / (now.seconds - last.seconds)
    })
}

fn median<const N: usize>(mut values: [f64; N]) -> f64 {
    *values.select_nth_unstable_by(N / 2, f64::total_cmp).1
}

/// How far the middle velocity stands out from the three on each side. One that only grows does not at all.
fn spike(velocities: &Velocities) -> f64 {
    let usual =
        Vector3::from_fn(|axis, _| median::<7>(from_fn(|at| velocities[MIDDLE - 4 + at][axis])));
    (velocities[MIDDLE - 1] - usual).norm()
}

/// The usual change of velocity in a frame, and whether each tends to undo the one before.
fn shake(velocities: &Velocities) -> (f64, bool) {
    let changes: [_; WINDOW - 2] = from_fn(|index| velocities[index + 1] - velocities[index]);
    let reversals =
        changes.windows(2).filter(|pair| pair[0].dot(&pair[1]) < -0.1 * pair[0].norm_squared());
    (median(changes.map(|it| it.norm())), reversals.count() >= WINDOW - 5)
}

/// Looks for faults, after a new sample has been added.
pub(super) fn review<T: Real>(history: &History, skeleton: &Skeleton<T>, list: &mut SuspectList) {
    let Some(samples) = history.window().filter(|it| it.iter().all(|it| it.is_sound)) else {
        return;
    };
    let (now, dt) = (&samples[MIDDLE], samples[MIDDLE].seconds - samples[MIDDLE - 1].seconds);
    let slack = (dt * 60.0).max(1.0);
    for point in 0..now.solved.len() {
        let [solved, input] = [
            velocities(samples, |it| it.solved[point].coords),
            velocities(samples, |it| it.input[point].coords),
        ];
        let (joint, at) = (name(skeleton, history.joint(point)), (now.frame, history.joint(point)));
        let (jump, (size, is_shaking)) = (spike(&solved) * dt, shake(&solved));
        if is_shaking
            && size * dt > JITTER * slack * slack
            && size > OUT_OF_PROPORTION * shake(&input).0
        {
            // A swing from side to side changes the velocity by four times its amplitude.
            let why = || why_it_shakes(history, samples, size);
            let words = || format!("{joint} shakes by {}: {}", percent(size * dt / 2.0), why());
            list.add(Fault::Jitter, history.owner, at, size * dt / 2.0, words);
        } else if jump > POP * slack && jump > OUT_OF_PROPORTION * dt * spike(&input).max(size) {
            let why = || why_it_jumps(history, samples, jump / dt);
            let words = || format!("{joint} jumps by {}: {}", percent(jump), why());
            list.add(Fault::Pop, history.owner, at, jump, words);
        }
    }
    sudden_stops(history, samples, skeleton, list);
    if let Some([knee, ankle]) = history.knee {
        let change = |of: fn(&Sample) -> &[Point3<f64>]| {
            spike(&velocities(samples, |it| {
                Vector3::x() * bend([0, knee, ankle].map(|at| of(it)[at]))
            })) * dt
        };
        let (solved, joint) = (change(|it| &it.solved), history.joint(knee));
        if solved > SNAP * slack && solved > OUT_OF_PROPORTION * change(|it| &it.input) {
            let why = "its leg is nearly straight, or its foot or the body is moved at once";
            let words =
                || format!("{} snaps by {solved:.0}° in a frame: {why}", name(skeleton, joint));
            list.add(
                Fault::Snap,
                history.owner,
                (now.frame, joint),
                solved.to_radians() / 4.0,
                words,
            );
        }
    }
}

/// The velocities of the goal and of the pole.
fn request(samples: &Samples) -> [Velocities; 2] {
    let middle = samples[MIDDLE].request;
    [
        velocities(samples, |it| it.request.goal.or(middle.goal).unwrap_or_default().coords),
        velocities(samples, |it| {
            it.request.pole.or(middle.pole).and_then(|it| it.try_normalize(0.0)).unwrap_or_default()
        }),
    ]
}

fn why_it_jumps(history: &History, samples: &Samples, speed: f64) -> &'static str {
    let [last, now] = [MIDDLE - 1, MIDDLE].map(|index| &samples[index]);
    let [goal, pole] = request(samples).map(|it| spike(&it) > speed / OUT_OF_PROPORTION);
    let is_straight = |it: &Sample| {
        let joints = &it.solved[..history.joints.len()];
        joints.len() > 2 && (joints[joints.len() - 1] - joints[0]).norm() > 0.985
    };
    let is_reversed = |it: &Sample| {
        let line =
            |joints: &[Point3<f64>]| (joints[history.joints.len() - 1] - joints[0]).normalize();
        line(&it.input).dot(&line(&it.solved)) < -0.95
    };
    match (last.request, now.request) {
        (last, now) if now.is_active && !last.is_active => "IK comes on with no fade",
        (last, now) if last.is_active && !now.is_active => "IK goes off with no fade",
        (_, now) if !now.is_active => "something other than its own solver moves it",
        _ if matches!(history.owner, Owner::Foot(_)) => {
            "the foot was hurried over an edge, or the planter was reset, or its ground or its weight changed at once"
        }
        _ if matches!(history.owner, Owner::Limb(_)) => {
            "the climber was started again, or a hold or the wall moved at once"
        }
        (last, now) if (now.weight - last.weight).abs() > 0.1 => {
            "the goal's weight changes at once"
        }
        _ if goal => "the goal jumps",
        (last, now) if pole || last.pole.is_some() != now.pole.is_some() => "the pole jumps",
        _ if is_straight(last) || is_straight(now) => {
            "the limb snaps straight, which more `soften` would ease"
        }
        (last, now) if last.is_weak || now.is_weak => "the pole is nearly on the line to the goal",
        (last, now) if last.is_blocked || now.is_blocked => "a limit blocks the way to the pole",
        _ if is_reversed(now) => {
            "the goal is nearly opposite the animated limb, which swings to it the other way round"
        }
        (_, now) if now.has_rotation => {
            "the goal's rotation jumps, or the solver found another answer"
        }
        _ => "the solver found another answer",
    }
}

fn why_it_shakes(history: &History, samples: &Samples, size: f64) -> &'static str {
    let [goal, pole] = request(samples).map(|it| shake(&it).0 > size / (4.0 * OUT_OF_PROPORTION));
    let any = |holds: fn(&Sample) -> bool| samples.iter().any(holds);
    match history.owner {
        _ if any(|it| !it.request.is_active) && any(|it| it.request.is_active) => {
            "IK keeps going on and off"
        }
        Owner::Foot(_) => "the ground's answers, or the character's place, shake",
        Owner::Limb(_) => "the holds shake, or the body cannot settle on them",
        _ if any(|it| it.request.is_weak) => "the pole is nearly on the line to the goal",
        _ if goal => "the goal shakes, and needs smoothing",
        _ if pole => "the pole shakes, and needs smoothing",
        _ if any(|it| it.request.miss == Some(Reason::Budget)) => {
            "the iterations run out before it arrives"
        }
        _ => "the solver does not settle on one answer",
    }
}

/// A joint that turns fast, and then not at all, on a stop. A miss there is listed by itself.
fn sudden_stops<T: Real>(
    history: &History,
    samples: &Samples,
    skeleton: &Skeleton<T>,
    list: &mut SuspectList,
) {
    if samples.iter().any(|it| it.request.miss.is_some() || !it.request.is_active) {
        return;
    }
    for (place, &joint) in history.joints.iter().enumerate() {
        let speed = |to: usize, side| {
            samples[to].angle_since(&samples[to - 1], place, side)
                / (samples[to].seconds - samples[to - 1].seconds)
        };
        let before = speed(MIDDLE - 1, 0).min(speed(MIDDLE - 2, 0));
        let is_halted = |side| speed(MIDDLE + 1, side) < 0.1 * speed(MIDDLE - 1, side);
        let standing = |at: usize| {
            Standing::of(&skeleton.joints()[joint], &samples[at].locals[place][0].cast())
        };
        if before > HARD_STOP
            && is_halted(0)
            && !is_halted(1)
            && [MIDDLE - 1, MIDDLE].map(standing) == [Standing::Inside, Standing::OnStop]
        {
            let (name, degrees) = (name(skeleton, joint), before.to_degrees());
            let words = || format!("{name} hits its stop at {degrees:.0}° a second");
            let at = (samples[MIDDLE].frame, joint);
            list.add(Fault::Stop, history.owner, at, before / 120.0, words);
        }
    }
}
