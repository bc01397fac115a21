//! FABRIK on trees.

use ik::{FabrikTree, Limit, Reason, Report, Skeleton, TreeGoal};
use support::{
    Rig, X, assert_under, excess, narrow, widen,
    workloads::{self, Cases},
    world,
};

/// The share of seeded cases in which every tip arrives. Goals come from poses of the rig, so all can.
fn solve_rate(is_plant: bool) -> f64 {
    let (Cases { skeleton, mut poses, goals: places }, tips) = workloads::trees(is_plant);
    let (mut tree, wide, mut solved) =
        (FabrikTree::new(&skeleton, 0, &tips).unwrap(), skeleton.cast::<f64>().unwrap(), 0);
    let mut reports = vec![Report::default(); tips.len()];
    for (pose, places) in poses.iter_mut().zip(places).take(100) {
        let goals: Vec<_> = places.iter().map(|&at| TreeGoal::at(narrow::<f32>(at))).collect();
        let count =
            allocation_counter::measure(|| reports.copy_from_slice(tree.solve(pose, &goals)));
        assert_eq!(count.count_total, 0);
        for ((report, &tip), place) in reports.iter().zip(&tips).zip(places) {
            assert_under!(
                ((world(&skeleton, pose, tip).position() - place).norm()
                    - f64::from(report.distance()))
                .abs(),
                1e-5
            );
        }
        wide.joints()
            .iter()
            .zip(pose.iter())
            .for_each(|(joint, local)| assert_under!(excess(joint, &widen(local)), 0.01));
        solved += u32::from(reports.iter().all(Report::reached));
    }
    f64::from(solved) / 100.0
}

#[test]
fn trees_reach_what_they_can_truthfully_and_legally() {
    let rates = [true, false].map(solve_rate);
    assert!(rates[0] > 0.9 && rates[1] > 0.8, "{rates:?}");
}

#[test]
fn a_goal_may_be_on_a_fork_faded_or_wrong() {
    let mut rig = Rig::chain([
        (X, Limit::Unlimited),
        (X, Limit::Unlimited),
        (X, Limit::Unlimited),
        (X, Limit::Unlimited),
    ]);
    let twig = rig.add("twig", Some(2), X, Limit::Unlimited);
    let skeleton: Skeleton = rig.skeleton();
    let (mut tree, mut pose) =
        (FabrikTree::new(&skeleton, 0, &[2, 4, twig]).unwrap(), skeleton.rest_pose());
    let goals = [[1.0, 1.2, 0.0], [2.0, 2.0, 0.5], [50.0, 0.0, 0.0]].map(TreeGoal::at);
    assert_eq!(tree.solve(&mut pose, &goals[..2])[0].miss().unwrap().reason(), Reason::Invalid);
    tree.solve(&mut pose, &[goals[0], goals[1], TreeGoal::at([f32::NAN; 3])]);
    assert_eq!(pose, skeleton.rest_pose());
    let reports = tree.solve(&mut pose, &[goals[0], goals[1], goals[2].weight(0.0)]);
    assert!(reports[0].reached() && reports[1].reached());
    assert_eq!(tree.solve(&mut pose, &goals)[2].miss().unwrap().reason(), Reason::TooFar);
}
