//! FABRIK on a tree, beside our own DLS on the same positions.

use ik::{Dls, DlsGoal, FabrikTree, Pose, Tolerance, TreeGoal};
use support::{
    narrow,
    workloads::{self, CASES, Cases},
    world,
};

use crate::race::{Row, Side, race};

const TOLERANCE: f64 = 0.005;

pub fn beside_dls(is_plant: bool) -> Row {
    let (Cases { skeleton, poses, goals: places }, tips) = workloads::trees(is_plant);
    let is_solved = |pose: &Pose, case: usize| {
        tips.iter().zip(&places[case]).all(|(&tip, place)| {
            (world(&skeleton, pose, tip).position() - place).norm() <= TOLERANCE
        })
    };
    let (mut tree, mut dls) =
        (FabrikTree::new(&skeleton, 0, &tips).unwrap(), Dls::new(&skeleton, 0, &tips).unwrap());
    tree.set_tolerance(Tolerance::new().distance(TOLERANCE as f32));
    dls.set_tolerance(Tolerance::new().distance(TOLERANCE as f32));
    let tree_goals: Vec<Vec<_>> = places
        .iter()
        .map(|it| it.iter().map(|&at| TreeGoal::at(narrow::<f32>(at))).collect())
        .collect();
    let dls_goals: Vec<Vec<_>> = places
        .iter()
        .map(|it| it.iter().map(|&at| DlsGoal::at(narrow::<f32>(at))).collect())
        .collect();
    let ours = Side {
        state: (tree, poses.clone()),
        reset: &|(_, own)| workloads::reset(own, &poses),
        solve: &|(tree, own), span| {
            span.for_each(|case| _ = tree.solve(&mut own[case], &tree_goals[case]))
        },
        is_solved: &|(_, own), case| is_solved(&own[case], case),
    };
    let theirs = Side {
        state: (dls, poses.clone()),
        reset: &|(_, own)| workloads::reset(own, &poses),
        solve: &|(dls, own), span| {
            span.for_each(|case| _ = dls.solve(&mut own[case], &dls_goals[case]))
        },
        is_solved: &|(_, own), case| is_solved(&own[case], case),
    };
    race(CASES, ours, "ik's DLS", Some(theirs))
}
