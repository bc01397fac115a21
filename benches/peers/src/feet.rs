//! One frame of a planted biped, beside one two-bone solve of `rebirth-ik`.

use std::cell::Cell;

use ik::{
    Joint, Placement, Pose, Skeleton,
    feet::{Motion, Planter},
    ground::{Ground, HeightFunction, Hit, Probe},
};
use ik_scene::AnyScene;
use support::{
    Vector, Y,
    workloads::{self, CASES},
    world,
};

use crate::{
    race::{Row, Side},
    two_bone::beside_one_solve,
};

const DT: f64 = 1.0 / 60.0;

/// Over and over: six stairs up, a landing, a ramp of 20° down, and level ground.
fn height(distance: f64) -> f64 {
    match distance - 7.0 * f64::from((distance / 7.0) as i32) {
        ..1.0 => 0.0,
        along @ ..2.8 => 0.16 * f64::from(((along - 1.0) / 0.3) as i32 + 1),
        along => (0.96 - 0.364 * (along - 3.8)).clamp(0.0, 0.96),
    }
}

struct Counted<'a, G>(G, &'a Cell<usize>);

impl<G: Ground> Ground for Counted<'_, G> {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        self.1.set(self.1.get() + 1);
        self.0.probe(probe)
    }
}

/// The built-in walk. Its rig has joint limits, which a character from a file does not.
pub fn biped(with_limits: bool) -> Row {
    let Ok(AnyScene::F32(scene)) = AnyScene::open("walk") else { panic!("no built-in walk") };
    let unlimited = |joint: &Joint| Joint::new(joint.name(), joint.parent(), *joint.rest());
    let skeleton = match with_limits {
        true => scene.skeleton().clone(),
        false => Skeleton::new(scene.skeleton().joints().iter().map(unlimited)).unwrap(),
    };
    let (body, clip) = (scene.body(), &scene.rig().clips[scene.clip().unwrap()]);
    let planter = Planter::new(&skeleton, &body).unwrap();
    let (gait, leg) = (clip.gait(&planter).unwrap(), planter.leg_length());
    let frame = |frame: usize| {
        let (mut pose, seconds) = (skeleton.rest_pose(), frame as f64 * DT);
        clip.sample(clip.wrap(seconds).1, &mut pose);
        let distance = gait.velocity().z * seconds;
        (pose, Vector::new(0.0, height(distance), distance))
    };
    let (animated, origins): (Vec<Pose>, Vec<Vector>) = (0..CASES).map(frame).unzip();

    // No sole is 1% of a leg deep in the ground, and no sole that is down is 2% above it.
    let is_planted = |pose: &Pose, frame: usize| {
        body.legs().iter().enumerate().all(|(index, limb)| {
            let gaps = [limb.end(), limb.toe().unwrap()].map(|joint| {
                let depth = world(&skeleton, &skeleton.rest_pose(), joint).position().y;
                let sole = origins[frame] + world(&skeleton, pose, joint).point(-Y * depth);
                sole.y - height(sole.z)
            });
            let gap = gaps[0].min(gaps[1]) / leg;
            gap > -0.01 && (gap < 0.02 || !gait.is_down(index, frame as f64 * DT))
        })
    };
    let probes = Cell::new(0);
    let row = beside_one_solve(Side {
        state: (planter, animated.clone()),
        reset: &|(planter, poses)| {
            planter.reset();
            workloads::reset(poses, &animated);
            probes.set(0);
        },
        solve: &|(planter, poses), span| {
            let mut ground = Counted(HeightFunction::new(Y, |at| height(at.z)), &probes);
            for frame in span {
                let (pose, origin) = (&mut poses[frame], origins[frame]);
                let motion = Motion::new(Placement::at(origin), DT).gait(&gait, frame as f64 * DT);
                planter.update(pose, motion, &mut ground);
            }
        },
        is_solved: &|(_, poses), frame| is_planted(&poses[frame], frame),
    });
    Row { probes: Some(probes.get() as f64 / CASES as f64), ..row }
}
