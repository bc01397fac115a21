//! A hand follows a goal that jumps, at 15, 60 and 144 frames a second. With a lerp in each frame,
//! every rate gives a different motion. With a decay or a spring, they all agree.

use ik::{
    Goal, Joint, Skeleton, Transform, TwoBone,
    nalgebra::Point3,
    smooth::{Decay, Rate, Response, Spring, lerp},
};

const LOW: Point3<f32> = Point3::new(0.35, -0.3, 0.0);
const HIGH: Point3<f32> = Point3::new(0.35, 0.3, 0.0);

#[derive(Clone, Copy, Debug)]
enum Method {
    Lerp,
    Decay,
    Spring,
}

/// The hand's height after each third of a second. The goal jumps up at once, and down after one second.
fn heights(skeleton: &Skeleton, arm: &mut TwoBone, method: Method, fps: u16) -> Vec<f32> {
    let (dt, mut lerped, mut heights) = (1.0 / f32::from(fps), LOW, Vec::new());
    let mut decay = Decay::new(LOW, Rate::per_frame(0.1, 60.0));
    let mut spring = Spring::new(LOW, Response::smooth_time(0.25));
    for goal in [HIGH, LOW] {
        decay.jump_goal(goal);
        spring.jump_goal(goal);
        for frame in 1..=fps {
            lerped = lerp(lerped, goal, 0.1);
            let smoothed = match method {
                Method::Lerp => lerped,
                Method::Decay => decay.update(goal, dt),
                Method::Spring => spring.update(goal, dt),
            };
            let mut pose = skeleton.rest_pose();
            arm.solve(&mut pose, Goal::at(smoothed).pole_direction([0.0, 0.0, -1.0]));
            if frame % (fps / 3) == 0 {
                heights.push(skeleton.model_transform(&pose, 2).position().y);
            }
        }
    }
    heights
}

fn main() -> Result<(), ik::Error> {
    let out = |length: f32| Transform::from_translation([length, 0.0, 0.0]);
    let skeleton = Skeleton::new([
        Joint::new("shoulder", None, out(0.0)),
        Joint::new("elbow", Some(0), out(0.30)),
        Joint::new("hand", Some(1), out(0.25)),
    ])?;
    let mut arm = TwoBone::new(&skeleton, 0, 1, 2)?;

    println!("hand height at   1/3 s   2/3 s     1 s   4/3 s   5/3 s     2 s");
    for method in [Method::Lerp, Method::Decay, Method::Spring] {
        println!();
        for fps in [15, 60, 144] {
            let row: String = heights(&skeleton, &mut arm, method, fps)
                .iter()
                .map(|y| format!("{y:8.4}"))
                .collect();
            println!("{:6} {fps:4} Hz{row}", format!("{method:?}"));
        }
    }
    Ok(())
}
