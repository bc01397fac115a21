//! Bodies of rigs as they are exported: with loose feet, controls, spare chains, no names and any axes.

use ik::Doubt;
use support::{Y, Z};

use super::{
    menagerie::{Creature, Ending, Kind, Traits},
    *,
};

/// Limbs that come in pairs, in a body's order: the left ones, and then the right.
fn by_side(limbs: &[[usize; 3]]) -> Vec<[usize; 3]> {
    limbs.iter().step_by(2).chain(limbs.iter().skip(1).step_by(2)).copied().collect()
}

#[test]
fn random_creatures_get_the_right_body_or_a_doubt() {
    let count = std::env::var("IK_CREATURES").map_or(200, |it| it.parse().unwrap());
    let (mut wrong, mut unowned, mut doubted) = (0, 0, 0);
    for seed in 0..count {
        let mut random = Random::new(seed);
        let mut creature = Creature::new(Traits::random(&mut random), &mut random);
        let turn = quarter_turns(&mut random);
        creature.disguise(turn, seed);
        // Nothing shows which way a figure of blocks faces.
        let is_blocky = creature.traits.kind == Kind::Blocky;
        let body = creature.body(&creature.hints().forward(turn * Z * f64::from(is_blocky)));
        let found = [bends(body.legs()), bends(body.arms())];
        let ways = [body.up().dot(&(turn * Y)), body.forward().dot(&(turn * Z))];
        let is_right = found == [by_side(&creature.legs), by_side(&creature.arms)]
            && ways.iter().all(|&it| it > 0.99);
        if !is_right {
            println!(
                "seed {seed}: {:?}, {ways:.1?}, {:?}\n  {found:?}, for {:?} and {:?}",
                creature.traits,
                body.doubts(),
                by_side(&creature.legs),
                by_side(&creature.arms)
            );
        }
        wrong += u64::from(!is_right);
        unowned += u64::from(!is_right && body.doubts().is_empty());
        doubted += u64::from(is_right && !body.doubts().is_empty());
    }
    println!(
        "Of {count}, {wrong} are wrong, {unowned} of those have no doubt, and {doubted} right ones have one."
    );
    assert!(wrong * 50 <= count && unowned == 0 && doubted * 5 <= count);
}

#[test]
fn the_mesh_gives_the_soles_and_the_floor() {
    let traits =
        Traits { has_toes: false, frames: 0, ..Traits::plain(Kind::Person, Ending::Child) };
    let mut creature = Creature::new(traits, &mut Random::new(1));
    let ankle = creature.frames[0].world(creature.legs[0][2]).position().y;
    let hints = creature.hints();
    // Its origin is put at the height of its hips.
    creature.frames[0] = creature.frames[0].mounted(Transform::from_translation(-Y));
    let body = creature.body(&hints);
    let sole = body.legs()[0].sole().unwrap();
    // The foot is a box that is 0.06 thick, from the ankle to a point that is 0.17 ahead and 0.03 above the floor.
    assert!(
        (body.floor() + 1.0).abs() < 0.01 && (sole.thickness - ankle).abs() < 0.01,
        "{} {sole:?}",
        body.floor()
    );
    assert!((0.17..0.2).contains(&sole.ahead) && (sole.width - 0.06).abs() < 1e-6, "{sole:?}");
    assert_eq!(creature.body(&BodyHints::new()).floor(), 0.0, "a bare rest pose says nothing");
}

#[test]
fn clips_show_which_limbs_bear_weight() {
    let legs = |creature: &Creature, rest: Rig, has_clips: bool| {
        let poses = creature.poses().filter(|_| has_clips);
        Body::detect_among(&creature.skeleton(), &rest.input(), poses, &creature.hints().up(Y))
            .unwrap()
            .legs()
            .len()
    };
    let bug = (0..)
        .map(|seed| Creature::new(Traits::plain(Kind::Bug, Ending::Child), &mut Random::new(seed)))
        .find(|it| it.legs.len() == 8)
        .unwrap();
    let raised = |rig: Rig, (leg, sign): (usize, f64)| {
        rig.turned(bug.legs[leg][0], support::turn(Z * sign, 50.0))
    };
    let rearing = [(0, 1.0), (1, -1.0)].into_iter().fold(bug.frames[0].clone(), raised);
    assert_eq!([false, true].map(|has_clips| legs(&bug, rearing.clone(), has_clips)), [6, 8]);

    let raptor = Creature::new(Traits::plain(Kind::Raptor, Ending::Child), &mut Random::new(2));
    let mut stooping = raptor.frames[0].clone();
    for [shoulder, _, hand] in raptor.arms.iter().copied() {
        stooping.pose[shoulder].translation.y -= raptor.frames[0].world(hand).position().y - 0.1;
    }
    assert_eq!([false, true].map(|has_clips| legs(&raptor, stooping.clone(), has_clips)), [4, 2]);
}

#[test]
fn chains_that_nothing_tells_apart_are_a_doubt() {
    let traits = Traits {
        has_spare_chains: true,
        has_skin: false,
        ..Traits::plain(Kind::Person, Ending::Child)
    };
    let body = Creature::new(traits, &mut Random::new(3)).body(&BodyHints::new());
    assert_eq!((body.legs().len(), body.arms().len()), (2, 2));
    assert!(body.doubts().iter().any(|it| matches!(it, Doubt::Spare(_))), "{:?}", body.doubts());
}

#[test]
fn a_loose_foot_can_be_named_and_another_limbs_cannot() {
    let ending = Ending::Loose { is_marked: false, has_control: false };
    let creature = Creature::new(Traits::plain(Kind::Person, ending), &mut Random::new(4));
    let (skeleton, [hip, knee, foot]) = (creature.skeleton(), creature.legs[0]);
    let named = |end| {
        Body::detect(
            &skeleton,
            &skeleton.rest_pose(),
            &BodyHints::new().legs([([hip, knee, end], None)]),
        )
    };
    let body = named(foot).unwrap();
    assert_eq!(
        (body.legs()[0].joints(), body.loose_ends().next()),
        (&[hip, knee, foot][..], Some((foot, knee)))
    );
    // These are the root, the pelvis, the spine and a hand.
    assert!([0, 1, 2, creature.arms[0][2]].into_iter().all(|end| named(end).is_err()));
}

#[test]
fn a_prop_does_not_hide_an_arm_of_one_bone() {
    let mut creature =
        Creature::new(Traits::plain(Kind::Blocky, Ending::Bare), &mut Random::new(1));
    creature.hold_a_sword();
    assert_eq!(bends(creature.body(&creature.hints().forward(Z)).arms()), creature.arms);
}

#[test]
fn one_leg_does_not_take_the_others_loose_foot() {
    let ending = Ending::Loose { is_marked: true, has_control: false };
    let creature = Creature::new(Traits::plain(Kind::Person, ending), &mut Random::new(4));
    let [[hip, knee, own], [.., other]] = creature.legs[..] else {
        panic!("a person has two legs")
    };
    let is_taken = |foot| ik::TwoBone::new(&creature.skeleton(), hip, knee, foot).is_ok();
    assert!(is_taken(own) && !is_taken(other));
}
