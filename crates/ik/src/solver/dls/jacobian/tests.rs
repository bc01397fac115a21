//! Every kind of motion against every kind of task, by central differences.

use super::*;
use crate::{
    AxisOrder, DlsGoal, Joint, Limit, Skeleton, Transform,
    nalgebra::{UnitQuaternion, Vector3},
    solver::{
        dls::{step::Stepper, tree_step::tree_step},
        linkage::Linkage,
    },
};

/// A tree with each kind of limit, under scales and mirrors, posed inside its limits.
/// One that `is_geared` also has followers, on both branches.
fn loaded_chain<T: Real>(seed: u64, is_geared: bool) -> Chain<T> {
    let mut random = oorandom::Rand32::new(seed);
    let mut vector = || Vector3::from_fn(|_, _| T::of(f64::from(random.rand_float()) * 2.0 - 1.0));
    let range = || T::of(-1.0)..=T::of(1.3);
    let mut limits = vec![
        (None, Limit::Unlimited),
        (Some(0), Limit::Free),
        (Some(1), Limit::hinge(vector(), range())),
        (Some(2), Limit::ball(vector(), T::of(1.5), range())),
        (Some(3), Limit::slider(vector(), range())),
        (Some(4), Limit::Unlimited),
        (Some(2), Limit::oval_ball(vector(), vector(), [1.6, 1.1].map(T::of), range())),
        (Some(6), Limit::angles(AxisOrder::Zyx, [range(), range(), range()])),
        (Some(7), Limit::planar(vector())),
    ];
    let wide = || T::of(-3.0)..=T::of(3.0);
    if is_geared {
        limits[5].1 = Limit::hinge(vector(), wide()).mimicking(2, T::of(-1.5), T::of(0.1));
        limits[6].1 = Limit::slider(vector(), wide()).mimicking(2, T::of(0.5), T::zero());
    }
    let joints = limits.into_iter().map(|(parent, limit)| {
        let scale = vector().map(|sign| T::of(1.1).copysign(sign));
        let rest =
            Transform { translation: vector(), rotation: UnitQuaternion::new(vector()), scale };
        Joint::new("", parent, rest).with_limit(limit)
    });
    let skeleton = Skeleton::new(joints).unwrap();
    let mut pose = skeleton.rest_pose();
    pose.iter_mut().for_each(|local| local.rotation *= UnitQuaternion::new(vector() * T::of(0.3)));
    let tips = [8, 5, 3];
    let goals = tips.map(|tip| {
        // A rotation's rows, or an axis's, are its error's derivative only where that error is zero.
        let rotation = skeleton.model_transform(&pose, tip).rotation();
        let goal = DlsGoal::at(vector()).rotation(rotation).offset(vector());
        let far = vector() + Vector3::x() * T::of(12.0);
        if tip == 5 { goal.align(vector(), far) } else { goal.aim(vector(), far) }
    });
    let mut chain = Chain::new(&skeleton, 1, &tips).unwrap();
    chain.load(&pose, |index| goals[index].0).unwrap();
    for target in &mut chain.targets {
        target.faded.rotation = Some(chain.current[target.link].chain_rotation);
        if target.aims_at_direction {
            target.faded.aim = Some(target.ahead(&chain.current));
        }
    }
    chain
}

fn columns_match_differences<T: Real>(step: f64, allowed: f64) {
    for seed in 0..20 {
        let mut chain = loaded_chain::<T>(seed, seed % 2 == 1);
        let mut jacobian = Jacobian::new(&chain);
        jacobian.select(&chain, |_| T::of(0.7));
        jacobian.linearise(&chain);
        let count = jacobian.columns.len();
        assert_eq!((jacobian.task_count(), count), (9, [23, 17][seed as usize % 2]));
        for (index, column) in jacobian.columns.iter().enumerate() {
            let [ahead, behind] = [step, -step].map(|step| {
                let (mut steps, mut errors) = (vec![T::zero(); count], [Vec3::zero(); 9]);
                steps[index] = T::of(step);
                chain.restart();
                chain.apply(&steps);
                jacobian.errors(&chain, &mut errors);
                errors
            });
            for task in 0..9 {
                let measured = (behind[task] - ahead[task]) * T::of(0.5 / step);
                let row = column.tasks.clone().position(|row| row == task);
                let claimed = row.map_or(Vec3::zero(), |row| jacobian.entries(column)[row]);
                let off = (measured - claimed).length().widen();
                assert!(off < allowed, "seed {seed}, column {index}, task {task}: off by {off}");
            }
        }
    }
}

#[test]
fn columns_match_differences_in_f32() {
    columns_match_differences::<f32>(4e-3, 2e-4);
}

#[test]
fn columns_match_differences_in_f64() {
    columns_match_differences::<f64>(1e-5, 1e-8);
}

#[test]
fn the_step_for_many_goals_is_the_step_for_few() {
    let mut pinned = 0;
    for seed in 0..40 {
        let mut chain = loaded_chain::<f64>(seed, false);
        (chain.links[1].compliance, chain.links[4].compliance) = (0.3, 0.0);
        let (mut jacobian, mut errors) = (Jacobian::new(&chain), [Vec3::zero(); 9]);
        jacobian.select(&chain, |_| 0.7);
        jacobian.linearise(&chain);
        jacobian.errors(&chain, &mut errors);
        let (mut few, mut steps, damping) = (Stepper::new(23, 9), [0.0; 23], 0.02);
        few.solve(&jacobian, &errors, damping);
        tree_step(&mut Linkage::new(&chain), &chain, &jacobian, &errors, damping, &mut steps);
        for ((ours, theirs), column) in steps.iter().zip(&few.steps).zip(&jacobian.columns) {
            assert!((ours - theirs).abs() < 1e-9, "seed {seed}: {steps:?} and {:?}", few.steps);
            pinned += usize::from(column.room.contains(ours));
        }
    }
    assert!(pinned > 10, "only {pinned} motions met a stop");
}
