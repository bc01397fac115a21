//! A random rig with random and degenerate goals, and what every solve of it promises.

use ik::{Goal, Joint, Limit, Pose, Real, Reason, Report, Tolerance, Transform};
use support::{
    Random, Rig, Rotation, Vector, degrees_apart, excess, narrow, narrow_rotation, rigs, turn,
    widen, world,
};

const SLACK_DEGREES: f64 = 0.02;

pub struct Case {
    pub seed: u64,
    pub random: Random,
    pub rig: Rig,
    pub size: f64,
    pub root: usize,
    is_even: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Wanted {
    pub tip: usize,
    pub position: Vector,
    pub rotation: Option<Rotation>,
    pub offset: Vector,
    pub weight: f64,
}

impl Case {
    /// Up to two ancestors, then a chain or a tree of three joints or more.
    pub fn new(seed: u64, branches: bool) -> Self {
        let mut random = Random::new(seed);
        let (size, root) = (random.pick(&[1.0, 1.0, 1e-3, 250.0]), random.below(3));
        let (straight, limited, scaled) =
            (random.chance(0.25), random.pick(&[0.0, 0.4, 1.0]), random.pick(&[0.0, 0.0, 0.3]));
        let (mut rig, mut is_even) = (Rig::default(), true);
        for index in 0..root + 3 + random.below(5) {
            let bone = if straight { Vector::y() } else { random.direction() };
            let mut rest = Transform::from_translation(
                bone * size * random.pick(&[0.0, 0.3, 0.5, 0.5, 0.5, 1.0, 1.0]),
            );
            rest.rotation = if straight { rest.rotation } else { random.rotation() };
            if random.chance(scaled) {
                let spread = random.pick(&[0.0, 0.0, 0.0, 5e-5, 0.4]);
                is_even &= spread == 0.0;
                let factor = random.between(0.6, 1.6);
                rest.scale = Vector::from_fn(|_, _| {
                    factor
                        * random.pick(&[1.0, 1.0, -1.0])
                        * (1.0 + random.between(-spread, spread))
                });
            }
            let limit = if random.chance(limited * 0.05) {
                Limit::planar(random.direction())
            } else if random.chance(limited) {
                rigs::random_limit(&mut random, size)
            } else {
                Limit::Unlimited
            };
            let parent = if branches && index > root {
                Some(root + random.below(index - root))
            } else {
                index.checked_sub(1)
            };
            let stiffness = if limited > 0.0 {
                random.pick(&[0.0, 0.0, 0.0, 0.0, 0.0, 0.6, 0.6, 1.0])
            } else {
                0.0
            };
            rig.add_joint(
                Joint::new(format!("j{index}"), parent, rest)
                    .with_limit(limit)
                    .with_stiffness(stiffness),
            );
        }
        let share = random.pick(&[0.0, 0.9, 1.5]);
        rig = rig.randomly_posed(&mut random, share);
        if random.chance(0.25) {
            let joint = random.below(rig.joints.len());
            rig.pose[joint].rotation *= turn(random.direction(), random.between(0.0, 60.0));
            rig.pose[joint].translation += random.direction() * 0.1 * size;
        }
        Self { seed, random, rig, size, root, is_even }
    }

    pub fn wanted(&mut self, tip: usize) -> Wanted {
        let (random, size) = (&mut self.random, self.size);
        let (root, end) = (self.rig.world(self.root).position(), self.rig.world(tip).position());
        let other = self.rig.randomly_posed(random, 1.0).world(tip);
        let away = random.direction() * size;
        let places = [
            root,
            end,
            root.lerp(&end, 0.5),
            root.lerp(&end, -0.7),
            other.position(),
            end + away * 0.1,
            root + away,
            root + away * 50.0,
        ];
        let rotations = [None, None, Some(other.rotation()), Some(random.rotation())];
        Wanted {
            tip,
            position: random.pick(&places),
            rotation: random.pick(&rotations),
            offset: random.direction() * size * random.pick(&[0.0, 0.0, 0.2]),
            weight: random.pick(&[1.0, 1.0, 1.0, 1.0, 0.5, 0.03, 0.0]),
        }
    }

    pub fn goal<T: Real>(&mut self, wanted: &Wanted) -> Goal<T> {
        let goal = Goal::at(narrow(wanted.position))
            .offset(narrow(wanted.offset))
            .weight(T::of(wanted.weight));
        let goal =
            wanted.rotation.map_or(goal, |rotation| goal.rotation(narrow_rotation(rotation)));
        let (side, root) =
            (narrow(self.random.direction()), narrow(self.rig.world(self.root).position()));
        let poles = [
            goal,
            goal,
            goal.pole(side),
            goal.pole(root),
            goal.pole(narrow(wanted.position)),
            goal.pole_direction(side),
            goal.pole_from_tip(side),
        ];
        self.random.pick(&poles).twist(T::of(self.random.pick(&[0.0, 0.0, 0.0, 1.0])))
    }

    pub fn path(&self, tip: usize) -> Vec<usize> {
        std::iter::successors(Some(tip), |&joint| self.rig.joints[joint].parent())
            .filter(|&joint| joint >= self.root)
            .collect()
    }

    /// The most weight among the goals that a joint moves.
    pub fn heaviest_below(&self, joint: usize, wanted: &[Wanted]) -> Option<f64> {
        let below = wanted.iter().filter(|it| self.path(it.tip).contains(&joint));
        below.map(|it| it.weight).reduce(f64::max)
    }

    /// Finite and legal, with nothing changed that may not be. `weight_at` is `None` for a joint
    /// that the solver must leave alone.
    pub fn check_pose<T: Real>(&self, pose: &Pose<T>, weight_at: impl Fn(usize) -> Option<f64>) {
        let (seed, input) = (self.seed, self.rig.input::<T>());
        for (index, joint) in self.rig.joints.iter().enumerate() {
            let (after, before) = (widen(&pose[index]), widen(&input[index]));
            assert!(
                (pose[index].rotation.norm().widen() - 1.0).abs() < 1e-5,
                "seed {seed}: joint {index}"
            );
            assert!(
                after.translation.norm().is_finite() && after.scale == before.scale,
                "seed {seed}"
            );
            let Some(weight) = weight_at(index).filter(|&weight| weight > 0.0) else {
                assert_eq!(pose[index], input[index], "seed {seed}: joint {index} moved");
                continue;
            };
            let slides = joint.limit().may_translate();
            assert!(
                slides || after.translation == before.translation,
                "seed {seed}: joint {index} slid"
            );
            let was = excess(joint, &before);
            if matches!(joint.limit(), Limit::Fixed | Limit::Slider { .. })
                || (joint.stiffness() == 1.0 && was <= 0.0)
            {
                assert!(
                    degrees_apart(after.rotation, before.rotation) < 1e-3,
                    "seed {seed}: joint {index} turned"
                );
            }
            // The excess is a whole turn, which can be more than its largest coordinate.
            let allowed =
                if was < SLACK_DEGREES || weight == 1.0 { 0.0 } else { 3.0 * was.max(20.0) };
            // A planar joint's excess is an angle, which means nothing for a lift that is only rounding.
            let mut after = after;
            if let Limit::Planar { normal, .. } = joint.limit() {
                let (rest, rounding) = (joint.rest(), T::default_epsilon().widen() * 120.0);
                let normal = rest.rotation * normal.normalize();
                let lift = (after.translation - rest.translation).dot(&normal);
                if lift.abs() < rounding * self.size
                    && rest.translation.norm() < rounding * self.size
                {
                    after.translation = rest.translation;
                }
            }
            let is = excess(joint, &after);
            assert!(
                is <= allowed + SLACK_DEGREES,
                "seed {seed}: joint {index} is {is}° out, from {was}°: {:?}",
                joint.limit()
            );
        }
    }

    pub fn check_report<T: Real>(
        &self,
        pose: &Pose<T>,
        wanted: &Wanted,
        report: &Report<T>,
        tolerance: f64,
    ) {
        let (seed, skeleton) = (self.seed, self.rig.skeleton::<T>());
        let tip = world(&skeleton, pose, wanted.tip);
        let distance = (tip.point(wanted.offset) - wanted.position).norm();
        let extent = (0..pose.len())
            .map(|joint| world(&skeleton, pose, joint).position().norm())
            .fold(self.size, f64::max);
        let rounding = T::default_epsilon().widen() * 120.0;
        let noise =
            rounding * (extent + distance) + if self.is_even { 0.0 } else { 2e-4 * distance };
        let said = report.distance().widen();
        assert!(
            (said - distance).abs() <= noise,
            "seed {seed}: reported {said}, measured {distance}"
        );
        let angle = wanted.rotation.map_or(0.0, |rotation| degrees_apart(tip.rotation(), rotation));
        assert!(
            (report.angle().widen().to_degrees() - angle).abs() < 2e-3,
            "seed {seed}: {report:?}, measured {angle}°"
        );
        assert_eq!(report.reached(), report.miss().is_none());
        let Some(miss) = report.miss() else {
            return assert!(
                distance <= tolerance + noise && angle <= 0.052,
                "seed {seed}: a false arrival"
            );
        };
        assert!(distance >= tolerance - noise || angle >= 0.048, "seed {seed}: a false miss");
        assert_ne!(miss.reason(), Reason::Invalid, "seed {seed}");
        let named = skeleton.joints()[miss.joint().unwrap()].name();
        assert!(miss.explain(&skeleton).to_string().contains(named), "seed {seed}");

        let path = self.path(wanted.tip);
        let slides = path.iter().any(|&joint| self.rig.joints[joint].limit().may_translate());
        if self.is_even && !slides {
            let at = |joint| self.rig.world(joint);
            let bones: f64 = path
                .windows(2)
                .map(|pair| (at(pair[0]).position() - at(pair[1]).position()).norm())
                .sum();
            let reach =
                bones + (at(wanted.tip).point(wanted.offset) - at(wanted.tip).position()).norm();
            let beyond = (wanted.position - at(self.root).position()).norm() - reach;
            assert!(
                beyond < tolerance + noise || miss.reason() == Reason::TooFar,
                "seed {seed}: {miss:?}"
            );
        }
    }
}

/// Those that [`Case::check_report`] goes by.
pub fn tolerance_of<T: Real>(distance: f64) -> Tolerance<T> {
    Tolerance::new().distance(T::of(distance)).angle(T::of(0.05_f64.to_radians()))
}
