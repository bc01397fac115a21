//! Two bones, beside `rebirth-ik`.

use ik::{LimbPoints, LimbTurns, Pose, Report, Transform, TwoBone, nalgebra::Quaternion};
use rebirth_ik::{Quat, Vec3, segment_rotation, two_bone};
use support::{
    Rotation, Vector,
    workloads::{self, CASES, KNEE_DEGREES, LEG},
    world,
};

use crate::race::{Row, Side, race};

pub const PEER: &str = "rebirth-ik 0.1.0";

pub fn their_vector(vector: Vector) -> Vec3 {
    Vec3::new(vector.x as f32, vector.y as f32, vector.z as f32)
}

pub fn their_local(local: &Transform) -> (Vec3, Quat) {
    let [x, y, z, w] = local.rotation.coords.into();
    (their_vector(local.translation.cast()), Quat::new(x, y, z, w))
}

pub fn our_rotation(Quat { x, y, z, w }: Quat) -> Rotation {
    Rotation::new_normalize(Quaternion::new(w, x, y, z).cast())
}

/// The tip is within a thousandth of the length, and the knee within a degree of the pole's side,
/// unless the pole is within 5° of the line and so names no side.
fn is_solved([root, knee, tip]: [Vector; 3], goal: Vector, pole: Vector) -> bool {
    let length = (knee - root).norm() + (tip - knee).norm();
    let line = (goal - root).normalize();
    let (bend, wanted) = ((knee - root).cross(&line), (pole - root).normalize().cross(&line));
    (tip - goal).norm() <= 1e-3 * length
        && (wanted.norm() < 0.088 || bend.angle(&wanted) < 1_f64.to_radians())
}

/// `upper` and `lower` turn the two bones.
fn judge([root, mid, tip, goal, pole]: [Vector; 5], upper: Rotation, lower: Rotation) -> bool {
    let knee = root + upper * (mid - root);
    is_solved([root, knee, knee + lower * (tip - mid)], goal, pole)
}

pub fn points(batch: bool) -> Row {
    let cases = workloads::limb_points();
    let limbs: Vec<LimbPoints> = cases.iter().map(workloads::limb).collect();
    let ours = Side {
        state: vec![LimbTurns::default(); CASES],
        reset: &|_| {},
        solve: &|turns, span| {
            let (turns, limbs) = (&mut turns[span.clone()], &limbs[span]);
            match batch {
                true => LimbPoints::solve_batch(limbs, turns),
                false => {
                    turns.iter_mut().zip(limbs).for_each(|(turns, limb)| *turns = limb.solve())
                }
            }
        },
        is_solved: &|turns, case| {
            judge(
                cases[case],
                turns[case].root().cast(),
                (turns[case].root() * turns[case].mid()).cast(),
            )
        },
    };
    beside_one_solve(ours).batched(batch)
}

/// Races any side of [`CASES`] cases against the peer's solves of points.
pub fn beside_one_solve<S>(ours: Side<'_, S>) -> Row {
    with_their_points(|theirs| race(CASES, ours, PEER, Some(theirs)))
}

pub fn with_their_points(run: impl FnOnce(Side<'_, Vec<[Quat; 2]>>) -> Row) -> Row {
    let cases = workloads::limb_points();
    let points: Vec<[Vec3; 5]> = cases.iter().map(|case| case.map(their_vector)).collect();
    let theirs = Side {
        state: vec![[Quat::default(); 2]; CASES],
        reset: &|_| {},
        solve: &|swings, span| {
            for (swings, &[root, mid, tip, goal, pole]) in
                swings[span.clone()].iter_mut().zip(&points[span])
            {
                let (knee, ankle) = two_bone(root, mid, tip, goal, Some(pole));
                *swings = [
                    segment_rotation(mid - root, knee - root),
                    segment_rotation(tip - mid, ankle - knee),
                ];
            }
        },
        is_solved: &|swings, case| {
            judge(cases[case], our_rotation(swings[case][0]), our_rotation(swings[case][1]))
        },
    };
    run(theirs)
}

/// Whether the knee is on its hinge, and between its stops.
pub fn is_knee_legal(pose: &Pose) -> bool {
    let bend = pose[LEG[1]].rotation.scaled_axis().map(f32::to_degrees);
    bend.yz().norm() < 0.05 && (-0.05..KNEE_DEGREES as f32 + 0.05).contains(&bend.x)
}

pub fn poses(batch: bool) -> Row {
    let cases = workloads::legs();
    let [hip, knee, ankle] = LEG;
    let judge = |pose: &Pose, case: usize| {
        let [goal, pole] = cases.goals[case];
        is_knee_legal(pose)
            && is_solved(
                LEG.map(|joint| world(&cases.skeleton, pose, joint).position()),
                goal,
                pole,
            )
    };
    let goals: Vec<_> = cases.goals.iter().map(workloads::leg_goal).collect();
    let leg = TwoBone::new(&cases.skeleton, hip, knee, ankle).unwrap();
    let ours = Side {
        state: (leg, cases.poses.clone(), vec![Report::default(); CASES]),
        reset: &|(_, poses, _)| workloads::reset(poses, &cases.poses),
        solve: &|(leg, poses, reports), span| {
            let (poses, goals, reports) =
                (&mut poses[span.clone()], &goals[span.clone()], &mut reports[span]);
            if batch {
                return leg.solve_batch(poses, goals, reports);
            }
            for ((pose, &goal), report) in poses.iter_mut().zip(goals).zip(reports) {
                *report = leg.solve(pose, goal);
            }
        },
        is_solved: &|(_, poses, _), case| judge(&poses[case], case),
    };

    let local = |local: &Transform| {
        let (translation, rotation) = their_local(local);
        Local { translation, rotation, scale: their_vector(local.scale.cast()) }
    };
    let inputs: Vec<Vec<Local>> =
        cases.poses.iter().map(|pose| pose.iter().map(local).collect()).collect();
    let marks: Vec<[Vec3; 2]> = cases.goals.iter().map(|goal| goal.map(their_vector)).collect();
    let their_leg = Leg {
        above: vec![0, 1],
        joints: LEG,
        hinge: Vec3::X,
        stop_cosine: KNEE_DEGREES.to_radians().cos() as f32,
    };
    let theirs = Side {
        state: (inputs.clone(), vec![0.0; CASES]),
        reset: &|(poses, _)| {
            poses.iter_mut().zip(&inputs).for_each(|(pose, input)| pose.copy_from_slice(input))
        },
        solve: &|(poses, distances), span| {
            let cases = poses[span.clone()].iter_mut().zip(&marks[span.clone()]);
            for ((pose, &[goal, pole]), distance) in cases.zip(&mut distances[span]) {
                *distance = std::hint::black_box(&their_leg).solve(pose, goal, pole);
            }
        },
        is_solved: &|(poses, _), case| {
            let mut pose = cases.poses[case].clone();
            for joint in [hip, knee] {
                pose[joint].rotation = our_rotation(poses[case][joint].rotation).cast();
            }
            judge(&pose, case)
        },
    };
    race(CASES, ours, PEER, Some(theirs)).batched(batch)
}

#[derive(Clone, Copy)]
struct Local {
    translation: Vec3,
    rotation: Quat,
    scale: Vec3,
}

/// What the peer's user has to write around it: forward kinematics, the knee's stop, and local
/// rotations that keep the knee on its hinge.
struct Leg {
    above: Vec<usize>,
    joints: [usize; 3],
    hinge: Vec3,
    stop_cosine: f32,
}

impl Local {
    fn child(&self, local: &Self) -> Self {
        let scaled =
            |v: Vec3| Vec3::new(v.x * self.scale.x, v.y * self.scale.y, v.z * self.scale.z);
        Self {
            translation: self.translation + self.rotation.rotate(scaled(local.translation)),
            rotation: self.rotation * local.rotation,
            scale: scaled(local.scale),
        }
    }
}

impl Leg {
    /// Returns the distance left.
    fn solve(&self, pose: &mut [Local], goal: Vec3, pole: Vec3) -> f32 {
        let parent = self.above[1..]
            .iter()
            .fold(pose[self.above[0]], |above, &joint| above.child(&pose[joint]));
        let hip = parent.child(&pose[self.joints[0]]);
        let knee = hip.child(&pose[self.joints[1]]);
        let (root, mid, tip) =
            (hip.translation, knee.translation, knee.child(&pose[self.joints[2]]).translation);

        let (upper, lower) = ((mid - root).length_squared(), (tip - mid).length_squared());
        let nearest = upper + lower + 2.0 * (upper * lower).sqrt() * self.stop_cosine;
        let too_close = (goal - root).length_squared() < nearest;
        let allowed =
            if too_close { root + (goal - root).normalized() * nearest.sqrt() } else { goal };
        let (new_mid, new_tip) = two_bone(root, mid, tip, allowed, Some(pole));

        let swung = segment_rotation(mid - root, new_mid - root) * hip.rotation;
        let thigh =
            segment_rotation(swung.rotate(self.hinge), (new_mid - root).cross(new_tip - new_mid))
                * swung;
        let shin = thigh.conjugate().rotate(new_tip - new_mid);
        pose[self.joints[0]].rotation = parent.rotation.conjugate() * thigh;
        pose[self.joints[1]].rotation = segment_rotation(pose[self.joints[2]].translation, shin);
        new_tip.distance(goal)
    }
}
