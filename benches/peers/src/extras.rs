//! Legs whose goals are not plain, beside the same legs with plain goals.

use std::ops::Range;

use ik::{Goal, Pose, Report, TwoBone};
use support::{
    Random, Vector, narrow,
    workloads::{self, CASES, KNEE_DEGREES, LEG},
    world,
};

use crate::{
    race::{Row, Side, race},
    two_bone::is_knee_legal,
};

/// A goal, the point of the foot that it is for, and where that should end.
type Case = (Goal, Vector, Vector);

/// An offset, a weight, a twist and a knee on its stop, a quarter each and in no order.
pub fn beside_plain(batch: bool) -> Row {
    let legs = workloads::legs();
    let place = |pose: &Pose, joint: usize| world(&legs.skeleton, pose, joint);
    let mut random = Random::new(15);
    let (mut plain, mut extra) = (Vec::new(), Vec::new());
    for (marks @ [position, pole], pose) in legs.goals.iter().zip(&legs.poses) {
        let (goal, none) = (workloads::leg_goal(marks), Vector::zeros());
        let [hip, knee, ankle] = LEG.map(|joint| place(pose, joint).position());
        let (line, upper, lower) =
            ((position - hip).normalize(), (knee - hip).norm(), (ankle - knee).norm());
        let folded =
            (upper * upper + lower * lower + 2.0 * upper * lower * KNEE_DEGREES.to_radians().cos())
                .sqrt();
        let toward = |distance: f64| workloads::leg_goal(&[hip + line * distance, *pole]);
        plain.push((goal, none, *position));
        extra.push(match random.below(4) {
            0 => {
                let (offset, distance) = (random.direction() * 0.05, random.between(0.35, 0.75));
                (toward(distance).offset(narrow(offset)), offset, hip + line * distance)
            }
            1 => {
                let weight = random.between(0.2, 0.9);
                let faded = ankle.lerp(position, weight) - hip;
                (
                    goal.weight(weight as f32),
                    none,
                    hip + faded.normalize() * faded.norm().max(folded),
                )
            }
            2 => (goal.twist(random.between(-1.0, 1.0) as f32), none, *position),
            _ => (toward(random.between(0.1, 0.2)), none, hip + line * folded),
        });
    }

    type State<'a> = (TwoBone, Vec<Pose>, Vec<Goal>, Vec<Report>, &'a [Case]);
    let reset = |(_, poses, ..): &mut State| workloads::reset(poses, &legs.poses);
    let solve = |(leg, poses, goals, reports, _): &mut State, span: Range<usize>| match batch {
        true => leg.solve_batch(&mut poses[span.clone()], &goals[span.clone()], &mut reports[span]),
        false => span.for_each(|case| reports[case] = leg.solve(&mut poses[case], goals[case])),
    };
    let is_solved = |(_, poses, .., cases): &State, case: usize| {
        let (pose, (_, offset, end)) = (&poses[case], cases[case]);
        (place(pose, LEG[2]).point(offset) - end).norm() < 1e-3 && is_knee_legal(pose)
    };
    let leg = TwoBone::new(&legs.skeleton, LEG[0], LEG[1], LEG[2]).unwrap();
    let [ours, plain] = [&extra, &plain].map(|cases| {
        let goals = cases.iter().map(|case| case.0).collect();
        let state =
            (leg.clone(), legs.poses.clone(), goals, vec![Report::default(); CASES], &cases[..]);
        Side { state, reset: &reset, solve: &solve, is_solved: &is_solved }
    });
    race(CASES, ours, "ik, plain", Some(plain)).batched(batch)
}
