//! Made-up rigs, each with something that misleads.

use ik::{Doubt, Limit, Side};
use support::{Vector, X, Y, Z, turn};

use super::*;

/// Adds a line of joints. In a name, `#` stands for the side.
fn line(rig: &mut Rig, parent: &str, side: f64, joints: &[(&str, [f64; 3])]) {
    let sided = |name: &str| name.replace('#', if side > 0.0 { "l" } else { "r" });
    let parent = (!parent.is_empty()).then(|| rig.find(&sided(parent)));
    joints.iter().fold(parent, |parent, (name, [x, y, z])| {
        Some(rig.add(&sided(name), parent, Vector::new(x * side, *y, *z), Limit::Unlimited))
    });
}

fn pair(rig: &mut Rig, parent: &str, joints: &[(&str, [f64; 3])]) {
    [-1.0, 1.0].into_iter().for_each(|side| line(rig, parent, side, joints));
}

/// In a T-pose, with twist bones beside or `within` the limbs.
pub fn person(within: bool) -> Rig {
    let mut rig = Rig::default();
    let trunk = [
        ("root", [0.0; 3]),
        ("pelvis", [0.0, 0.96, 0.0]),
        ("spine", [0.0, 0.12, 0.0]),
        ("chest", [0.0, 0.2, 0.0]),
    ];
    line(&mut rig, "", 1.0, &trunk);
    line(
        &mut rig,
        "chest",
        1.0,
        &[("neck", [0.0, 0.22, 0.0]), ("head", [0.0, 0.1, 0.02]), ("crown", [0.0, 0.17, 0.0])],
    );
    pair(&mut rig, "chest", &[("clavicle_#", [0.03, 0.17, 0.0]), ("upperarm_#", [0.15, 0.0, 0.0])]);
    pair(&mut rig, "pelvis", &[("thigh_#", [0.09, -0.04, 0.0])]);
    for (from, to, bone) in [
        ("upperarm", "forearm", X * 0.29),
        ("forearm", "hand", X * 0.26),
        ("thigh", "calf", Y * -0.43),
        ("calf", "foot", Y * -0.41),
    ] {
        let [from, twist, to] = [format!("{from}_#"), format!("{from}_twist_#"), format!("{to}_#")];
        pair(&mut rig, &from, &[(&twist, (bone * 0.5).into())]);
        pair(
            &mut rig,
            if within { &twist } else { &from },
            &[(&to, (bone * if within { 0.5 } else { 1.0 }).into())],
        );
    }
    pair(&mut rig, "foot_#", &[("toe_#", [0.0, -0.06, 0.14])]);
    for (finger, across) in [("index", 0.03), ("middle", 0.0), ("ring", -0.03)] {
        let names = [1, 2, 3].map(|bone| format!("{finger}{bone}_#"));
        pair(
            &mut rig,
            "hand_#",
            &[
                (&names[0], [0.09, 0.0, across]),
                (&names[1], [0.04, 0.0, 0.0]),
                (&names[2], [0.03, 0.0, 0.0]),
            ],
        );
    }
    rig
}

fn posed(rig: Rig, joint: &str, axis: Vector, degrees: f64) -> Rig {
    [("l", 1.0), ("r", -1.0)].into_iter().fold(rig, |rig, (side, sign)| {
        let joint = rig.find(&format!("{joint}_{side}"));
        rig.turned(joint, turn(Vector::new(axis.x, axis.y * sign, axis.z * sign), degrees))
    })
}

fn horse() -> Rig {
    let mut rig = Rig::default();
    line(
        &mut rig,
        "",
        1.0,
        &[("hips", [0.0, 1.4, -0.55]), ("back", [0.0, 0.0, 0.5]), ("withers", [0.0, 0.05, 0.5])],
    );
    line(
        &mut rig,
        "withers",
        1.0,
        &[
            ("neck1", [0.0, 0.1, 0.25]),
            ("neck2", [0.0, 0.3, 0.25]),
            ("head", [0.0, 0.25, 0.2]),
            ("nose", [0.0, -0.3, 0.35]),
        ],
    );
    pair(
        &mut rig,
        "head",
        &[
            ("ear1_#", [0.07, 0.08, 0.0]),
            ("ear2_#", [0.02, 0.07, 0.0]),
            ("ear3_#", [0.02, 0.07, 0.0]),
        ],
    );
    line(
        &mut rig,
        "hips",
        1.0,
        &[
            ("tail1", [0.0, 0.0, -0.25]),
            ("tail2", [0.0, -0.25, -0.2]),
            ("tail3", [0.0, -0.3, -0.05]),
            ("tail4", [0.0, -0.3, 0.0]),
        ],
    );
    pair(
        &mut rig,
        "hips",
        &[
            ("a_#", [0.17, -0.1, 0.0]),
            ("b_#", [0.0, -0.38, 0.18]),
            ("c_#", [0.0, -0.38, -0.28]),
            ("d_#", [0.0, -0.4, 0.02]),
            ("e_#", [0.0, -0.12, 0.07]),
        ],
    );
    pair(
        &mut rig,
        "withers",
        &[
            ("f_#", [0.16, -0.3, 0.1]),
            ("g_#", [0.0, -0.27, -0.13]),
            ("h_#", [0.0, -0.42, 0.02]),
            ("i_#", [0.0, -0.32, 0.0]),
            ("j_#", [0.0, -0.12, 0.07]),
        ],
    );
    rig
}

/// Its legs lie flat, out to the sides.
fn crawler(pairs: usize) -> Rig {
    let mut rig = Rig::default();
    line(&mut rig, "", 1.0, &[("back0", [0.0, 0.1, 0.0])]);
    for index in 0..pairs {
        let [back, next, a, b, c] = [
            format!("back{index}"),
            format!("back{}", index + 1),
            format!("a{index}_#"),
            format!("b{index}_#"),
            format!("c{index}_#"),
        ];
        pair(
            &mut rig,
            &back,
            &[(&a, [0.06, 0.0, 0.0]), (&b, [0.2, 0.02, 0.01]), (&c, [0.16, -0.1, 0.02])],
        );
        line(&mut rig, &back, 1.0, &[(&next, [0.0, 0.0, 0.3])]);
    }
    rig
}

/// `limbs` are the left ones, from front to back. It holds with names, and in disguise.
#[track_caller]
fn assert_found(rig: &Rig, legs: &[[&str; 3]], arms: &[[&str; 3]], head: Option<&str>) {
    let both = |limbs: &[[&str; 3]]| -> Vec<_> {
        ["l", "r"]
            .iter()
            .flat_map(|side| {
                limbs.iter().map(move |limb| limb.map(|name| rig.find(&format!("{name}_{side}"))))
            })
            .collect()
    };
    let mut random = Random::new(5);
    for round in 0..25 {
        let turn = [Rotation::identity(), quarter_turns(&mut random)][usize::from(round > 0)];
        let body =
            detect(&if round == 0 { rig.clone() } else { disguised(rig, turn, &mut random) });
        assert!(
            body.up().dot(&(turn * Y)) > 0.99 && body.forward().dot(&(turn * Z)) > 0.99,
            "round {round}: {:?}, {:?}",
            turn.inverse() * body.up(),
            turn.inverse() * body.forward()
        );
        assert_eq!(
            (bends(body.legs()), bends(body.arms())),
            (both(legs), both(arms)),
            "round {round}"
        );
        assert!(
            head.is_none_or(|head| body.head() == Some(rig.find(head))),
            "round {round}: {:?}",
            body.head()
        );
        assert!(
            body.legs()[0].side() == Side::Left && (round > 0 || body.doubts().is_empty()),
            "{:?}",
            body.doubts()
        );
    }
}

const LEG: &[[&str; 3]] = &[["thigh", "calf", "foot"]];
const ARM: &[[&str; 3]] = &[["upperarm", "forearm", "hand"]];

#[test]
fn a_person_is_found_in_any_usual_pose_with_twist_bones() {
    for within in [false, true] {
        let a_pose = posed(posed(person(within), "upperarm", Z, -50.0), "forearm", Y, -35.0);
        let crouching = posed(
            posed(
                posed(posed(person(within), "upperarm", Z, -85.0), "thigh", X, -35.0),
                "calf",
                X,
                70.0,
            ),
            "foot",
            X,
            -35.0,
        );
        [person(within), a_pose, crouching]
            .iter()
            .for_each(|rig| assert_found(rig, LEG, ARM, Some("head")));
    }
}

#[test]
fn controls_hair_a_skirt_and_a_tail_are_no_limbs() {
    let mut rig = person(false);
    pair(
        &mut rig,
        "root",
        &[
            ("foot_ik_#", [0.09, 0.0, 0.2]),
            ("heel_ctrl_#", [0.0, 0.0, -0.24]),
            ("ankle_ctrl_#", [0.0, 0.08, 0.04]),
        ],
    );
    pair(
        &mut rig,
        "head",
        &[("a_#", [0.08, 0.1, -0.05]), ("b_#", [0.06, -0.25, -0.03]), ("c_#", [0.0, -0.25, 0.0])],
    );
    pair(
        &mut rig,
        "pelvis",
        &[("d_#", [0.15, 0.0, 0.0]), ("e_#", [0.05, -0.2, 0.0]), ("f_#", [0.05, -0.2, 0.0])],
    );
    line(
        &mut rig,
        "pelvis",
        1.0,
        &[
            ("g", [0.0, 0.0, -0.1]),
            ("h", [0.0, -0.3, -0.3]),
            ("i", [0.0, -0.35, -0.2]),
            ("j", [0.0, -0.1, -0.1]),
        ],
    );
    line(&mut rig, "hand_r", 1.0, &[("sword", [-0.08, 0.0, 0.0]), ("sword_tip", [0.0, 0.0, 0.25])]);
    assert_found(&rig, LEG, ARM, Some("head"));
}

#[test]
fn a_spear_a_robe_and_a_prefix_change_nothing() {
    let mut armed = person(false);
    line(&mut armed, "hand_r", 1.0, &[("a", [-0.08, 0.0, 0.0]), ("b", [0.0, 0.0, 1.3])]);
    assert_found(&armed, LEG, ARM, Some("head"));

    let mut robed = person(false);
    let hem = [
        ("a_#", [0.1, 0.0, 0.1]),
        ("b_#", [0.03, -0.3, 0.03]),
        ("c_#", [0.03, -0.3, 0.03]),
        ("d_#", [0.03, -0.33, 0.03]),
    ];
    pair(&mut robed, "pelvis", &hem);
    robed.joints = robed
        .joints
        .iter()
        .map(|it| Joint::new(format!("Shinobi_{}", it.name()), it.parent(), *it.rest()))
        .collect();
    let (found, plain) = (detect(&robed), detect(&person(false)));
    assert_eq!((found.legs(), found.arms(), found.doubts()), (plain.legs(), plain.arms(), &[][..]));
}

#[test]
fn a_birds_leg_starts_at_its_thigh_and_a_lone_arm_is_a_doubt() {
    let mut bird = Rig::default();
    line(
        &mut bird,
        "",
        1.0,
        &[("pelvis", [0.0, 0.25, 0.0]), ("chest", [0.0, 0.04, 0.1]), ("head", [0.0, 0.14, 0.05])],
    );
    let leg = [
        ("thigh_#", [0.04, 0.0, 0.0]),
        ("shin_#", [0.0, -0.05, 0.06]),
        ("tarsus_#", [0.0, -0.09, -0.07]),
        ("foot_#", [0.0, -0.09, 0.03]),
        ("toe_#", [0.0, -0.01, 0.04]),
    ];
    pair(&mut bird, "pelvis", &leg);
    assert_eq!(
        bends(detect(&bird).legs())[0],
        ["thigh_l", "shin_l", "foot_l"].map(|name| bird.find(name))
    );
    line(
        &mut bird,
        "chest",
        1.0,
        &[("upperarm", [0.04, 0.0, 0.0]), ("forearm", [0.1, 0.0, 0.0]), ("hand", [0.1, 0.0, 0.0])],
    );
    assert_eq!(detect(&bird).doubts(), [Doubt::Stray(bird.find("forearm"))]);
}

#[test]
fn animals_are_found() {
    assert_found(&horse(), &[["f", "g", "i"], ["a", "b", "d"]], &[], Some("head"));
    assert_found(&crawler(2), &[["a1", "b1", "c1"], ["a0", "b0", "c0"]], &[], None);
    assert_found(
        &crawler(3),
        &[["a2", "b2", "c2"], ["a1", "b1", "c1"], ["a0", "b0", "c0"]],
        &[],
        None,
    );
    let mut centaur = horse();
    pair(
        &mut centaur,
        "neck2",
        &[
            ("upperarm_#", [0.2, 0.1, 0.0]),
            ("forearm_#", [0.35, 0.0, 0.0]),
            ("hand_#", [0.32, 0.0, 0.0]),
        ],
    );
    assert_found(&centaur, &[["f", "g", "i"], ["a", "b", "d"]], ARM, None);
}

#[test]
fn a_tilted_or_mirrored_person_is_found() {
    let (rig, mut random) = (person(false), Random::new(2));
    for _ in 0..50 {
        let turn = random.rotation();
        let body = detect(&disguised(&rig, turn, &mut random));
        assert_eq!(
            (bends(body.legs()), bends(body.arms())),
            (bends(detect(&rig).legs()), bends(detect(&rig).arms()))
        );
        assert!(body.up().dot(&(turn * Y)) > 0.85 && body.forward().dot(&(turn * Z)) > 0.85);
    }
    let mirrored =
        detect(&rig.mounted(Transform::new([0.0; 3], Rotation::identity(), [-1.0, 1.0, 1.0])));
    assert_eq!(
        (*mirrored.forward(), mirrored.legs()[0].root()),
        (Z, rig.find("thigh_r")),
        "the toes outweigh the names"
    );
}

#[test]
fn doubts_are_owned_up_to_and_hints_settle_them() {
    assert_eq!(detect(&support::rigs::tail()).doubts(), [Doubt::NoLegs]);
    // With no toes, no names and straight knees, nothing says which side is the front.
    let named = support::rigs::humanoid();
    let rig = disguised(&named, Rotation::identity(), &mut Random::new(1));
    assert_eq!(detect(&rig).doubts(), [Doubt::Forward]);
    let with = |hints: BodyHints| Body::detect(&rig.skeleton(), &rig.pose[..], &hints);
    let body = with(BodyHints::new().forward(-Z)).unwrap();
    assert!(body.doubts().is_empty() && body.legs()[0].root() == named.find("hip_r"));

    let [hip, knee, foot] = ["hip_l", "knee_l", "foot_l"].map(|name| named.find(name));
    assert_eq!(
        bends(with(BodyHints::new().legs([([hip, knee, foot], None)])).unwrap().legs()),
        [[hip, knee, foot]]
    );
    for wrong in [[knee, hip, foot], [hip, hip, foot], [hip, knee, 999]] {
        assert!(with(BodyHints::new().legs([(wrong, None)])).is_err());
    }
}

#[test]
fn any_skeleton_gives_well_formed_limbs() {
    let mut random = Random::new(3);
    for _ in 0..300 {
        let mut rig = Rig::default();
        for index in 0..random.below(40) {
            let offset = Vector::from_fn(|_, _| random.pick(&[0.0, 0.0, 1.0, -1.0]));
            rig.add(
                random.pick(&["", "foot", "thigh.L", "head", "ik"]),
                (index > 0).then(|| index - 1 - random.below(index.min(4))),
                offset,
                Limit::Unlimited,
            );
        }
        let (skeleton, body) = (rig.skeleton::<f64>(), detect(&rig));
        assert!(
            (body.up().norm() + body.forward().norm() - 2.0).abs()
                + body.up().dot(&body.forward()).abs()
                < 1e-9
        );
        for limb in body.legs().iter().chain(body.arms()) {
            assert!(ik::TwoBone::new(&skeleton, limb.root(), limb.mid(), limb.end()).is_ok());
        }
        assert_eq!(
            limited(&skeleton, body.anatomical_limits(&skeleton, [])).len(),
            rig.joints.len()
        );
    }
}
