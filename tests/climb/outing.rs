//! A character among boulders, which is moved through the character API and measured from its poses alone.

use std::collections::VecDeque;

use ik::{
    Body, Placement, Pose, Skeleton,
    character::{Character, CharacterRig},
    climb::{Climber, Contact, Crag, Heading, Hold, Rest},
    feet::Motion,
    ground::TriangleMesh,
};
use support::{Rotation, Vector, Y, degrees_apart, world};

use crate::boulders::Boulders;

pub const DT: f64 = 1.0 / 60.0;

/// The worst of one measure, with its frame and its joint.
#[derive(Clone, Copy, Debug, Default)]
pub struct Worst(pub f64, pub usize, pub usize);

/// Lengths are in metres and angles in degrees. `docs/climbing.md` says what each is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Figures {
    pub miss: Worst,
    pub deep: Worst,
    pub jump: Worst,
    pub spin: Worst,
    pub jolt: Worst,
    pub shake: Worst,
}

pub struct Outing {
    pub skeleton: Skeleton,
    pub body: Body,
    pub rig: CharacterRig,
    pub character: Character,
    pub climber: Climber,
    pub mesh: TriangleMesh,
    pub holds: Vec<Hold>,
    /// The game's own placement, which follows the climber's.
    pub placement: Placement,
    pub animated: Pose,
    pub pose: Pose,
    pub frame: usize,
    pub figures: Figures,
    /// The joints that are measured, which are those from the pelvis to the head, the hands and the toes.
    pub joints: Vec<usize>,
    /// Each joint's place and rotation in the world in the last three frames, the latest first.
    pub shots: VecDeque<Vec<(Vector, Rotation)>>,
    /// For each joint, its last jolt, and the frames of the last second in which that flipped.
    shakes: Vec<(Vector, VecDeque<usize>)>,
    depth: Box<dyn Fn(Vector) -> f64>,
}

impl Outing {
    /// It stands at the origin and faces +Z, scaled so that its legs are as long as a person's.
    pub fn new(skeleton: &Skeleton, body: &Body, rock: &Boulders, holds: Vec<Hold>) -> Self {
        let rig = CharacterRig::new(skeleton, body).unwrap();
        let climber = rig.climber().unwrap();
        let standing = ik::feet::standing(skeleton, body).unwrap().pose().clone();
        let at = |joint| world(skeleton, &standing, joint).position();
        let length = |it: &ik::Limb| {
            (at(it.root()) - at(it.mid())).norm() + (at(it.mid()) - at(it.end())).norm()
        };
        let scale = 0.86 / body.limbs().map(length).fold(0.0, f64::max);
        let axes = Rotation::face_towards(&body.forward().cast(), &body.up().cast()).inverse();
        let pelvis = body.pelvis().unwrap();
        let root = axes * at(pelvis);
        let (front, floor) =
            (body.limbs().map(ik::Limb::end).chain(body.head()), f64::from(body.floor()));
        let front = front.map(|it| (axes * at(it)).z - 0.15 / scale).fold(root.z, f64::max);
        let origin = -Vector::new(root.x, floor, front) * scale;
        let limbs = body.limbs().flat_map(|it| it.joints().iter().copied().chain(it.toe()));
        let trunk = body.spine().iter().copied().chain([pelvis]).chain(body.head());
        Self {
            joints: limbs.chain(trunk).chain(climber.limbs().iter().copied()).collect(),
            character: rig.character(),
            placement: Placement::new(origin, axes).with_scale([scale; 3]),
            animated: standing.clone(),
            pose: body.pose().clone(),
            skeleton: skeleton.clone(),
            body: body.clone(),
            mesh: rock.mesh(),
            depth: Box::new(rock.gauge()),
            shakes: vec![Default::default(); body.pose().len()],
            shots: VecDeque::new(),
            figures: Figures::default(),
            frame: 0,
            rig,
            climber,
            holds,
        }
    }

    pub fn get_on(&mut self, velocity: Vector) -> Result<(), ik::Error> {
        self.climber.set_placement(self.placement);
        self.climber.get_on(Crag::new(&mut self.mesh, Y, &self.holds), &self.animated, velocity)
    }

    pub fn start_near(&mut self) {
        self.climber.set_placement(self.placement);
        self.climber.start_near(Crag::new(&mut self.mesh, Y, &self.holds), &self.animated).unwrap();
    }

    pub fn update(&mut self) {
        self.pose.clone_from(&self.animated);
        let (motion, crag) =
            (Motion::new(self.placement, DT), Crag::new(&mut self.mesh, Y, &self.holds));
        let report = self.rig.update_climbing(
            &mut self.character,
            &mut self.climber,
            &mut self.pose,
            motion,
            crag,
        );
        assert_eq!(report.trouble(), None);
        self.placement = self.climber.placement();
    }

    pub fn step(&mut self) {
        self.update();
        self.measure();
    }

    pub fn play(&mut self, seconds: f64) {
        (0..(seconds / DT).round() as usize).for_each(|_| self.step());
    }

    /// Climbs until it rests, for at most so many seconds.
    pub fn climb(&mut self, heading: Heading, seconds: f64) -> Option<Rest> {
        self.climber.set_heading(heading);
        (0..(seconds / DT) as usize).find_map(|_| {
            self.step();
            self.climber.rest()
        })
    }

    pub fn at(&self, joint: usize) -> Vector {
        self.shots[0][joint].0
    }

    pub fn pelvis(&self) -> Vector {
        self.at(self.body.pelvis().unwrap())
    }

    pub fn measure(&mut self) {
        let shot = (0..self.pose.len()).map(|joint| {
            let placed = world(&self.skeleton, &self.pose, joint);
            let lineage =
                self.skeleton.lineage(joint).map(|it| self.pose[it].rotation.cast::<f64>());
            let rotation = lineage.fold(Rotation::identity(), |below, it| it * below);
            (
                self.placement.point_to_world::<f64>(placed.position()).coords,
                self.placement.rotation_to_world::<f64>(rotation),
            )
        });
        self.shots.push_front(shot.collect());
        self.shots.truncate(3);
        let (frame, shots, figures) = (self.frame, &self.shots, &mut self.figures);
        let note = |worst: &mut Worst, value: f64, joint: usize| {
            if value > worst.0 || value.is_nan() {
                *worst = Worst(value, frame, joint);
            }
        };
        for &joint in &self.joints {
            let (at, rotation) = shots[0][joint];
            let parent =
                self.skeleton.joints()[joint].parent().filter(|it| self.joints.contains(it));
            for share in [0.0, 0.25, 0.5, 0.75] {
                let point = parent.map_or(at, |it| at.lerp(&shots[0][it].0, share));
                note(&mut figures.deep, (self.depth)(point), joint);
            }
            let [Some(last), Some(before)] = [1, 2].map(|it| shots.get(it).map(|it| it[joint]))
            else {
                continue;
            };
            let (jolt, (last_jolt, flips)) =
                (at - last.0 * 2.0 + before.0, &mut self.shakes[joint]);
            note(&mut figures.jump, (at - last.0).norm(), joint);
            note(&mut figures.spin, degrees_apart(rotation, last.1), joint);
            note(&mut figures.jolt, jolt.norm(), joint);
            flips.retain(|it| it + 60 > frame);
            if flips.back() != Some(&frame) {
                flips.extend((jolt.dot(last_jolt) < -25e-8).then_some(frame));
            }
            *last_jolt = jolt;
            note(&mut figures.shake, flips.len() as f64, joint);
        }
        for (contact, &joint) in self.climber.contacts().zip(self.climber.limbs()) {
            let Contact::Hold(index) = contact else { continue };
            let (from, at) = (self.holds[index].position().coords, shots[0][joint].0);
            let span = self.holds[index].other_end().map_or(Vector::zeros(), |it| it.coords - from);
            let share = ((at - from).dot(&span) / span.norm_squared().max(1e-30)).clamp(0.0, 1.0);
            note(&mut figures.miss, (from + span * share - at).norm(), joint);
        }
        self.frame += 1;
    }
}
