//! One frame of a planted biped, beside one two-bone solve of `rebirth-ik`.

use std::{cell::Cell, ops::Range};

use ik::{Pose, feet::Planter};
use support::workloads::{self, CASES};

use crate::{
    race::{Row, Side, race},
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

/// The same legs on the same ground with a generated walk, beside the clip's.
pub fn generated() -> Row {
    let (walk, seconds) = (Walk::new(false), |frame| frame as f64 * DT);
    let motions: Vec<_> = (0..CASES).map(|frame| walk.motion(seconds(frame), 0.0)).collect();
    let animated: Vec<Pose> = (0..CASES).map(|frame| walk.pose(seconds(frame))).collect();
    let standing = vec![walk.standing(); CASES];
    type State<'a> = (Planter, Vec<Pose>, &'a [Pose], bool);
    let reset = |(planter, poses, inputs, _): &mut State| {
        planter.reset();
        workloads::reset(poses, inputs);
    };
    let solve = |(planter, poses, _, is_generated): &mut State, span: Range<usize>| {
        for frame in span {
            let motion = if *is_generated { motions[frame].generated() } else { motions[frame] };
            _ = planter.update(&mut poses[frame], motion, ground());
        }
    };
    let is_solved = |(_, poses, ..): &State, frame: usize| {
        walk.gaps(&poses[frame], seconds(frame), 0.0).all(|gap| gap > -0.01)
    };
    let [ours, on_clip] =
        [(&standing, true), (&animated, false)].map(|(inputs, is_generated)| Side {
            state: (walk.planter.clone(), inputs.clone(), &inputs[..], is_generated),
            reset: &reset,
            solve: &solve,
            is_solved: &is_solved,
        });
    race(CASES, ours, "on a clip", Some(on_clip))
}
