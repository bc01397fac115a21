//! A climber's frame and its query, each beside our own `dls-humanoid`.

use ik::{
    Pose, Skeleton,
    climb::{Climber, Heading, Hold},
};
use support::{
    Random, Y, Z, rigs,
    walls::{self, WALL, wall},
    workloads::{self, CASES},
    world,
};

use crate::{
    body::beside_humanoid,
    race::{Row, Side},
};

const DT: f32 = 1.0 / 60.0;

/// The humanoid of `dls-humanoid` with a head, after its first frame on a wall that outlasts the row.
fn climber() -> (Skeleton, Climber, Vec<Hold>) {
    let (skeleton, holds) = (rigs::person().skeleton(), walls::columns(&mut Random::new(1), 20));
    let mut climber = Climber::new(&skeleton, &walls::body(&skeleton, Z)).unwrap();
    climber.start(&wall(&holds), &[10, 11, 0, 1]).unwrap();
    climber.set_heading(Heading::along(Y));
    climber.update(&mut skeleton.rest_pose(), &wall(&holds), DT);
    (skeleton, climber, holds)
}

pub fn frame() -> Row {
    let (skeleton, climber, holds) = climber();
    let rest: Vec<Pose> = vec![skeleton.rest_pose(); CASES];
    beside_humanoid(Side {
        state: (climber.clone(), rest.clone(), vec![[None; 4]; CASES]),
        reset: &|(ours, poses, _)| {
            ours.clone_from(&climber);
            workloads::reset(poses, &rest);
        },
        solve: &|(climber, poses, held), span| {
            for (pose, held) in poses[span.clone()].iter_mut().zip(&mut held[span]) {
                climber.update(pose, &wall(&holds), DT);
                held.iter_mut().zip(climber.holds()).for_each(|(slot, hold)| *slot = hold);
            }
        },
        is_solved: &|(climber, poses, held), frame| {
            let at = |joint| world(&skeleton, &poses[frame], joint).position();
            let holds_on = |(hold, &joint): (&Option<usize>, _)| {
                hold.is_none_or(|it| (at(joint) - holds[it].position().coords).norm() < 1e-3)
            };
            climber.rest().is_none()
                && held[frame].iter().zip(climber.limbs()).all(holds_on)
                && (0..poses[frame].len()).all(|joint| at(joint).z < WALL)
        },
    })
}

/// Each limb is asked about places on the wall within a metre of its hold. Solved is the share of yeses.
pub fn query() -> Row {
    let ((_, climber, holds), mut random) = (climber(), Random::new(2));
    let mut place = |case: usize| {
        let way = random.direction().cross(&Z).normalize();
        (holds[[10, 11, 0, 1][case % 4]].position() + way * random.between(0.0, 1.0).sqrt())
            .cast::<f32>()
    };
    let places: Vec<_> = (0..CASES).map(&mut place).collect();
    beside_humanoid(Side {
        state: (ik::whole_body::ReachScratch::default(), vec![false; CASES]),
        reset: &|_| {},
        solve: &|(scratch, answers), span| {
            for case in span {
                answers[case] = climber.can_reach(case % 4, places[case], scratch).is_ok();
            }
        },
        is_solved: &|(_, answers), case| answers[case],
    })
}
