//! The SIMD forms give what the scalar ones do.

use ik::{Goal, LimbPoints, LimbTurns, Limit, Real, Reason, Report, TwoBone};
use support::{Random, Vector, X, Y, degrees_apart, narrow, narrow_rotation, rigs, turn, widen};

fn limbs_agree<T: Real>(degrees: f64) {
    let mut random = Random::new(1);
    let limb = |_| {
        let [mid, tip, goal, pole] = [(); 4].map(|()| random.direction());
        let tip = random.pick(&[tip, tip, tip, mid * 2.0]);
        let goal = random.pick(&[goal, goal, goal * 9.0, Vector::zeros(), goal * f64::NAN]);
        let limb = LimbPoints::<T>::new([T::zero(); 3], narrow(mid), narrow(tip), narrow(goal));
        random.pick(&[limb, limb.pole(narrow(pole)), limb.pole(narrow(pole))])
    };
    // Not a multiple of any number of lanes.
    let limbs: Vec<_> = (0..1003).map(limb).collect();
    let mut batch = vec![LimbTurns::default(); limbs.len()];
    LimbPoints::solve_batch(&limbs, &mut batch);
    for (limb, batch) in limbs.iter().zip(batch) {
        let alone = limb.solve();
        for (a, b) in [(alone.root(), batch.root()), (alone.mid(), batch.mid())] {
            let wide = |rotation| widen(&ik::Transform { rotation, ..Default::default() }).rotation;
            assert!(degrees_apart(wide(a), wide(b)) < degrees, "{limb:?}");
        }
    }
}

fn poses_agree<T: Real>(degrees: f64) {
    let mut random = Random::new(2);
    for (hip, knee) in [
        (Limit::Unlimited, Limit::Unlimited),
        (rigs::ball(-Y, 100.0, 60.0), rigs::hinge(X, 0.0, 120.0)),
    ] {
        let rig = rigs::leg().limited(0, hip).limited(1, knee).mounted(ik::Transform::identity());
        let case = |_| {
            let mut posed = rig
                .clone()
                .turned(1, turn(X, random.pick(&[0.0, 20.0, 90.0])))
                .turned(3, random.rotation());
            posed.pose[3].scale = random.pick(&[
                X + Y + support::Z,
                Vector::repeat(0.9),
                Vector::new(-1.0, 1.0, 1.0),
                Vector::new(1.0, 1.2, 1.0),
            ]);
            let place = posed
                .world(3)
                .point((random.direction() - Y).normalize() * random.between(0.1, 0.95));
            let goal = Goal::<T>::at(narrow(place)).pole(narrow(random.direction()));
            let others = [
                goal.rotation(narrow_rotation(random.rotation())),
                goal.weight(T::of(0.5)),
                Goal::at(narrow(place)),
                Goal::at(narrow(X * f64::NAN)),
            ];
            (posed.input::<T>(), if random.chance(0.6) { goal } else { random.pick(&others) })
        };
        let (inputs, goals): (Vec<_>, Vec<_>) = (0..1003).map(case).unzip();
        let mut leg = TwoBone::new(&rig.skeleton(), 0, 1, 2).unwrap();
        let (mut poses, mut reports) = (inputs.clone(), vec![Report::default(); inputs.len()]);
        leg.solve_batch(&mut poses, &goals, &mut reports);
        for (((mut alone, goal), batch), report) in
            inputs.into_iter().zip(goals).zip(poses).zip(reports)
        {
            let reason = |report: Report<T>| report.miss().map(|miss| miss.reason());
            assert_eq!(reason(leg.solve(&mut alone, goal)), reason(report));
            for (a, b) in alone.iter().zip(batch.iter()) {
                assert!(degrees_apart(widen(a).rotation, widen(b).rotation) < degrees, "{goal:?}");
            }
        }
    }
}

#[test]
fn a_batch_of_limbs_agrees_with_each_alone() {
    limbs_agree::<f32>(0.02);
    limbs_agree::<f64>(1e-8);
}

#[test]
fn a_batch_of_poses_agrees_with_each_alone() {
    poses_agree::<f32>(0.02);
    poses_agree::<f64>(1e-8);
}

#[test]
fn a_batch_survives_short_poses_and_mismatched_slices() {
    let rig = rigs::leg();
    let mut leg = TwoBone::<f32>::new(&rig.skeleton(), 0, 1, 2).unwrap();
    let (mut poses, mut reports) = (vec![rig.input().to_vec(); 40], [Report::default(); 40]);
    poses[5].pop();
    let goals = [crate::at(-Y * 0.7); 40];
    leg.solve_batch(&mut poses, &goals, &mut reports);
    assert_eq!((0..40).filter(|&index| !reports[index].reached()).collect::<Vec<_>>(), [5]);
    leg.solve_batch(&mut poses, &goals[1..], &mut reports);
    assert!(reports.iter().all(|report| report.miss().unwrap().reason() == Reason::Invalid));
}
