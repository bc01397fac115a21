//! The usual rigs. Metres, Y up, +Z forward, and degrees.

use ik::{AxisOrder, Joint, Limit, Transform};

use crate::{Random, Rig, Vector, X, Y, Z, turn};

pub fn hinge(axis: Vector, low: f64, high: f64) -> Limit<f64> {
    Limit::hinge(axis, low.to_radians()..=high.to_radians())
}

pub fn ball(axis: Vector, swing: f64, twist: f64) -> Limit<f64> {
    Limit::ball(axis, swing.to_radians(), -twist.to_radians()..=twist.to_radians())
}

/// Hip, knee and ankle, hanging straight.
pub fn leg() -> Rig {
    Rig::chain([0.45, 0.40].map(|length| (-Y * length, Limit::Unlimited)))
}

/// Shoulder, elbow and wrist, straight along +X.
pub fn arm() -> Rig {
    Rig::chain([0.30, 0.25].map(|length| (X * length, Limit::Unlimited)))
}

/// An arm with a hand, and a person's limits.
pub fn limited_arm() -> Rig {
    Rig::chain([
        (X * 0.3, ball(X, 100.0, 80.0)),
        (X * 0.27, hinge(Y, 0.0, 150.0)),
        (X * 0.1, ball(X, 60.0, 80.0)),
    ])
}

pub fn tail() -> Rig {
    Rig::chain([(Y * 0.1, ball(Y, 35.0, 15.0)); 8])
}

pub fn rope(bones: usize) -> Rig {
    Rig::chain(vec![(Y, Limit::Unlimited); bones])
}

pub const EXTREMITIES: [&str; 4] = ["hand_l", "hand_r", "foot_l", "foot_r"];

/// Forty degrees of freedom, counting the free pelvis, in a T-pose.
pub fn humanoid() -> Rig {
    let mut rig = Rig::default();
    let pelvis = rig.add("pelvis", None, Y * 0.95, Limit::Free);
    let spine = rig.add("spine", Some(pelvis), Y * 0.12, ball(Y, 30.0, 25.0));
    let chest = rig.add("chest", Some(spine), Y * 0.2, ball(Y, 30.0, 25.0));
    for (side, out) in [("l", X), ("r", -X)] {
        let mut limb = |from: usize, joints: [(&str, Vector, Limit<f64>); 3]| {
            joints.into_iter().fold(from, |parent, (name, offset, limit)| {
                rig.add(&format!("{name}_{side}"), Some(parent), offset, limit)
            })
        };
        limb(
            chest,
            [
                ("shoulder", out * 0.19 + Y * 0.2, ball(out, 110.0, 90.0)),
                ("elbow", out * 0.3, hinge(out.cross(&Z), 0.0, 150.0)),
                ("hand", out * 0.27, ball(out, 60.0, 80.0)),
            ],
        );
        limb(
            pelvis,
            [
                ("hip", out * 0.1 - Y * 0.05, ball(-Y, 100.0, 45.0)),
                ("knee", -Y * 0.44, hinge(X, 0.0, 150.0)),
                ("foot", -Y * 0.42, ball(-Y, 40.0, 25.0)),
            ],
        );
    }
    rig
}

/// The Franka Panda's published joints: the offset, the roll about X, and the range about Z.
pub const PANDA: [([f64; 3], f64, [f64; 2]); 7] = [
    ([0.0, 0.0, 0.333], 0.0, [-166.0, 166.0]),
    ([0.0, 0.0, 0.0], -90.0, [-101.0, 101.0]),
    ([0.0, -0.316, 0.0], 90.0, [-166.0, 166.0]),
    ([0.0825, 0.0, 0.0], 90.0, [-176.0, -4.0]),
    ([-0.0825, 0.384, 0.0], -90.0, [-166.0, 166.0]),
    ([0.0, 0.0, 0.0], 90.0, [-1.0, 215.0]),
    ([0.088, 0.0, 0.0], 90.0, [-166.0, 166.0]),
];

pub const PANDA_FLANGE: f64 = 0.107;

/// With its seven joints at these radians.
pub fn panda(angles: [f64; 7]) -> Rig {
    let mut rig = Rig::default();
    for (index, (offset, roll, [low, high])) in PANDA.into_iter().enumerate() {
        let rest = Transform { rotation: turn(X, roll), ..Transform::from_translation(offset) };
        rig.add_joint(
            Joint::new(format!("joint{index}"), index.checked_sub(1), rest)
                .with_limit(hinge(Z, low, high)),
        );
        rig = rig.turned(index, turn(Z, angles[index].to_degrees()));
    }
    rig.add("flange", Some(6), Z * PANDA_FLANGE, Limit::Fixed);
    rig
}

pub fn panda_mid_range() -> [f64; 7] {
    PANDA.map(|(.., [low, high])| f64::midpoint(low, high).to_radians())
}

/// Any kind of limit, about any axes.
pub fn random_limit(random: &mut Random, size: f64) -> Limit<f64> {
    let (axis, other) = (random.direction(), random.direction());
    let mut range = || {
        let (middle, half) =
            (random.between(-1.5, 1.5), random.pick(&[0.0, 0.2, 0.8, 1.4, 2.5, 4.0]));
        middle - half..=middle + half
    };
    let ranges = [range(), range(), range()];
    let [first, ..] = ranges.clone();
    match random.below(12) {
        0..=2 => Limit::hinge(axis, first),
        3 | 4 => Limit::ball(axis, random.between(0.0, 2.5), first),
        5 => {
            let swing = [random.between(0.05, 2.0), random.between(0.05, 2.0)];
            Limit::oval_ball(axis, other, swing, first).centred_on(axis + random.direction() * 0.7)
        }
        6 => {
            use AxisOrder::{Xyz, Xzy, Yxz, Yzx, Zxy, Zyx};
            Limit::angles(random.pick(&[Xyz, Xzy, Yxz, Yzx, Zxy, Zyx]), ranges)
        }
        7 => Limit::slider(axis, -0.2 * size..=0.3 * size),
        8 => random.pick(&[Limit::Fixed, Limit::Fixed, Limit::Free]),
        _ => Limit::Unlimited,
    }
}

/// A stem that forks four times, with three bones of 0.1 between forks, and its 16 tips.
pub fn plant() -> (Rig, Vec<usize>) {
    let mut rig = Rig::default();
    let mut tips = vec![rig.add("root", None, Vector::zeros(), Limit::Unlimited)];
    for level in 0..5 {
        let sides: &[f64] = if level == 0 { &[0.0] } else { &[-0.6, 0.6] };
        let forks = std::mem::take(&mut tips);
        for (fork, side) in
            forks.into_iter().flat_map(|fork| sides.iter().map(move |side| (fork, side)))
        {
            let bone = (Y + [X, Z][level % 2] * *side).normalize() * 0.1;
            tips.push(
                (0..3).fold(fork, |above, _| rig.add("twig", Some(above), bone, Limit::Unlimited)),
            );
        }
    }
    (rig, tips)
}

/// The [`humanoid`] with a head, which is its last joint.
pub fn person() -> Rig {
    let mut rig = humanoid();
    rig.add("head", Some(rig.find("chest")), Y * 0.35, Limit::Unlimited);
    rig
}

/// A humanoid of hinges alone, with no toes.
pub fn humanoid_robot() -> Rig {
    let mut rig = Rig::default();
    let base = rig.add("pelvis", None, Y * 0.75, Limit::Fixed);
    let chest = rig.add("waist", Some(base), Y * 0.1, hinge(Y, -90.0, 90.0));
    rig.add("head", Some(chest), Y * 0.45, Limit::Fixed);
    for (side, out) in [("Left", 1.0), ("Right", -1.0)] {
        let arm = [
            ("shoulder_pitch", X * 0.1 * out + Y * 0.3, hinge(X, -170.0, 150.0)),
            ("shoulder_roll", X * 0.05 * out, hinge(Z * out, -10.0, 130.0)),
            ("shoulder_yaw", -Y * 0.1, hinge(Y, -150.0, 150.0)),
            ("elbow", -Y * 0.1, hinge(-X, 0.0, 130.0)),
            ("wrist", -Y * 0.2, hinge(Y, -100.0, 100.0)),
        ];
        let leg = [
            ("hip_pitch", X * 0.06 * out - Y * 0.1, hinge(X, -140.0, 60.0)),
            ("hip_roll", X * 0.04 * out, hinge(Z * out, -30.0, 90.0)),
            ("hip_yaw", -Y * 0.1, hinge(Y, -90.0, 90.0)),
            ("knee", -Y * 0.2, hinge(X, 0.0, 150.0)),
            ("ankle_pitch", -Y * 0.29, hinge(X, -50.0, 30.0)),
            ("ankle_roll", -Y * 0.02, hinge(Z, -15.0, 15.0)),
        ];
        for (top, limb) in [(chest, &arm[..]), (base, &leg[..])] {
            limb.iter().fold(top, |above, (name, way, limit)| {
                rig.add(&format!("{side}_{name}"), Some(above), *way, *limit)
            });
        }
    }
    rig
}
