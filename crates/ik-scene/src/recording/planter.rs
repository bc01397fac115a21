//! A recorded planter, solved again, and its feet measured.

use std::fmt::Write;

use ik::{
    Limb, Placement, Pose, Real, Skeleton,
    feet::{FootReport, Motion, Planter, Trouble},
    nalgebra::{Point3, Vector3},
    record::{RecordedPose, format},
};

use super::{
    CharacterTrack, FOOT_ERRORS_NOTE, difference, ground::KnownGround, recorded_frame::Call,
};
use crate::{FootErrors, FootState, Walk, feet::slid};

#[derive(Clone, Debug)]
pub(crate) struct Planted<T: Real> {
    pub planter: Planter<T>,
    pub(super) known: KnownGround,
    pub trouble: Option<Trouble>,
    feet: Vec<Foot>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Foot {
    /// Its errors with IK, and without.
    errors: [FootErrors; 2],
    /// While it is planted: its platform, and its footprint and its soles on that.
    last: Option<(Option<u64>, Point3<f64>, Soles)>,
}

/// An ankle and a toe, with IK and without.
type Soles = [[Point3<f64>; 2]; 2];

impl<T: Real> Planted<T> {
    pub(super) fn new(mut planter: Planter<T>) -> Self {
        planter.set_explains(true);
        let feet = vec![Foot::default(); planter.feet().len()];
        Self { planter, known: KnownGround::default(), trouble: None, feet }
    }

    /// With `Some` state it starts again, from those bytes if there are any and they can be used.
    pub(super) fn replay(
        &mut self,
        (call, recorded): (&Call, &format::Motion),
        state: Option<Option<&[u8]>>,
        (track, walk): (&CharacterTrack<T>, Option<&Walk<T>>),
        pose: &mut Pose<T>,
    ) {
        let gait = recorded.gait.filter(|_| walk.is_none_or(|walk| walk.looks_ahead));
        let gait = gait.and_then(|(id, seconds)| {
            Some((track.gaits.get(&track.recording.alias(id)?)?, seconds))
        });
        let weight = recorded.weight * walk.map_or(1.0, |walk| walk.weight);
        let mut motion = Motion::new(recorded.placement.into(), recorded.dt)
            .contacts(&call.contacts)
            .path(&call.path)
            .weight(weight)
            .airborne(recorded.is_airborne);
        motion = gait.map_or(motion, |(gait, seconds)| motion.gait(gait, seconds));
        motion = call.generated.as_ref().map_or(motion, |it| motion.generated().phases(it));
        motion = if call.is_clinging { motion.clinging() } else { motion };
        motion = recorded.velocity.map_or(motion, |velocity| motion.velocity(velocity));
        if let Some(state) = state
            && state.and_then(|it| self.planter.restore_state(it, gait.map(|it| it.0))).is_none()
        {
            self.planter.reset();
        }
        self.planter.set_settings(call.planter_settings);
        self.planter.set_lean(recorded.lean);
        let ground =
            self.known.during(call, self.planter.leg_length() * recorded.placement.scale[1].abs());
        self.trouble = match call.trouble {
            // Only a batch can go wrong so, and a replay has none.
            Some(Trouble::Answers | Trouble::NotAsked) => {
                self.planter.reset();
                call.trouble
            }
            _ => self.planter.update(pose, motion, ground),
        };
    }

    pub(super) fn is_of(&self, walk: &Walk<T>) -> bool {
        self.feet.len() == walk.legs.len()
    }

    pub fn probes(&self) -> (&[(ik::ground::Probe, Option<ik::ground::Hit>)], &[bool]) {
        (&self.known.probes, &self.known.guesses)
    }

    pub fn feet(&self) -> impl Iterator<Item = FootState<'_>> {
        let state = |(report, foot): (_, &Foot)| FootState {
            report,
            errors: foot.errors[0],
            errors_without_ik: foot.errors[1],
        };
        self.planter.feet().zip(&self.feet).map(state)
    }

    /// A scene notes what it measured against its whole ground, and that holds while a foot is where it was.
    /// Otherwise there is only the plane that the foot is planted on.
    pub(super) fn measure(
        &mut self,
        (walk, skeleton): (&Walk<T>, &Skeleton<T>),
        [solved, input, recorded]: [(&Pose<T>, Placement); 3],
        notes: &[(&str, &str)],
    ) {
        let note = notes.iter().find(|note| note.0 == FOOT_ERRORS_NOTE).map_or("", |note| note.1);
        let mut numbers = note.split(' ').map(|number| number.parse().ok());
        let up = input.1.direction_to_world(*walk.terrain.up);
        let floor = input.1.point_to_world::<f64>(*walk.terrain.up * walk.planter.floor());
        let ground = (floor, up.normalize(), up.norm() * walk.leg_length());
        for ((foot, report), leg) in self.feet.iter_mut().zip(self.planter.feet()).zip(&walk.legs) {
            let [ours, before, theirs] =
                [solved, input, recorded].map(|it| sole(leg, skeleton, it));
            let platform = report.platform().and_then(|id| self.known.platform(id));
            let standing = sole(leg, skeleton, (walk.body.pose(), input.1));
            foot.estimate(&report, ([ours, before], standing), ground, platform);
            let mut noted = || {
                let [height, sink, hover, slip] = [(); 4].map(|()| numbers.next().flatten());
                Some(FootErrors { height, sink: sink?, hover: hover?, slip: slip? })
            };
            let is_same = (0..2).all(|end| {
                (ours[end] - theirs[end]).norm() <= difference::DISTANCE * walk.leg_length()
            });
            let noted = [noted().filter(|_| is_same), noted()];
            foot.errors = [0, 1].map(|side| noted[side].unwrap_or(foot.errors[side]));
        }
    }
}

/// The ankle and the toe, in the world.
fn sole<T: Real>(
    leg: &Limb,
    skeleton: &Skeleton<T>,
    (pose, placement): (&Pose<T>, Placement),
) -> [Point3<f64>; 2] {
    crate::feet::ankle_and_toe(leg, skeleton, pose).map(|at| placement.point_to_world(at))
}

impl Foot {
    /// The clip has its floor at a point, with a unit direction up, and a leg of this length. The ankle and the toe would be
    /// at `standing` if the body stood on that floor.
    fn estimate(
        &mut self,
        report: &FootReport,
        (soles, standing): (Soles, [Point3<f64>; 2]),
        (floor, up, leg): (Point3<f64>, Vector3<f64>, f64),
        platform: Option<Placement>,
    ) {
        let platform = platform.unwrap_or_default();
        // A footprint that is elsewhere is a new one, as after a teleport or a shift of the origin.
        let print = platform.point_to_model::<f64>(report.contact());
        let last = self
            .last
            .take()
            .filter(|last| last.0 == report.platform() && (last.1 - print).norm() < 0.1 * leg);
        if !report.is_planted() {
            return self.errors = Default::default();
        }
        let on_platform = soles.map(|sole| sole.map(|at| platform.point_to_model(at)));
        self.last = Some((report.platform(), print, on_platform));
        for (side, errors) in self.errors.iter_mut().enumerate() {
            let above = |end: usize| (soles[side][end] - report.contact()).dot(&report.normal());
            let rise = |end: usize| above(end) - (soles[1][end] - floor).dot(&up);
            // A toe that the clip holds up may come down as far as the ground.
            let clearance =
                |end: usize| rise(end).max(above(end) - (standing[end] - floor).dot(&up));
            let moved = |before: [Point3<f64>; 2], end: usize| {
                slid(soles[side][end] - platform.point_to_world(before[end]), up, report.normal())
            };
            let slip =
                last.map(|(.., it)| errors.slip + moved(it[side], 0).min(moved(it[side], 1)));
            let (sink, hover) =
                ((-clearance(0).min(clearance(1))).max(0.0), rise(0).min(rise(1)).max(0.0));
            *errors =
                FootErrors { height: Some(hover - sink), sink, hover, slip: slip.unwrap_or(0.0) };
        }
    }
}

pub(crate) fn note_foot_errors<'a, T: Real>(
    feet: impl Iterator<Item = FootState<'a>>,
    pose: &mut RecordedPose<Pose<T>, T>,
) {
    let mut note = String::new();
    for FootErrors { height, sink, hover, slip } in
        feet.flat_map(|it| [it.errors, it.errors_without_ik])
    {
        let height = height.map_or("-".into(), |height| format!("{height:?}"));
        let _ = write!(note, "{height} {sink:?} {hover:?} {slip:?} ");
    }
    pose.note(FOOT_ERRORS_NOTE, note.trim_end());
}
