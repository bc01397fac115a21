//! The built-in humanoid's motion, on bodies that differ from it.

mod builds;
mod contacts;
mod corpus;
mod limits;
mod rigs;
mod travel;

use ik::{BodyHints, smooth::Track};
use ik_anim::{Actor, Event, Morph, Retargeter};

use super::{footprints::Trail, *};

impl<T: Real> Figure<T> {
    pub fn actor(&self) -> Actor<'_, T> {
        Actor::new(&self.skeleton, &self.body).clips(&self.clips)
    }

    /// The way from each limb's root to its middle and on to its end, and from the hips to the head, along the
    /// body's left, up and forward.
    pub fn bones(&self, pose: &[Transform<T>]) -> Vec<Vector> {
        let (up, forward) = (self.body.up().map(T::widen), self.body.forward().map(T::widen));
        let limbs = self.body.arms().iter().chain(self.body.legs());
        let bones = limbs.flat_map(|limb| [[limb.root(), limb.mid()], [limb.mid(), limb.end()]]);
        let ways = bones.map(|[from, to]| self.at(pose, to) - self.at(pose, from));
        let hips: Vector = self.body.legs().iter().map(|leg| self.at(pose, leg.root()) / 2.0).sum();
        let ways = ways.chain([self.at(pose, self.body.head().unwrap()) - hips]);
        ways.map(|way| Vector::new(way.dot(&up.cross(&forward)), way.dot(&up), way.dot(&forward)))
            .collect()
    }
}

/// A biped with a spine of so many joints, and its arms so many degrees below a T-pose. It has random local axes.
fn biped(leg: f64, spine: usize, arms: f64, mount: Transform<f64>) -> Figure {
    let (mut rig, free) = (support::Rig::default(), ik::Limit::Free);
    let hips = rig.add("Hips", None, Y * (leg + 0.13), free);
    let chest = (0..spine).fold(hips, |below, index| {
        rig.add(&format!("Spine{index}"), Some(below), Y * 0.4 / spine as f64, free)
    });
    let neck = rig.add("Neck", Some(chest), Y * 0.12, free);
    rig.add("Head", Some(neck), Y * 0.1, free);
    for (side, out) in [("Left", 1.0), ("Right", -1.0)] {
        let arm = turn(Z, -arms * out) * X * 0.27 * out;
        let arm = [("Arm", X * 0.18 * out + Y * 0.05), ("ForeArm", arm), ("Hand", arm)];
        let leg = [
            ("UpLeg", X * 0.09 * out - Y * 0.05),
            ("Leg", Y * leg * -0.55),
            ("Foot", Y * leg * -0.45),
            ("ToeBase", Z * 0.15 - Y * 0.06),
        ];
        for (top, limb) in [(chest, &arm[..]), (hips, &leg[..])] {
            limb.iter().fold(top, |above, (name, way)| {
                rig.add(&format!("{side}{name}"), Some(above), *way, free)
            });
        }
    }
    let skeleton = rig.with_random_axes(&mut Random::new(spine as u64)).mounted(mount).skeleton();
    let body = Body::detect(&skeleton, &skeleton.rest_pose()[..], &BodyHints::new()).unwrap();
    Figure { skeleton, body, clips: Vec::new() }
}

#[test]
fn bones_point_alike_whatever_the_axes_units_rest_pose_and_spine() {
    let z_up_in_centimetres = Transform::new(Vector::zeros(), turn(X, 90.0), [100.0; 3]);
    let backward = Transform::new(Vector::zeros(), turn(Y, 180.0), [0.1; 3]);
    for (spine, arms, mount) in
        [(1, 0.0, Transform::identity()), (3, 45.0, z_up_in_centimetres), (7, 80.0, backward)]
    {
        let target = biped(0.6, spine, arms, mount);
        let mut retargeter = Retargeter::new(PERSON.actor(), target.actor()).unwrap();
        retargeter.set_arm_spread(0.0);
        retargeter.set_plants_feet(false);
        assert_abs_diff_eq!(retargeter.scale() / mount.scale.x, 0.6 / 0.84, epsilon = 0.01);
        for (name, seconds) in
            [("Walk", 0.1), ("Walk", 0.7), ("Run", 0.3), ("AimLeft", 0.0), ("AimUp", 0.0)]
        {
            let (given, mut pose) = (
                sampled(&PERSON.skeleton, PERSON.clip(name), seconds),
                target.skeleton.rest_pose(),
            );
            let counted = allocation_counter::measure(|| retargeter.pose(&given, &mut pose));
            assert_eq!(counted.count_total, 0);
            for (bone, (own, other)) in
                target.bones(&pose).iter().zip(PERSON.bones(&given)).enumerate()
            {
                assert_under!(
                    own.angle(&other).to_degrees(),
                    if bone < 8 { 0.1 } else { 6.0 },
                    (spine, name, bone)
                );
            }
        }
    }
}

#[test]
fn a_bend_is_spread_over_a_longer_spine() {
    let [source, target] = [2, 8].map(|spine| biped(0.8, spine, 0.0, Transform::identity()));
    let (mut given, mut pose) = (source.skeleton.rest_pose(), target.skeleton.rest_pose());
    for &joint in &source.body.spine()[..2] {
        let axis = world(&source.skeleton, &given, joint).rotation().inverse() * X;
        given[joint].rotation *= turn(axis, 24.0).cast();
    }
    Retargeter::new(source.actor(), target.actor()).unwrap().pose(&given, &mut pose);
    let rest = target.skeleton.rest_pose();
    let bend =
        |&joint: &usize| degrees_apart(rest[joint].rotation.cast(), pose[joint].rotation.cast());
    let bends: Vec<_> = target.body.spine()[..8].iter().map(bend).collect();
    assert_abs_diff_eq!(bends.iter().sum::<f64>(), 48.0, epsilon = 0.1);
    assert!(bends.iter().all(|bend| (3.0..12.0).contains(bend)), "{bends:?}");
}

#[test]
fn short_legs_with_long_feet_keep_them_planted_and_a_loop_stays_a_loop() {
    let target = biped(0.35, 2, 30.0, Transform::identity());
    let mut retargeter = Retargeter::new(PERSON.actor(), target.actor()).unwrap();
    let (walk, velocity) = (PERSON.clip("Walk"), Z * 1.1 * retargeter.scale());
    let made = retargeter.clip(walk, ..).unwrap();
    let measures = Trail::of(&target, &made, velocity).measure();
    assert!(measures.stances >= 2, "{measures:?}");
    assert_under!(measures.slip, 0.01);
    assert_under!(measures.depth, 0.005);
    let [first, last] =
        [0.0, made.duration().into()].map(|seconds| sampled(&target.skeleton, &made, seconds));
    (0..first.len()).for_each(|joint| {
        assert_under!((target.at(&first, joint) - target.at(&last, joint)).norm(), 1e-3)
    });

    retargeter.set_plants_feet(false);
    let loose = Trail::of(&target, &retargeter.clip(walk, ..).unwrap(), velocity).measure();
    assert!(loose.slip > 0.03 && loose.depth > 0.03, "{loose:?}");
}

#[test]
fn morphs_follow_their_names_and_a_part_of_a_clip_keeps_its_events() {
    let morphs = |names: &[&str]| {
        names.iter().map(|name| Morph::new(*name, "face", 0.0)).collect::<Vec<_>>()
    };
    let (theirs, ours) = (morphs(&["blink", "Jaw_Open"]), morphs(&["jawOpen", "frown"]));
    let rising = |top: f32| Track::linear([(0.0, 0.0), (1.0, top)]).unwrap();
    let clip = PERSON.clip("Idle").clone().with_morphs([(0, rising(0.1)), (1, rising(1.0))]);
    let clip = clip.with_events([Event::new("early", 0.1), Event::new("word", 0.5)]);
    let mut retargeter =
        Retargeter::new(PERSON.actor().morphs(&theirs), PERSON.actor().morphs(&ours)).unwrap();
    let (made, mut weights) = (retargeter.clip(&clip, 0.25..0.75).unwrap(), [0.0; 2]);
    made.sample_morphs(0.25, &mut weights);
    assert_abs_diff_eq!(weights[..], [0.5, 0.0][..], epsilon = 1e-6);
    assert_eq!((made.duration(), made.events()), (0.5, &[Event::new("word", 0.25)][..]));
    let refusal = retargeter.clip(&clip, 99.0..).unwrap_err().to_string();
    assert!(refusal.contains("the start, at 99 s, lies outside"), "{refusal}");
}
