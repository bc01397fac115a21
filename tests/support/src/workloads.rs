//! The seeded cases that criterion and the side-by-side program both time.

use ik::{DlsGoal, Goal, LimbPoints, Limit, Pose, Real, Skeleton, Transform};

use crate::{Random, Rig, Rotation, Vector, X, Y, narrow, narrow_rotation, rigs, turn};

pub const CASES: usize = 1024;

/// The root, middle, tip, goal and pole of limbs with unit bones, each goal within reach.
pub fn limb_points() -> Vec<[Vector; 5]> {
    let mut random = Random::new(1);
    let case = |_| {
        let root = random.direction();
        let mid = root + random.direction();
        let goal = root + random.direction() * random.between(0.2, 1.95);
        [root, mid, mid + random.direction(), goal, root + random.direction() * 2.0]
    };
    (0..CASES).map(case).collect()
}

pub fn limb(points: &[Vector; 5]) -> LimbPoints {
    let [root, mid, tip, goal, pole] = points.map(narrow::<f32>);
    LimbPoints::new(root, mid, tip, goal).pole(pole)
}

/// Poses of one skeleton, each with a goal.
pub struct Cases<T: Real, G> {
    pub skeleton: Skeleton<T>,
    pub poses: Vec<Pose<T>>,
    pub goals: Vec<G>,
}

impl<T: Real, G> Cases<T, G> {
    fn new(count: usize, mut case: impl FnMut() -> (Rig, G)) -> Self {
        let (rigs, goals): (Vec<_>, _) = (0..count).map(|_| case()).unzip();
        Self { skeleton: rigs[0].skeleton(), poses: rigs.iter().map(Rig::input).collect(), goals }
    }
}

/// The hip, the knee and the ankle in [`legs`].
pub const LEG: [usize; 3] = [2, 3, 4];
pub const KNEE_DEGREES: f64 = 150.0;

/// A leg with a limited knee, under a root and a pelvis in a skeleton of 60 joints. A goal is a
/// position and a pole.
pub fn legs() -> Cases<f32, [Vector; 2]> {
    let mut rig = Rig::default();
    rig.add("root", None, Vector::zeros(), Limit::Free);
    rig.add("pelvis", Some(0), Y * 0.95, Limit::Free);
    rig.add("hip", Some(1), X * 0.1, Limit::Unlimited);
    rig.add("knee", Some(2), -Y * 0.45, rigs::hinge(X, 0.0, KNEE_DEGREES));
    rig.add("ankle", Some(3), -Y * 0.4, Limit::Unlimited);
    for other in 5..60 {
        rig.add(
            "other",
            Some(if other % 5 == 0 { 1 } else { other - 1 }),
            Y * 0.1,
            Limit::Unlimited,
        );
    }
    let mut random = Random::new(2);
    Cases::new(CASES, || {
        let posed = rig.randomly_posed(&mut random, 0.95).turned(2, turn(random.direction(), 40.0));
        let hip = posed.world(2).position();
        let goal = hip + (random.direction() * 0.7 - Y).normalize() * random.between(0.3, 0.84);
        (posed, [goal, hip + random.direction()])
    })
}

pub fn leg_goal(&[position, pole]: &[Vector; 2]) -> Goal {
    Goal::at(narrow(position)).pole(narrow(pole))
}

pub const ROPE_BONES: usize = 10;
pub const ROPE_BEND_DEGREES: f64 = 60.0;
pub const ROPE_TOLERANCE: f64 = 0.01;

#[derive(Clone, Copy, PartialEq)]
pub enum Rope {
    /// The start and the goal come from two random poses.
    Cold,
    /// The goal is 2% of the length from the tip.
    Warm,
    /// Cold, with the bends limited.
    Cones,
}

/// Ten unit bones with bends of up to 60°, and a position for the tip.
pub fn ropes(kind: Rope) -> Cases<f32, Vector> {
    let mut rig = rigs::rope(ROPE_BONES);
    if kind == Rope::Cones {
        // The peer cannot limit the root, which has no bone before it.
        rig = (1..ROPE_BONES)
            .fold(rig, |rig, joint| rig.limited(joint, rigs::ball(Y, ROPE_BEND_DEGREES, 180.0)));
    }
    let mut random = Random::new(3);
    let bent = |random: &mut Random| {
        (0..ROPE_BONES).fold(rig.clone(), |rig, joint| {
            rig.turned(
                joint,
                turn(Y.cross(&random.direction()), random.between(0.0, ROPE_BEND_DEGREES)),
            )
        })
    };
    Cases::new(CASES, || {
        let (start, other) = (bent(&mut random), bent(&mut random));
        let goal = match kind {
            Rope::Warm => start.world(ROPE_BONES).position() + random.direction() * 0.2,
            Rope::Cold | Rope::Cones => other.world(ROPE_BONES).position(),
        };
        (start, goal)
    })
}

pub const ARM_TOLERANCE: f64 = 1e-5;

pub struct ArmGoal {
    /// The joint angles that the pose starts at.
    pub start: [f64; 7],
    pub position: Vector,
    pub rotation: Rotation,
}

/// The Panda's flange in 1,000 random legal poses, from mid-range or, when `warm`, from the answer
/// with 0.03 radians of noise on each joint.
pub fn arms(warm: bool) -> Cases<f64, ArmGoal> {
    let mut random = Random::new(4);
    let ranges = rigs::PANDA.map(|(.., range)| range.map(f64::to_radians));
    Cases::new(1000, || {
        let answer = ranges.map(|[low, high]| random.between(low, high));
        let noisy = std::array::from_fn(|i| {
            (answer[i] + 0.03 * random.normal()).clamp(ranges[i][0], ranges[i][1])
        });
        let start = if warm { noisy } else { rigs::panda_mid_range() };
        let flange = rigs::panda(answer).world(7);
        (
            rigs::panda(start),
            ArmGoal { start, position: flange.position(), rotation: flange.rotation() },
        )
    })
}

/// Metres, and radians.
pub const BODY_TOLERANCE: [f64; 2] = [1e-3, 0.01];

pub fn body_tips() -> [usize; 4] {
    rigs::EXTREMITIES.map(|name| rigs::humanoid().find(name))
}

/// The humanoid, with each hand and foot asked to move 2 cm and keep its rotation.
pub fn bodies() -> Cases<f32, [(Vector, Rotation); 4]> {
    let mut random = Random::new(5);
    Cases::new(CASES, || {
        let rig = rigs::humanoid().randomly_posed(&mut random, 0.7);
        let goals = body_tips()
            .map(|tip| rig.world(tip))
            .map(|at| (at.position() + random.direction() * 0.02, at.rotation()));
        (rig, goals)
    })
}

pub fn pose_goal<T: Real>((position, rotation): (Vector, Rotation)) -> DlsGoal<T> {
    DlsGoal::at(narrow(position)).rotation(narrow_rotation(rotation))
}

/// Puts poses back as they were, without allocating.
pub fn reset<T: Real>(poses: &mut [Pose<T>], to: &[Pose<T>]) {
    poses.iter_mut().zip(to).for_each(|(pose, to)| <[Transform<T>]>::copy_from_slice(pose, to));
}

/// The plant or the humanoid, and its tips. Starts and goals are from random poses: bends of up to 25°,
/// or the middle half of each joint's range.
pub fn trees(is_plant: bool) -> (Cases<f32, Vec<Vector>>, Vec<usize>) {
    let (rig, tips) = if is_plant { rigs::plant() } else { (rigs::humanoid(), body_tips().into()) };
    let mut random = Random::new(9);
    let mut posed = || match is_plant {
        true => (0..rig.joints.len()).fold(rig.clone(), |rig, joint| {
            rig.turned(joint, turn(random.direction(), random.between(0.0, 25.0)))
        }),
        false => rig.randomly_posed(&mut random, 0.5),
    };
    let case = |_| {
        let (from, to) = (posed(), posed());
        (from.input(), tips.iter().map(|&tip| to.world(tip).position()).collect())
    };
    let (poses, goals) = (0..CASES).map(case).unzip();
    (Cases { skeleton: rig.skeleton(), poses, goals }, tips)
}
