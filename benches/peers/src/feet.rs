//! One frame of a planted biped, beside one two-bone solve of `rebirth-ik`.

use std::cell::Cell;

use ik::Pose;
use support::workloads::{self, CASES};

use crate::{
    race::{Row, Side},
    two_bone::beside_one_solve,
    walk::{Counted, DT, Walk, ground},
};

pub fn biped(with_limits: bool) -> Row {
    let (walk, seconds) = (Walk::new(with_limits), |frame| frame as f64 * DT);
    let animated: Vec<Pose> = (0..CASES).map(|frame| walk.pose(seconds(frame))).collect();
    let motions: Vec<_> = (0..CASES).map(|frame| walk.motion(seconds(frame), 0.0)).collect();
    let probes = Cell::new(0);
    let row = beside_one_solve(Side {
        state: (walk.planter.clone(), animated.clone()),
        reset: &|(planter, poses)| {
            planter.reset();
            workloads::reset(poses, &animated);
            probes.set(0);
        },
        solve: &|(planter, poses), span| {
            let mut ground = Counted(ground(), &probes);
            span.for_each(|frame| {
                _ = planter.update(&mut poses[frame], motions[frame], &mut ground)
            });
        },
        is_solved: &|(_, poses), frame| walk.is_planted(&poses[frame], seconds(frame), 0.0),
    });
    Row { probes: Some(probes.get() as f64 / CASES as f64), ..row }
}
