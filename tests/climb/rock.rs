//! Climbs of rock, through the character API.

use ik::{
    Placement, Skeleton,
    climb::{Contact, Crag, Heading, Hold, Rest},
    ground::{Ground, Hit, Probe, Rock, TriangleMesh},
    nalgebra::{Isometry3, Point3},
};
use support::{Random, Vector, X, Y, Z, assert_under, rigs, turn, walls, world};

use crate::{
    boulders::{Boulders, RELIEF},
    climber::builtin,
    film::most,
    outing::{DT, Outing, Worst},
};

const FACE: f64 = 0.35;

fn outing(skeleton: &Skeleton, rock: &Boulders, holds: Vec<Hold>) -> Outing {
    Outing::new(skeleton, &walls::body(skeleton, Z), rock, holds)
}

pub fn person(rock: &Boulders, holds: Vec<Hold>) -> Outing {
    outing(&rigs::person().skeleton(), rock, holds)
}

pub fn cliff(top: f64) -> Boulders {
    Boulders::floor().with_box([-4.0, -1.0, FACE], [4.0, top, 5.0])
}

fn rung(height: f64, width: f64) -> Hold {
    Hold::edge([-width, height, FACE - RELIEF], [width, height, FACE - RELIEF])
}

impl Outing {
    /// The limits are those for one limb at a time, unless it `has_speed`.
    pub fn assert_is_sound(&self, has_speed: bool, case: impl std::fmt::Debug) {
        let (it, [jump, jolt]) =
            (self.figures, if has_speed { [0.09, 0.025] } else { [0.06, 0.015] });
        for (worst, most) in [
            (it.miss, 0.002),
            (it.deep, 0.005),
            (it.jump, jump),
            (it.spin, 15.0),
            (it.jolt, jolt),
            (it.shake, 12.5),
        ] {
            let Worst(value, frame, joint) = worst;
            assert_under!(value, most, (&case, frame, self.skeleton.joints()[joint].name()));
        }
    }

    fn facing(&self) -> Vector {
        self.placement.direction_to_world::<f64>(Z).normalize()
    }
}

#[test]
fn the_nearest_point_of_a_mesh_tells_inside_from_outside() {
    let (rock, random) =
        (Boulders::default().with_block(|it| turn(X + Y, 30.0) * it), &mut Random::new(1));
    let mut mesh = rock.mesh();
    for _ in 0..500 {
        let local = random.direction() * random.between(0.8, 2.5);
        let (point, beyond) = (turn(X + Y, 30.0) * local, local.abs().add_scalar(-1.0));
        let distance = beyond.sup(&Vector::zeros()).norm() + beyond.max().min(0.0);
        let hit = mesh.nearest(point.into(), 5.0).unwrap();
        let way = point - hit.point().coords;
        assert_under!((way.norm().copysign(way.dot(&hit.normal())) - distance).abs(), 1e-4, local);
        assert!(mesh.nearest(point.into(), 0.99 * distance.abs()).is_none());
    }
}

#[test]
fn it_gets_on_from_standing_and_stands_on_top() {
    let rock = cliff(3.0);
    for holds in [Vec::new(), rock.holds(&mut Random::new(2), 0.25)] {
        let mut outing = person(&rock, holds);
        outing.play(0.1);
        outing.get_on(Vector::zeros()).unwrap();
        assert_eq!(outing.climb(Heading::stick(0.0, 1.0), 40.0), Some(Rest::Standing));
        outing.play(0.5);
        outing.assert_is_sound(false, outing.holds.len());
        // The placement has done all the travelling, and the planter has the feet again.
        let origin = outing.placement.point_to_world::<f64>(Vector::zeros());
        assert!((origin.y - 3.0).abs() < 1e-3 && origin.z > FACE + 0.2, "{origin}");
        assert_under!(
            f64::from((outing.pose[0].translation - outing.animated[0].translation).norm()),
            0.01
        );
        assert_eq!(outing.character.report().feet().filter(|it| it.is_planted()).count(), 2);
    }
}

#[test]
fn it_gets_over_a_ledge_an_eave_and_the_lip_of_a_roof() {
    // How far each juts out, and how thick it is.
    for (out, thickness) in [(0.15, 0.06), (0.3, 0.25), (0.7, 0.3), (0.7, 2.5), (1.5, 2.5)] {
        let top = 2.9 + thickness;
        let rock = cliff(top).with_box([-4.0, 2.9, FACE - out], [4.0, top, 5.0]);
        let mut outing = person(&rock, Vec::new());
        outing.get_on(Vector::zeros()).unwrap();
        let rest = outing.climb(Heading::stick(0.0, 1.0), 80.0);
        assert_eq!(rest, Some(Rest::Standing), "{out} {thickness}");
        assert_under!((outing.pelvis().y - top - 0.95).abs(), 0.02);
        outing.assert_is_sound(false, (out, thickness));
    }
}

#[test]
fn a_hand_stays_on_the_lip_until_a_foot_is_on_top() {
    let mut outing = person(&cliff(2.5), Vec::new());
    outing.get_on(Vector::zeros()).unwrap();
    outing.climb(Heading::stick(0.0, 1.0), 2.0);
    while outing.climber.rest().is_none() {
        let limbs = outing.climber.contacts().zip(outing.climber.limbs()).enumerate();
        let mut held = limbs.filter(|(_, it)| !matches!(it.0, Contact::Moving | Contact::Free));
        let bears = |(limb, (_, &tip))| limb < 2 || outing.at(tip).y > 2.5;
        assert!(held.any(bears) && outing.frame < 1800, "frame {}", outing.frame);
        drop(held);
        outing.step();
    }
    assert_eq!(outing.climber.rest(), Some(Rest::Standing));
}

#[test]
fn a_stick_that_turns_aside_calls_off_a_mantle_before_the_hands_have_set_off() {
    // A thumb that means to go sideways is a little up or down too.
    for (height, up) in [(1.4, 0.0), (1.7, 0.0), (1.7, 0.1), (1.9, 0.1)] {
        let mut outing = person(&cliff(3.0), Vec::new());
        outing.climber.set_speed(Some(0.6));
        outing.step();
        outing.get_on(Vector::zeros()).unwrap();
        while outing.pelvis().y < height {
            assert_eq!(outing.climb(Heading::stick(0.0, 1.0), DT), None);
        }
        assert_eq!(outing.climb(Heading::stick(1.0, up), 4.0), None, "{height} {up}");
        assert!(outing.pelvis().x < -1.0 && outing.pelvis().z < FACE, "{}", outing.pelvis());
        outing.assert_is_sound(true, (height, up));
    }
}

#[test]
fn it_climbs_down_and_steps_off() {
    let mut outing = person(&cliff(9.0), Vec::new());
    outing.get_on(Vector::zeros()).unwrap();
    outing.climb(Heading::along(Y), 7.0);
    assert_under!(1.4, outing.pelvis().y);
    assert_eq!(outing.climb(Heading::along(-Y), 20.0), Some(Rest::Standing));
    assert_under!((outing.pelvis().y - 0.95).abs(), 0.01);
    outing.assert_is_sound(false, ());
}

#[test]
fn it_catches_the_rock_in_a_jump_and_drops_off_it() {
    let mut outing = person(&cliff(9.0), Vec::new());
    outing.character.plant_feet(false);
    let velocity = Vector::new(0.0, 1.5, 1.5);
    for frame in -8..0 {
        outing.placement =
            Placement::at(Vector::new(0.0, 1.0, -0.3) + velocity * (f64::from(frame + 1) * DT));
        outing.step();
    }
    outing.get_on(velocity).unwrap();
    outing.play(3.0);
    assert!(outing.climber.contacts().all(|it| it == Contact::Rock) && outing.pelvis().y > 1.8);
    outing.climber.let_go();
    let from = outing.placement.point_to_world::<f64>(Vector::zeros());
    for frame in 0..45 {
        outing.placement = Placement::at(from - (Y + Z * 0.5) * (f64::from(frame) * DT).powi(2));
        outing.step();
    }
    outing.assert_is_sound(true, ());
    assert_eq!((&outing.pose, outing.climber.rest()), (&outing.animated, Some(Rest::Off)));
}

#[test]
fn the_stick_takes_it_round_a_pillar_and_into_a_corner() {
    let pillar = Boulders::default().with_box([-0.4, -5.0, FACE], [0.4, 9.0, 1.15]);
    let corner = cliff(9.0).with_box([-4.0, -1.0, -4.0], [-1.0, 9.0, 1.0]);
    for (rock, facing) in [(pillar, -Z), (corner, -X)] {
        let mut outing = person(&rock, Vec::new());
        outing.start_near();
        let has_turned = (0..30).any(|_| {
            outing.climb(Heading::stick(1.0, 0.0), 1.0).is_none()
                && outing.facing().dot(&facing) > 0.95
        });
        assert!(has_turned, "{}", outing.facing());
        outing.assert_is_sound(false, facing);
    }
}

#[test]
fn its_skull_stays_out_of_a_roof() {
    let mut outing = person(&cliff(9.0).with_box([-4.0, 3.0, -4.0], [4.0, 9.0, 1.0]), Vec::new());
    outing.climber.set_speed(Some(0.5));
    outing.start_near();
    outing.climber.set_heading(Heading::stick(0.0, 1.0));
    let head = outing.body.head().unwrap();
    let crowns = (0..600).map(|_| {
        outing.step();
        let crown = world(&outing.skeleton, &outing.pose, head).point(Y * 0.2);
        outing.placement.point_to_world::<f64>(crown).y
    });
    let highest = most(crowns);
    assert!((2.7..3.0).contains(&highest), "{highest}");
}

#[test]
fn it_goes_out_under_a_roof() {
    let mut outing = person(&cliff(9.0).with_box([-4.0, 3.0, -4.0], [4.0, 9.0, 1.0]), Vec::new());
    outing.start_near();
    assert_eq!(outing.climb(Heading::stick(0.0, 1.0), 26.0), None);
    let back = outing.at(outing.body.head().unwrap()) - outing.pelvis();
    assert!(outing.pelvis().z < -0.7 && back.normalize().z < -0.9, "{}", outing.pelvis());
    outing.assert_is_sound(false, ());
}

#[test]
fn it_starts_by_hanging_where_there_is_nothing_for_its_feet() {
    let rock = Boulders::default().with_box([-4.0, 1.7, FACE], [4.0, 2.0, 5.0]);
    let mut outing = person(&rock, vec![rung(1.9, 1.5).hands_only()]);
    outing.start_near();
    outing.play(2.0);
    let (hand, foot) = (Contact::Hold(0), Contact::Free);
    assert!(outing.climber.contacts().eq([hand, hand, foot, foot]));
    outing.assert_is_sound(false, ());
}

#[test]
fn it_shimmies_along_a_ledge_by_its_hands_or_with_its_feet_on_the_rock() {
    for (bottom, feet) in [(1.5, Contact::Free), (-3.0, Contact::Rock)] {
        let rock = Boulders::default().with_box([-4.0, bottom, FACE], [4.0, 4.0, 5.0]);
        let mut outing = person(&rock, vec![rung(1.9, 1.5)]);
        outing.character.plant_feet(false);
        outing.get_on(Vector::zeros()).unwrap();
        assert_eq!(outing.climb(Heading::stick(1.0, 0.0), 30.0), Some(Rest::NoHold));
        assert!(outing.climber.contacts().eq([Contact::Hold(0), Contact::Hold(0), feet, feet]));
        assert_under!(outing.pelvis().x, -1.1);
        outing.assert_is_sound(true, feet);
    }
}

#[test]
fn with_a_speed_it_keeps_moving_and_pairs_a_hand_with_the_opposite_foot() {
    for speed in [0.3, 0.6] {
        let mut outing =
            person(&cliff(12.0), (0..24).map(|it| rung(0.3 + 0.3 * f64::from(it), 0.25)).collect());
        outing.start_near();
        outing.climber.set_speed(Some(speed as f32));
        outing.climb(Heading::along(Y), 1.0);
        let (mut heights, mut pairs) = (Vec::new(), 0);
        for _ in 0..=300 {
            outing.step();
            heights.push(outing.pelvis().y);
            let moving: Vec<_> = outing
                .climber
                .contacts()
                .enumerate()
                .filter(|it| it.1 == Contact::Moving)
                .map(|it| it.0)
                .collect();
            assert!(moving.len() < 2 || moving == [0, 3] || moving == [1, 2], "{moving:?}");
            pairs += moving.len() / 2;
        }
        assert_under!(((heights[300] - heights[0]) / 5.0 / speed - 1.0).abs(), 0.15, speed);
        assert!(
            pairs > 50 && heights.windows(13).all(|it| 5.0 * (it[12] - it[0]) > 0.25 * speed),
            "{speed}"
        );
        outing.assert_is_sound(true, speed);
    }
}

#[test]
fn it_mostly_hangs_on_a_straight_arm() {
    let mut outing = person(&cliff(9.0), walls::columns(&mut Random::new(3), 15));
    outing.start_near();
    let is_bent = |outing: &Outing, arm: &ik::Limb| {
        let [root, mid, end] = [arm.root(), arm.mid(), arm.end()].map(|it| outing.at(it));
        (mid - root).angle(&(end - mid)).to_degrees() > 60.0
    };
    let bent = (0..900).filter(|_| {
        outing.climb(Heading::along(Y), 1.5 * DT);
        outing.body.arms().iter().all(|arm| is_bent(&outing, arm))
    });
    assert_under!(bent.count() as f64 / 900.0, 0.25);
}

#[test]
fn fingers_close_on_a_hold_and_open_on_the_way() {
    let mut rig = rigs::person();
    for (side, out) in [("l", X), ("r", -X)] {
        for (finger, across) in [("index", 0.02), ("ring", -0.02)] {
            let mut parent = rig.find(&format!("hand_{side}"));
            for (bone, offset) in
                [out * 0.09 + Z * across, out * 0.04, out * 0.03].into_iter().enumerate()
            {
                let name = format!("{finger}{bone}_{side}");
                parent = rig.add(&name, Some(parent), offset, ik::Limit::Unlimited);
            }
        }
    }
    let mut outing = outing(&rig.skeleton(), &cliff(9.0), walls::columns(&mut Random::new(4), 15));
    outing.start_near();
    let (finger, mut bends) =
        (["index0_l", "index1_l", "index2_l"].map(|it| rig.find(it)), [(); 2].map(|()| Vec::new()));
    for _ in 0..400 {
        outing.climb(Heading::along(Y), 1.5 * DT);
        let [knuckle, middle, tip] = finger.map(|it| outing.at(it));
        let is_moving = outing.climber.contacts().next() == Some(Contact::Moving);
        bends[usize::from(is_moving)].push((middle - knuckle).angle(&(tip - middle)).to_degrees());
        // A finger bends toward the rock.
        assert!(is_moving || tip.z >= middle.z - 0.01);
    }
    let [held, moving] = bends.map(|mut it| {
        it.sort_by(f64::total_cmp);
        it[it.len() / 2]
    });
    assert!(held > 60.0 && moving < 5.0, "{held} {moving}");
}

/// A mesh that is all one platform.
struct Ship(TriangleMesh, Isometry3<f64>);

impl Ship {
    fn carried(&self, hit: Hit) -> Hit {
        Hit::new(self.1 * hit.point(), self.1 * hit.normal()).on_platform(7)
    }
}

impl Ground for Ship {
    fn probe(&mut self, probe: &Probe) -> Option<Hit> {
        let back = self.1.inverse();
        let hit = self.0.probe(&Probe::new(
            back * probe.origin(),
            back * *probe.direction() * probe.length(),
        ))?;
        Some(self.carried(hit))
    }

    fn platform(&mut self, _: u64) -> Option<Placement> {
        Some(Placement::new(self.1.translation.vector, self.1.rotation))
    }
}

impl Rock for Ship {
    fn nearest(&mut self, point: Point3<f64>, within: f64) -> Option<Hit> {
        let hit = self.0.nearest(self.1.inverse() * point, within)?;
        Some(self.carried(hit))
    }
}

#[test]
fn it_climbs_moving_rock_as_it_does_still_rock_and_a_clone_does_so_with_no_allocation() {
    let rock = cliff(9.0);
    for holds in [Vec::new(), walls::columns(&mut Random::new(5), 15)] {
        let mut outing = person(&rock, holds);
        outing.start_near();
        outing.climber.set_heading(Heading::stick(0.0, 1.0));
        let (mut ship, mut sailor) =
            (Ship(rock.mesh(), Isometry3::identity()), outing.climber.clone());
        let (mut pose, mut holds) = (outing.pose.clone(), outing.holds.clone());
        for frame in 0..300 {
            let seconds = f64::from(frame) * DT;
            ship.1 = Isometry3::new(Vector::new(9.0, 1.0, 3.0) * seconds, Y * 0.8 * seconds);
            holds
                .iter_mut()
                .zip(&outing.holds)
                .for_each(|(it, still)| *it = still.moved_to(ship.1 * still.position()));
            pose.clone_from(&outing.animated);
            let count = allocation_counter::measure(|| {
                _ = sailor.update(&mut pose, Crag::new(&mut ship, Y, &holds), DT as f32)
            });
            outing.step();
            let root = sailor.placement().point_to_world::<f32>(pose[0].translation);
            // On bare rock, rounding decides which hand goes first, so one climb may be the other's mirror image.
            assert_under!(
                ((ship.1.inverse() * root).coords - outing.pelvis()).yz().norm(),
                0.01,
                frame
            );
            assert_eq!(count.count_total, 0);
        }
        assert_under!(1.2, outing.pelvis().y);
    }
}

#[test]
fn a_spider_keeps_half_its_legs_down_on_its_way_from_the_floor_up_a_wall() {
    let mut outing = outing(
        &builtin("spider"),
        &Boulders::floor().with_box([-9.0, -1.0, 1.5], [9.0, 9.0, 5.0]),
        Vec::new(),
    );
    outing.start_near();
    outing.climber.set_speed(Some(0.4));
    let moving = (0..700).map(|_| {
        outing.climb(Heading::stick(0.0, 1.0), 1.5 * DT);
        outing.climber.contacts().filter(|&it| it != Contact::Rock).count()
    });
    assert!((2..=4).contains(&moving.max().unwrap()));
    assert_under!(1.2, outing.pelvis().y);
    assert_under!(outing.figures.deep.0, 0.005);
}
