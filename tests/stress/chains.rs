//! The solvers that take any rig.

use ik::*;
use support::{
    Vector, excess, narrow,
    solvers::{ALL, Kind, Solver},
    world,
};

use crate::{
    Tally,
    case::{Case, Wanted, tolerance_of},
};

/// Two whole groups of the widest lanes, and some left over.
const BATCH: usize = 35;

pub fn one_goal<T: Real>(kind: Kind, seed: u64, tally: &mut Tally) {
    let mut case = Case::new(seed, false);
    let (root, tip, tolerance) = (case.root, case.rig.tip(), 1e-3 * case.size);
    let skeleton = case.rig.skeleton::<T>();
    let (mut solver, mut mid) = (Solver::new(kind, &skeleton, root, tip, tolerance), None);
    match &mut solver {
        Solver::TwoBone(solver) => {
            let mid = *mid.insert(root + 1 + case.random.below(tip - root - 1));
            **solver = TwoBone::new(&skeleton, root, mid, tip).unwrap();
            solver.set_tolerance(tolerance_of(tolerance));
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
        let moves =
            |joint: usize| joint >= root && mid.is_none_or(|mid| [root, mid, tip].contains(&joint));
        case.check_pose(&pose, |joint| moves(joint).then_some(wanted.weight));
        case.check_report(&pose, &wanted, &report, tolerance);
        tally.add(report.reached());

        let mut steps = 0;
        let again = solver.solve_observed(&mut watched, goal, &mut |_: &Step<T>| steps += 1);
        assert!(
            steps >= 2 && again == report && watched == pose,
            "seed {seed}: watching changed the solve"
        );
    }
}

pub fn several_goals<T: Real>(seed: u64, tally: &mut Tally) {
    let mut case = Case::new(seed, true);
    let (root, count, tolerance) = (case.root, case.rig.joints.len(), 1e-3 * case.size);
    let tips: Vec<usize> =
        (0..=case.random.below(4)).map(|_| root + case.random.below(count - root)).collect();
    let wanted: Vec<Wanted> = tips.iter().map(|&tip| case.wanted(tip)).collect();
    let goals: Vec<DlsGoal<T>> = (wanted.iter())
        .map(|wanted| {
            let (priority, importance) =
                (case.random.pick(&[0, 0, 1, -7]), case.random.pick(&[1.0, 1.0, 20.0, 0.0]));
            DlsGoal::from(case.goal::<T>(wanted)).priority(priority).importance(T::of(importance))
        })
        .collect();
    let mut solver = Dls::new(&case.rig.skeleton(), root, &tips).unwrap();
    solver.set_tolerance(tolerance_of(tolerance));
    solver.set_budget(Budget::iterations(40).restarts(1));
    let mut pose = case.rig.input();
    let reports = solver.solve(&mut pose, &goals);
    case.check_pose(&pose, |joint| case.heaviest_below(joint, &wanted));
    for (wanted, report) in wanted.iter().zip(reports) {
        case.check_report(&pose, wanted, report, tolerance);
        assert!(report.iterations() <= 80, "seed {seed}");
    }
    tally.add(reports.iter().all(Report::reached));
}

pub fn aim<T: Real>(seed: u64, tally: &mut Tally) {
    let mut case = Case::new(seed, false);
    let (root, tip) = (case.root, case.rig.tip());
    let Wanted { position, offset, weight, .. } = case.wanted(tip);
    let [axis, crown, up] = [(); 3].map(|()| case.random.direction());
    let goal =
        AimGoal::new(narrow(axis), narrow(position)).offset(narrow(offset)).weight(T::of(weight));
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
        let angle = eye.direction(axis).cross(&sight).norm().atan2(eye.direction(axis).dot(&sight));
        // Coming within its limits can bring the eye onto the goal.
        let is_outside =
            |joint: usize| excess(&case.rig.joints[joint], &case.rig.pose[joint]) > 0.01;
        assert!(!refused || case.path(tip).into_iter().any(is_outside), "seed {seed}: {report:?}");
        assert!(
            (report.angle().widen() - angle).abs() < 2e-3,
            "seed {seed}: {report:?}, measured {angle}"
        );
        assert!(!report.reached() || angle < 0.51_f64.to_radians(), "seed {seed}: a false arrival");
    }
    tally.add(report.reached());
}

pub fn tree<T: Real>(seed: u64, tally: &mut Tally) {
    let mut case = Case::new(seed, true);
    let (root, count, tolerance) = (case.root, case.rig.joints.len(), 1e-3 * case.size);
    let tips: Vec<usize> =
        (0..=case.random.below(4)).map(|_| root + case.random.below(count - root)).collect();
    let plain =
        |&tip: &usize| Wanted { rotation: None, offset: Vector::zeros(), ..case.wanted(tip) };
    let wanted: Vec<Wanted> = tips.iter().map(plain).collect();
    let goal = |it: &Wanted| TreeGoal::at(narrow::<T>(it.position)).weight(T::of(it.weight));
    let mut solver = FabrikTree::new(&case.rig.skeleton(), root, &tips).unwrap();
    solver.set_tolerance(tolerance_of(tolerance));
    solver.set_budget(Budget::iterations(30));
    let mut pose = case.rig.input();
    let reports = solver.solve(&mut pose, &wanted.iter().map(goal).collect::<Vec<_>>());
    case.check_pose(&pose, |joint| case.heaviest_below(joint, &wanted));
    wanted
        .iter()
        .zip(reports)
        .for_each(|(it, report)| case.check_report(&pose, it, report, tolerance));
    tally.add(reports.iter().all(Report::reached));
}

pub fn batch<T: Real>(seed: u64, tally: &mut Tally) {
    let mut case = Case::new(seed, false);
    let (root, tolerance) = (case.root, 1e-3 * case.size);
    let kind = case.random.pick(&[Kind::TwoBone, Kind::Ccd, Kind::Fabrik]);
    let tip = if kind == Kind::TwoBone { root + 2 } else { case.rig.tip() };
    // Most are plain, since only those stay on the lanes.
    let wish = |_| {
        let wanted = case.wanted(tip);
        if case.random.chance(0.2) {
            return (wanted, case.goal::<T>(&wanted));
        }
        let plain = Wanted { rotation: None, offset: Vector::zeros(), weight: 1.0, ..wanted };
        (plain, Goal::at(narrow(plain.position)))
    };
    let (wanted, goals): (Vec<_>, Vec<_>) = (0..BATCH).map(wish).unzip();
    let (mut poses, mut reports) = (vec![case.rig.input(); BATCH], [Report::default(); BATCH]);
    match Solver::new(kind, &case.rig.skeleton(), root, tip, tolerance) {
        Solver::TwoBone(mut solver) => solver.solve_batch(&mut poses, &goals, &mut reports),
        Solver::Ccd(mut solver) => solver.solve_batch(&mut poses, &goals, &mut reports),
        Solver::Fabrik(mut solver) => solver.solve_batch(&mut poses, &goals, &mut reports),
        Solver::Dls(_) => unreachable!("it has no batch"),
    }
    for ((pose, wanted), report) in poses.iter().zip(&wanted).zip(&reports) {
        case.check_pose(pose, |joint| (root..=tip).contains(&joint).then_some(wanted.weight));
        case.check_report(pose, wanted, report, tolerance);
        tally.add(report.reached());
    }
}

/// One number of the goal or the pose is absurd.
pub fn absurd<T: Real>(seed: u64, tally: &mut Tally) {
    let mut case = Case::new(seed, false);
    let (root, tip, kind) = (case.root, case.rig.tip(), case.random.pick(&ALL));
    let numbers =
        [f64::NAN, f64::INFINITY, -1e300, 1e150, 3e38, -1e30, 1e19, 1e-20, -1e-42, 1e-310, 0.0];
    let (number, axis) = (case.random.pick(&numbers), case.random.below(3));
    let (mut wanted, mut input) = (case.wanted(tip), case.rig.input::<T>());
    let local = &mut input[case.random.below(tip + 1)];
    match case.random.below(6) {
        0 => wanted.position[axis] = number,
        1 => wanted.offset[axis] = number,
        2 => wanted.weight = number,
        3 => local.translation[axis] = T::of(number),
        4 => local.scale[axis] = T::of(number),
        _ => *local.rotation.as_mut_unchecked() *= T::of(number),
    }
    let (skeleton, mut pose) = (case.rig.skeleton::<T>(), input.clone());
    let mut solver = Solver::new(kind, &skeleton, root, tip, 1e-3 * case.size);
    let report = solver.solve(&mut pose, case.goal(&wanted));
    let numbers = |it: &Transform<T>| {
        it.translation.iter().chain(&it.rotation.coords).copied().collect::<Vec<_>>()
    };
    for (after, before) in pose.iter().zip(input.iter()) {
        let is_sound = |(after, before): (T, T)| after.is_finite() || !before.is_finite();
        assert!(
            numbers(after).into_iter().zip(numbers(before)).all(is_sound),
            "seed {seed}: {after:?}"
        );
    }
    let is_finite = wanted.position.iter().chain(&wanted.offset).all(|it| T::of(*it).is_finite());
    assert!(is_finite || !report.reached(), "seed {seed}: a false arrival");
    tally.add(report.reached());
}

pub fn bare_points<T: Real>(seed: u64, tally: &mut Tally) {
    let mut case = Case::new(seed, false);
    let (first, wanted) = (case.root, case.wanted(case.root + 2));
    let [root, mid, tip] = [0, 1, 2].map(|it| case.rig.world(first + it).position());
    let aside = root + case.random.direction() * case.size;
    let pole = case.random.pick(&[root, mid, wanted.position, aside]);
    let points = [root, mid, tip, wanted.position].map(narrow::<T>);
    let turns =
        LimbPoints::new(points[0], points[1], points[2], points[3]).pole(narrow(pole)).solve();
    let [upper, lower] = [turns.root(), turns.mid()].map(|it| it.coords.map(T::widen));
    assert!([upper, lower].iter().all(|it| (it.norm() - 1.0).abs() < 1e-5), "seed {seed}");

    // By the triangle inequality, this is as near as two bones can come.
    let [upper, lower] = [upper, lower].map(|it| support::Rotation::new_normalize(it.into()));
    let end = root + upper * (mid - root + lower * (tip - mid));
    let (a, b, far) = ((mid - root).norm(), (tip - mid).norm(), (wanted.position - root).norm());
    let least = (far - far.clamp((a - b).abs(), a + b)).abs();
    let tolerance = 1e-3 * case.size;
    assert!(
        (end - wanted.position).norm() <= least + 3.0 * tolerance,
        "seed {seed}: {least}, {end:?}"
    );
    tally.add(least < tolerance);
}
