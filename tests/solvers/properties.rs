//! What every solve promises, on random rigs with random and degenerate goals.

use ik::{
    Aim, AimGoal, Budget, Dls, DlsGoal, Goal, Joint, Limit, Pose, Real, Reason, Report, Step,
    Transform, TwoBone,
};
use support::{
    Random, Rig, Rotation, Vector, degrees_apart, excess, narrow, narrow_rotation, rigs,
    solvers::{ALL, Kind, Solver},
    turn, widen, world,
};

const QUICK: u64 = 1200;
const SLACK_DEGREES: f64 = 0.02;

struct Case {
    seed: u64,
    random: Random,
    rig: Rig,
    size: f64,
    root: usize,
    is_even: bool,
}

#[derive(Clone, Copy, Debug)]
struct Wanted {
    tip: usize,
    position: Vector,
    rotation: Option<Rotation>,
    offset: Vector,
    weight: f64,
}

impl Case {
    /// Up to two ancestors, then a chain or a tree of three joints or more.
    fn new(seed: u64, branches: bool) -> Self {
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
            let limit = if random.chance(limited) {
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

    fn wanted(&mut self, tip: usize) -> Wanted {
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

    fn goal<T: Real>(&mut self, wanted: &Wanted) -> Goal<T> {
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

    fn path(&self, tip: usize) -> Vec<usize> {
        std::iter::successors(Some(tip), |&joint| self.rig.joints[joint].parent())
            .filter(|&joint| joint >= self.root)
            .collect()
    }

    /// Finite and legal, with nothing changed that may not be. `weight_at` is `None` for a joint
    /// that the solver must leave alone.
    fn check_pose<T: Real>(&self, pose: &Pose<T>, weight_at: impl Fn(usize) -> Option<f64>) {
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
            let slides = matches!(joint.limit(), Limit::Slider { .. } | Limit::Free);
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
            let is = excess(joint, &after);
            assert!(
                is <= allowed + SLACK_DEGREES,
                "seed {seed}: joint {index} is {is}° out, from {was}°: {:?}",
                joint.limit()
            );
        }
    }

    fn check_report<T: Real>(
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
        let rounding = T::default_epsilon().widen() * 60.0;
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
        let slides = path.iter().any(|&joint| {
            matches!(self.rig.joints[joint].limit(), Limit::Slider { .. } | Limit::Free)
        });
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

fn one_goal<T: Real>(kind: Kind, cases: u64) {
    let mut reached = 0;
    for seed in 0..cases {
        let mut case = Case::new(seed, false);
        let (root, tip, tolerance) = (case.root, case.rig.tip(), 1e-3 * case.size);
        let skeleton = case.rig.skeleton::<T>();
        let (mut solver, mut mid) = (Solver::new(kind, &skeleton, root, tip, tolerance), None);
        match &mut solver {
            Solver::TwoBone(solver) => {
                let mid = *mid.insert(root + 1 + case.random.below(tip - root - 1));
                **solver = TwoBone::new(&skeleton, root, mid, tip).unwrap();
                solver.set_tolerance(
                    ik::Tolerance::new()
                        .distance(T::of(tolerance))
                        .angle(T::of(0.05_f64.to_radians())),
                );
                solver.set_soften(T::of(case.random.pick(&[0.0, 0.1])));
            }
            Solver::Ccd(solver) => {
                solver.set_budget(Budget::iterations(30).restarts(case.random.pick(&[0, 2])))
            }
            Solver::Fabrik(solver) => {
                solver.set_budget(Budget::iterations(30).restarts(case.random.pick(&[0, 2])))
            }
            Solver::Dls(solver) => solver.set_pull(T::of(case.random.pick(&[0.0, 0.3]))),
        }
        // Twice, since nothing of one solve may leak into the next.
        for _ in 0..2 {
            let wanted = case.wanted(tip);
            let goal = case.goal::<T>(&wanted);
            let (mut pose, mut watched) = (case.rig.input(), case.rig.input());
            let report = solver.solve(&mut pose, goal);
            let moves = |joint: usize| {
                joint >= root && mid.is_none_or(|mid| [root, mid, tip].contains(&joint))
            };
            case.check_pose(&pose, |joint| moves(joint).then_some(wanted.weight));
            case.check_report(&pose, &wanted, &report, tolerance);
            reached += u64::from(report.reached());

            let mut steps = 0;
            let again = solver.solve_observed(&mut watched, goal, &mut |_: &Step<T>| steps += 1);
            assert!(
                steps >= 2 && again == report && watched == pose,
                "seed {seed}: watching changed the solve"
            );
        }
    }
    assert!(reached > cases / 4, "only {reached} arrived, so little was tested");
}

fn several_goals<T: Real>(cases: u64) {
    for seed in 0..cases {
        let mut case = Case::new(seed, true);
        let (root, count, tolerance) = (case.root, case.rig.joints.len(), 1e-3 * case.size);
        let tips: Vec<usize> =
            (0..=case.random.below(4)).map(|_| root + case.random.below(count - root)).collect();
        let wanted: Vec<Wanted> = tips.iter().map(|&tip| case.wanted(tip)).collect();
        let goals: Vec<DlsGoal<T>> = (wanted.iter())
            .map(|wanted| {
                let (priority, importance) =
                    (case.random.pick(&[0, 0, 1, -7]), case.random.pick(&[1.0, 1.0, 20.0, 0.0]));
                DlsGoal::from(case.goal::<T>(wanted))
                    .priority(priority)
                    .importance(T::of(importance))
            })
            .collect();
        let mut solver = Dls::new(&case.rig.skeleton(), root, &tips).unwrap();
        solver.set_tolerance(
            ik::Tolerance::new().distance(T::of(tolerance)).angle(T::of(0.05_f64.to_radians())),
        );
        solver.set_budget(Budget::iterations(40).restarts(1));
        let mut pose = case.rig.input();
        let reports = solver.solve(&mut pose, &goals);
        case.check_pose(&pose, |joint| {
            wanted
                .iter()
                .filter(|it| case.path(it.tip).contains(&joint))
                .map(|it| it.weight)
                .reduce(f64::max)
        });
        for (wanted, report) in wanted.iter().zip(reports) {
            case.check_report(&pose, wanted, report, tolerance);
            assert!(report.iterations() <= 80, "seed {seed}");
        }
    }
}

fn aims<T: Real>(cases: u64) {
    for seed in 0..cases {
        let mut case = Case::new(seed, false);
        let (root, tip) = (case.root, case.rig.tip());
        let Wanted { position, offset, weight, .. } = case.wanted(tip);
        let [axis, crown, up] = [(); 3].map(|()| case.random.direction());
        let goal = AimGoal::new(narrow(axis), narrow(position))
            .offset(narrow(offset))
            .weight(T::of(weight));
        let goal = case.random.pick(&[
            goal,
            goal.up(narrow(crown), narrow(up)),
            goal.up(narrow(axis), narrow(up)),
        ]);
        let (skeleton, mut pose) = (case.rig.skeleton::<T>(), case.rig.input());
        let report = Aim::new(&skeleton, root, tip).unwrap().solve(&mut pose, goal);
        let refused = report.miss().is_some_and(|miss| miss.reason() == Reason::Invalid);
        case.check_pose(&pose, |joint| (joint >= root && !refused).then_some(weight));
        let eye = world(&skeleton, &pose, tip);
        let sight = position - eye.point(offset);
        if sight.norm() > 0.05 * case.size.max(eye.position().norm()) {
            let angle =
                eye.direction(axis).cross(&sight).norm().atan2(eye.direction(axis).dot(&sight));
            assert!(
                !refused && (report.angle().widen() - angle).abs() < 2e-3,
                "seed {seed}: {report:?}, measured {angle}"
            );
            assert!(
                !report.reached() || angle < 0.51_f64.to_radians(),
                "seed {seed}: a false arrival"
            );
        }
    }
}

#[test]
fn two_bone_is_finite_legal_and_truthful() {
    one_goal::<f32>(Kind::TwoBone, QUICK);
    one_goal::<f64>(Kind::TwoBone, QUICK);
}

#[test]
fn ccd_is_finite_legal_and_truthful() {
    one_goal::<f32>(Kind::Ccd, QUICK);
    one_goal::<f64>(Kind::Ccd, QUICK);
}

#[test]
fn fabrik_is_finite_legal_and_truthful() {
    one_goal::<f32>(Kind::Fabrik, QUICK);
    one_goal::<f64>(Kind::Fabrik, QUICK);
}

#[test]
fn dls_is_finite_legal_and_truthful() {
    one_goal::<f32>(Kind::Dls, QUICK);
    one_goal::<f64>(Kind::Dls, QUICK);
}

#[test]
fn dls_on_trees_is_finite_legal_and_truthful() {
    several_goals::<f32>(QUICK);
    several_goals::<f64>(QUICK);
}

#[test]
fn aim_is_finite_legal_and_truthful() {
    aims::<f32>(QUICK);
    aims::<f64>(QUICK);
}

#[test]
#[ignore = "takes minutes in a debug build"]
fn all_of_it_holds_for_many_more_seeds() {
    const MANY: u64 = 50_000;
    for kind in ALL {
        one_goal::<f32>(kind, MANY);
        one_goal::<f64>(kind, MANY);
    }
    several_goals::<f32>(MANY);
    several_goals::<f64>(MANY);
    aims::<f32>(MANY);
    aims::<f64>(MANY);
}
