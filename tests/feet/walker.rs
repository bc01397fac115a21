//! A body with no clip, moved by a seeded player, and the measures of its walk. Lengths are in legs.

use ik::{
    Body, Placement, Pose, Skeleton,
    feet::{Motion, Planter},
    ground::HeightFunction,
};
use ik_scene::AnyScene;
use support::{Random, Rotation, Vector, turn, world};

#[derive(Clone)]
pub struct Walker {
    pub skeleton: Skeleton,
    pub body: Body,
    pub planter: Planter,
    pub pose: Pose,
    pub dt: f64,
    /// These are along its first left, up and forward.
    pub at: Vector,
    pub velocity: Vector,
    pub degrees: f64,
    /// At 0 the steps are reported, and the pose is left as it stands.
    pub weight: f32,
    pub phases: Vec<f32>,
}

/// One leg in one frame, along the body's first left, up and forward.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leg {
    /// The knee, the ankle and the toe.
    pub joints: [Vector; 3],
    /// The points of the sole that are under the last two as the body stands.
    pub sole: [Vector; 2],
    pub is_planted: bool,
}

pub type Terrain = fn(Vector) -> f64;

pub const FLAT: Terrain = |_| 0.0;
/// Flights of eight stairs, up and down along Z.
pub const STAIRS: Terrain =
    |at| (((at.z / 0.4).floor().rem_euclid(20.0) - 10.0).abs().clamp(1.0, 9.0) - 9.0) * -0.16;
/// Square stones of any height up to 0.16, on rolling ground.
pub const RUBBLE: Terrain = |at| {
    let [x, z] = [at.x + 0.3 * at.z, at.z - 0.3 * at.x].map(|it| (it / 0.55).floor());
    0.16 * ((x * 12.9898 + z * 78.233).sin() * 43758.5).rem_euclid(1.0) + 0.15 * (0.5 * at.x).sin()
};

impl Walker {
    /// `scene` is a built-in's name or a scene's file.
    pub fn new(scene: &str) -> Self {
        let Ok(AnyScene::F32(scene)) = AnyScene::open(scene) else { panic!("no {scene}") };
        let (skeleton, body) = (
            scene.skeleton().clone(),
            scene.walk().map_or_else(|| scene.body(), |it| it.body().clone()),
        );
        Self {
            planter: Planter::new(&skeleton, &body).unwrap(),
            pose: body.pose().clone(),
            skeleton,
            body,
            dt: 1.0 / 60.0,
            at: Vector::zeros(),
            velocity: Vector::zeros(),
            degrees: 0.0,
            weight: 1.0,
            phases: Vec::new(),
        }
    }

    /// The rotation from left, up and forward to the model's own axes.
    fn axes(&self) -> Rotation {
        Rotation::face_towards(&self.body.forward().cast(), &self.body.up().cast())
    }

    pub fn placement(&self) -> Placement {
        let (leg, rotation) = (self.planter.leg_length(), turn(Vector::y(), self.degrees));
        Placement::new(
            self.at * leg - Vector::y() * self.planter.floor(),
            rotation * self.axes().inverse(),
        )
    }

    pub fn step(&mut self, terrain: Terrain) -> Vec<Leg> {
        self.at += self.velocity * self.dt;
        self.at.y = terrain(self.at);
        self.pose.clone_from(self.body.pose());
        let (leg, motion) = (self.planter.leg_length(), Motion::new(self.placement(), self.dt));
        let motion = motion.generated().phases(&self.phases).weight(self.weight);
        let ground = HeightFunction::new(Vector::y(), |at| terrain(at.coords / leg) * leg);
        assert_eq!(self.planter.update(&mut self.pose, motion, ground), None);
        self.legs()
    }

    pub fn walk(&mut self, seconds: f64, terrain: Terrain) -> Vec<Vec<Leg>> {
        (0..(seconds / self.dt) as usize).map(|_| self.step(terrain)).collect()
    }

    pub fn placed(&self, model: Vector) -> Vector {
        self.placement().point_to_world::<f64>(model).coords / self.planter.leg_length()
    }

    pub fn legs(&self) -> Vec<Leg> {
        self.legs_at(self.placement())
    }

    pub fn legs_at(&self, placement: Placement) -> Vec<Leg> {
        let placed =
            |model| placement.point_to_world::<f64>(model).coords / self.planter.leg_length();
        let (up, floor) = (self.axes() * Vector::y(), self.planter.floor());
        let each = self.body.legs().iter().zip(self.planter.feet()).map(|(limb, report)| {
            let [standing, posed] = [self.body.pose(), &self.pose].map(|pose| {
                [limb.mid(), limb.end(), limb.toe().unwrap_or(limb.end())]
                    .map(|it| world(&self.skeleton, pose, it))
            });
            let under = |end: usize| {
                let down = -up * (standing[end].position().dot(&up) - floor);
                posed[end].position()
                    + posed[end].rotation() * (standing[end].rotation().inverse() * down)
            };
            Leg {
                joints: [0, 1, 2].map(|it| placed(posed[it].position())),
                sole: [1, 2].map(|it| placed(under(it))),
                is_planted: report.is_planted(),
            }
        });
        each.collect()
    }

    /// A player who stands, turns on the spot, walks, curves, turns sharply, strafes and backs, at up to this speed.
    pub fn play(
        &mut self,
        seed: u64,
        (seconds, top_speed): (f64, f64),
        terrain: Terrain,
    ) -> Vec<Vec<Leg>> {
        let mut random = Random::new(seed);
        let (mut until, mut speed, mut wanted, mut curve, mut aside, mut spin) =
            (0.3, 0.0, 0.0, 0.0, 0.0, 0.0);
        let count = (seconds / self.dt) as usize;
        let frame = |_| {
            until -= self.dt;
            if until < 0.0 {
                until = random.between(0.5, 2.2);
                speed = if random.chance(0.3) { 0.0 } else { top_speed * random.between(0.3, 1.0) };
                wanted += if random.chance(0.4) { random.between(-170.0, 170.0) } else { 0.0 };
                curve = if random.chance(0.3) { random.between(-110.0, 110.0) } else { 0.0 };
                aside = if random.chance(0.3) { random.between(-180.0, 180.0) } else { 0.0 };
            }
            wanted += curve * self.dt;
            spin += ((8.0 * (wanted - self.degrees)).clamp(-360.0, 360.0) - spin) * self.dt
                / (self.dt + 0.03);
            self.degrees += spin * self.dt;
            let change =
                turn(Vector::y(), self.degrees + aside) * Vector::z() * speed - self.velocity;
            self.velocity += change.cap_magnitude(top_speed / 0.25 * self.dt);
            self.step(terrain)
        };
        (0..count).map(frame).collect()
    }
}

/// The 99th percentile and the worst, in percent.
pub fn summary(figures: impl Iterator<Item = f64>) -> [f64; 2] {
    let mut figures: Vec<_> = figures.map(|it| 100.0 * it.max(0.0)).collect();
    figures.sort_by(f64::total_cmp);
    [figures[figures.len() * 99 / 100], figures[figures.len() - 1]]
}

/// How deep the deepest sole is in each frame. Beside a riser, that is how far it is from the open air.
pub fn sink(frames: &[Vec<Leg>], terrain: Terrain) -> [f64; 2] {
    let depth = |at: Vector| {
        let vertical = terrain(at) - at.y;
        let is_open = |&radius: &f64| {
            (0..8).any(|it| {
                terrain(at + turn(Vector::y(), 45.0 * f64::from(it)) * Vector::x() * radius) <= at.y
            })
        };
        (1..)
            .map(|it| 0.005 * f64::from(it))
            .take_while(|&it| it < vertical)
            .find(is_open)
            .unwrap_or(vertical)
    };
    let deepest = |legs: &Vec<Leg>| {
        let points = legs
            .iter()
            .flat_map(|leg| (0..=4).map(|it| leg.sole[0].lerp(&leg.sole[1], f64::from(it) / 4.0)));
        points.map(depth).fold(0.0, f64::max)
    };
    summary(frames.iter().map(deepest))
}

/// How far a foot slides while it touches the ground, in each such run of frames. It may pivot on either end.
pub fn slip(frames: &[Vec<Leg>], terrain: Terrain) -> [f64; 2] {
    let of_leg = |leg: usize| {
        let touches = move |legs: &Vec<Leg>| {
            legs[leg].is_planted && legs[leg].sole.iter().any(|it| it.y - terrain(*it) < 0.03)
        };
        let runs = frames
            .chunk_by(move |a, b| touches(a) == touches(b))
            .filter(move |run| touches(&run[0]));
        runs.map(move |run| {
            let moved = |it: &[Vec<Leg>]| {
                [1, 2].map(|end| (it[1][leg].joints[end] - it[0][leg].joints[end]).xz().norm())
            };
            run.windows(2).map(moved).map(|[ankle, toe]| ankle.min(toe)).sum()
        })
    };
    summary((0..frames[0].len()).flat_map(of_leg))
}

/// How much nearer than a sole's width any two shins or feet come in each frame. Those that stand nearer count from there.
pub fn crossing(frames: &[Vec<Leg>]) -> [f64; 2] {
    let apart = |legs: &[Leg], [one, other]: [usize; 2]| {
        let bones = |leg: usize| [0, 1].map(|it| [legs[leg].joints[it], legs[leg].joints[it + 1]]);
        let points = bones(one)
            .into_iter()
            .flat_map(|[a, b]| (0..=8).map(move |it| a.lerp(&b, f64::from(it) / 8.0)));
        let distances = points.flat_map(|point| {
            bones(other).map(|[a, b]| {
                let share = (point - a).dot(&(b - a)) / (b - a).norm_squared().max(1e-12);
                (point - a.lerp(&b, share.clamp(0.0, 1.0))).norm()
            })
        });
        distances.fold(0.11, f64::min)
    };
    let pairs: Vec<_> =
        (0..frames[0].len()).flat_map(|one| (0..one).map(move |other| [one, other])).collect();
    let room: Vec<_> = pairs.iter().map(|&pair| apart(&frames[0], pair)).collect();
    summary(frames.iter().map(|legs| {
        pairs.iter().zip(&room).map(|(&it, room)| room - apart(legs, it)).fold(0.0, f64::max)
    }))
}
