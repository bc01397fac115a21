//! Brings a pose within the target's joint limits and top speeds, with its feet, hands and chest as near as they can stay.

use std::f64::consts::TAU;

use ik::{
    Budget, Dls, DlsGoal, Limit, Mimic, Pose, Skeleton, Tolerance, Transform, nalgebra::Point3,
};

use super::{Model, Vector, measure::Sole, posed::Posed, ramp};
use crate::Error;

const ITERATIONS: u32 = 30;
/// How much the position and the rotation of a foot and of a hand count, beside the rotation of an upper bone.
const FOOT: [f64; 2] = [3000.0, 4.0];
const HAND: [f64; 2] = [30.0, 0.3];
/// A chain that misses by more than this, in radians, is tried from rest too. It takes that result if it misses
/// by under this share as much.
const STUCK: f64 = 0.3;
const BETTER: f64 = 0.5;
/// A miss by a leg counts as this many radians.
const PLACE: f64 = 5.0;
/// A joint is kept to this share of its top speed, so that rounding does not take it over.
const MARGIN: f64 = 0.999;

#[derive(Clone, Debug)]
pub(super) struct Limits {
    /// The target's, with its own limits even if it is the source's rig.
    skeleton: Skeleton<f64>,
    /// The joints that have a limit, except for those that carry the whole body.
    limited: Vec<usize>,
    trunk: Option<Chain>,
    limbs: Vec<Chain>,
    mimics: Vec<Mimic<f64>>,
    top_speeds: Vec<(usize, f64)>,
    /// The last frame's result.
    last: Pose<f64>,
    has_last: bool,
    /// The model transforms that are wanted, and a pose to try a solve in.
    wanted: Vec<Model>,
    trial: Pose<f64>,
}

/// A limb or the back, with some limit in it.
#[derive(Clone, Debug)]
struct Chain {
    joints: Vec<usize>,
    /// Its last joint, and for a limb the one that its upper bone turns with.
    end: usize,
    upper: Option<usize>,
    /// For a leg, its sole.
    sole: Option<Sole>,
    /// Whether it is a row of hinges, where the nearest legal rotation of each is no guide to the whole.
    is_robot: bool,
    solver: Dls<f64>,
}

/// What the limits did to a pose.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Held {
    pub by_range: bool,
    pub by_speed: bool,
}

fn is_limited(limit: &Limit<f64>) -> bool {
    !matches!(limit, Limit::Unlimited | Limit::Free | Limit::Planar { .. })
}

impl Limits {
    /// `None` if the `real` skeleton has no limits.
    pub fn new(
        target: &Posed,
        real: &Skeleton<f64>,
        top_speeds: &[(usize, f64)],
    ) -> Result<Option<Self>, Error> {
        let is_in_place =
            |&(joint, own): &(usize, &ik::Joint<f64>)| own.parent() == target.parent(joint);
        let own = real.joints().iter().enumerate().filter(is_in_place);
        let skeleton = target.skeleton.with_limits(own.map(|(joint, it)| (joint, *it.limit())))?;
        let carries = |joint| target.carrier.is_some_and(|it| skeleton.is_at_or_below(it, joint));
        let limited: Vec<_> = (0..skeleton.joints().len())
            .filter(|&it| is_limited(skeleton.joints()[it].limit()) && !carries(it))
            .collect();
        if limited.is_empty() {
            return Ok(None);
        }
        let chain = |top: usize, end: usize, upper: Option<usize>, sole: Option<Sole>| {
            let joints = skeleton.path(top, end)?;
            let tips: Vec<_> =
                [end].into_iter().chain(upper.into_iter().flat_map(|it| [end, it])).collect();
            let mut solver = Dls::new(&skeleton, top, &tips)?;
            solver.set_budget(Budget::iterations(ITERATIONS).restarts(0));
            solver.set_tolerance(Tolerance::new().distance(1e-5 * target.space.size).angle(1e-4));
            let is_robot =
                matches!(skeleton.joints()[top].limit(), Limit::Hinge { .. } | Limit::Fixed);
            let has_limit = joints.iter().any(|it| limited.contains(it));
            Ok::<_, Error>(has_limit.then_some(Chain {
                joints,
                end,
                upper,
                sole,
                is_robot,
                solver,
            }))
        };
        let mut limbs = Vec::new();
        for (index, limb) in target.body.limbs().enumerate() {
            let sole = target.soles.get(index).copied();
            limbs.extend(chain(limb.root(), limb.end(), target.parent(limb.mid()), sole)?);
        }
        let back = target.chest.zip(target.body.spine().first()).filter(|&(chest, &base)| {
            skeleton.is_at_or_below(chest, base) && !carries(base) && target.body.is_humanoid()
        });
        let trunk =
            back.map(|(chest, &base)| chain(base, chest, None, None)).transpose()?.flatten();
        let is_usable = |it: &(usize, f64)| it.0 < real.joints().len() && it.1 > 0.0;
        Ok(Some(Self {
            top_speeds: top_speeds.iter().copied().filter(is_usable).collect(),
            mimics: skeleton.mimics(),
            last: target.pose.clone(),
            has_last: false,
            wanted: target.model.clone(),
            trial: target.pose.clone(),
            trunk,
            limbs,
            limited,
            skeleton,
        }))
    }

    pub fn has_top_speeds(&self) -> bool {
        !self.top_speeds.is_empty()
    }

    /// The next pose does not follow the last one.
    pub fn reset(&mut self) {
        self.has_last = false;
    }

    /// Makes the back legal, before the limbs are given their goals. They keep their directions.
    pub fn bend_back(&mut self, target: &mut Posed) {
        let Some(trunk) = &mut self.trunk else { return };
        self.wanted.clone_from(&target.model);
        let last = self.has_last.then_some(&self.last);
        trunk.solve(&self.skeleton, target, &self.wanted, last, &mut self.trial);
        target.place();
        for index in target.legs().len()..target.limbs.len() {
            let root = target.limbs[index].root;
            target.set_frame(root, target.space.frame(&self.wanted[root], target.frames[root]));
        }
        target.place();
    }

    /// Makes all of the pose legal. With the seconds since the last one, it keeps to the top speeds too.
    pub fn apply(&mut self, target: &mut Posed, dt: Option<f64>) -> Held {
        let Self { skeleton, limited, limbs, wanted, trial, .. } = self;
        wanted.clone_from(&target.model);
        let last = self.has_last.then_some(&self.last);
        limbs.iter_mut().for_each(|limb| limb.solve(skeleton, target, wanted, last, trial));
        limited.iter().for_each(|&joint| clamp(skeleton, joint, &mut target.pose[joint]));

        let mut held = Held::default();
        for &(joint, speed) in &self.top_speeds {
            let (own, Some((last, dt))) = (&skeleton.joints()[joint], last.zip(dt)) else { break };
            let Some((from, to)) =
                own.coordinate(&last[joint]).zip(own.coordinate(&target.pose[joint]))
            else {
                continue;
            };
            // A hinge with no stops may cross from one end of its range to the other.
            let is_endless = matches!(own.limit(), Limit::Hinge { range, .. } if range[1] - range[0] > 0.999 * TAU);
            let turns = if is_endless { ((to - from) / TAU).round() } else { 0.0 };
            let (step, most) = (to - from - turns * TAU, MARGIN * speed * dt);
            if step.abs() > most {
                target.pose[joint] =
                    own.local_at(from + most.copysign(step)).unwrap_or(target.pose[joint]);
                held.by_speed = true;
            }
        }
        self.mimics.iter().for_each(|mimic| mimic.apply(&mut target.pose));
        held.by_range = limited.iter().any(|&it| is_at_stop(skeleton, it, &target.pose[it]));
        self.last.copy_from_slice(&target.pose);
        self.has_last = true;
        target.place();
        held
    }
}

fn clamp(skeleton: &Skeleton<f64>, joint: usize, local: &mut Transform<f64>) {
    let own = &skeleton.joints()[joint];
    local.rotation = own.nearest_legal(local.rotation);
    match (own.limit(), own.coordinate(local)) {
        (Limit::Slider { range, .. }, Some(at)) => {
            *local = own.local_at(at.clamp(range[0], range[1])).unwrap_or(*local)
        }
        (Limit::Fixed, _) => local.translation = own.rest().translation,
        _ => {}
    }
}

/// Whether a joint could not turn a little farther from rest.
fn is_at_stop(skeleton: &Skeleton<f64>, joint: usize, local: &Transform<f64>) -> bool {
    let own = &skeleton.joints()[joint];
    let motion = own.rest().rotation.inverse() * local.rotation;
    let farther =
        motion.axis().map(|axis| local.rotation * super::Rotation::from_axis_angle(&axis, 0.004));
    farther.is_some_and(|it| own.nearest_legal(it).angle_to(&it) > 0.002)
}

impl Chain {
    /// Model transforms are left stale.
    fn solve(
        &mut self,
        skeleton: &Skeleton<f64>,
        target: &mut Posed,
        wanted: &[Model],
        last: Option<&Pose<f64>>,
        trial: &mut Pose<f64>,
    ) {
        let mut is_legal = true;
        for &joint in &self.joints {
            let before = target.pose[joint].rotation;
            clamp(skeleton, joint, &mut target.pose[joint]);
            is_legal &= before.angle_to(&target.pose[joint].rotation) < 1e-6;
        }
        if is_legal {
            return;
        }
        if let Some(last) = last.filter(|_| self.is_robot) {
            self.joints.iter().for_each(|&joint| target.pose[joint] = last[joint]);
        }
        let (size, at) = (target.space.size, wanted[self.end].position());
        let miss = self.reach(skeleton, &mut target.pose, wanted, at, size);
        if self.is_robot && miss > STUCK {
            trial.copy_from_slice(&target.pose);
            self.joints.iter().for_each(|&joint| trial[joint] = *skeleton.joints()[joint].rest());
            if self.reach(skeleton, trial, wanted, at, size) < BETTER * miss {
                target.pose.copy_from_slice(trial);
            }
        }
        // A foot that cannot turn as it should keeps its point of contact, and its ankle gives way.
        let Some(sole) = self.sole else { return };
        for _ in 0..2 {
            let own = skeleton.model_transform(&target.pose, self.end);
            let [own, meant] =
                [&own, &wanted[self.end]].map(|it| target.space.frame(it, target.frames[self.end]));
            let [heel, toe] = sole.heights(Vector::zeros(), own);
            let mut shift = (meant * sole.toe - own * sole.toe)
                * ramp(heel - toe, [0.0, 0.02])
                * f64::from(!sole.is_guessed);
            shift.y = sole.clearance(Vector::zeros(), meant) - sole.clearance(Vector::zeros(), own);
            if shift.norm() > 1e-4 {
                let at = at + target.space.model_direction(shift);
                self.reach(skeleton, &mut target.pose, wanted, at, size);
            }
        }
    }

    /// Takes its end `at` a point, and turns it as is `wanted`. It gives how far it misses, in legs of this `size`.
    fn reach(
        &mut self,
        skeleton: &Skeleton<f64>,
        pose: &mut Pose<f64>,
        wanted: &[Model],
        at: Point3<f64>,
        size: f64,
    ) -> f64 {
        let upper = self.upper.unwrap_or(self.end);
        let [position, rotation] = if self.sole.is_some() { FOOT } else { HAND };
        let turned = |joint: usize| DlsGoal::turned(wanted[joint].rotation());
        let goals = [
            turned(self.end).importance(rotation),
            DlsGoal::at(at).importance(position),
            turned(upper),
        ];
        self.solver.solve(pose, &goals[..if self.upper.is_some() { 3 } else { 1 }]);
        let [own_end, own_upper] = [self.end, upper].map(|it| skeleton.model_transform(&*pose, it));
        let apart = self.upper.map_or(0.0, |_| (own_end.position() - at).norm() / size);
        own_upper.rotation().angle_to(&wanted[upper].rotation()) + PLACE * apart
    }
}
