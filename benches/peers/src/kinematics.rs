//! Forward kinematics of many poses on lanes, beside one at a time.

use ik::ModelTransform;
use support::{
    X,
    workloads::{self, CASES},
    world,
};

use crate::race::{Row, Side, race};

pub fn batch() -> Row {
    let workloads::Cases { skeleton, poses, .. } = workloads::legs();
    let joints = skeleton.joints().len();
    let is_right = |model: &[ModelTransform], case: usize| {
        model.iter().enumerate().all(|(joint, ours)| {
            let expected = world(&skeleton, &poses[case], joint).point(X);
            (ours.point(X.cast()).coords.cast() - expected).norm() < 1e-4
        })
    };
    let together = Side {
        state: Vec::new(),
        reset: &|_| {},
        solve: &|model, span| skeleton.model_pose_batch(&poses[span], model),
        is_solved: &|model, case| is_right(&model[case * joints..][..joints], case),
    };
    let singly = Side {
        state: vec![Vec::new(); CASES],
        reset: &|_| {},
        solve: &|models, span| {
            span.for_each(|case| skeleton.model_pose(&poses[case], &mut models[case]))
        },
        is_solved: &|models, case| is_right(&models[case], case),
    };
    race(CASES, together, "ik, one by one", Some(singly)).batched(true)
}
