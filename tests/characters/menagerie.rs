//! Random creatures, as an exporter might write them. Each is built facing +Z with +Y up, and is then disguised.

use ik::{Limit, Pose, nalgebra::Point3};
use support::{Vector, X, Y, Z, turn};

use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Person,
    /// A biped with a level trunk, a tail, and short arms that hang.
    Raptor,
    Quadruped,
    /// Six or eight legs, out to the sides.
    Bug,
    /// A biped whose limbs are one bone each.
    Blocky,
}

/// How a limb ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Child,
    /// The foot hangs from the root. The shin may have a joint that marks its end.
    Loose {
        is_marked: bool,
        has_control: bool,
    },
    /// Only the mesh shows where the shin ends.
    Bare,
}

#[derive(Clone, Copy, Debug)]
pub struct Traits {
    pub kind: Kind,
    pub ending: Ending,
    pub has_toes: bool,
    pub has_poles: bool,
    pub has_spare_chains: bool,
    pub has_helpers: bool,
    pub has_skin: bool,
    /// How many frames its walk has, if it has one.
    pub frames: u32,
}

pub struct Creature {
    pub traits: Traits,
    /// At rest, and then in each frame of a walk.
    pub frames: Vec<Rig>,
    /// Each joint that moves the mesh, with a vertex in model space at rest.
    vertices: Vec<(usize, Vector)>,
    /// The root, the middle and the end of each limb. They come in pairs from front to back, with the left one first.
    pub legs: Vec<[usize; 3]>,
    pub arms: Vec<[usize; 3]>,
    /// The joints of spare chains, each with the one that it copies.
    copies: Vec<[usize; 2]>,
}

impl Traits {
    pub fn plain(kind: Kind, ending: Ending) -> Self {
        let (has_toes, has_skin, frames) = (true, true, 60);
        Self {
            kind,
            ending,
            has_toes,
            has_poles: false,
            has_spare_chains: false,
            has_helpers: false,
            has_skin,
            frames,
        }
    }

    pub fn random(random: &mut Random) -> Self {
        let kind = random.pick(&[
            Kind::Person,
            Kind::Person,
            Kind::Raptor,
            Kind::Quadruped,
            Kind::Quadruped,
            Kind::Bug,
            Kind::Blocky,
        ]);
        let loose =
            Ending::Loose { is_marked: random.chance(0.5), has_control: random.chance(0.3) };
        let ending = match kind {
            Kind::Blocky => Ending::Bare,
            _ => random.pick(&[Ending::Child, Ending::Child, loose, loose, loose, Ending::Bare]),
        };
        let has_spare_chains = kind != Kind::Blocky && random.chance(0.3);
        Self {
            kind,
            ending,
            has_toes: kind != Kind::Bug && random.chance(0.7),
            has_poles: random.chance(0.6),
            has_helpers: random.chance(0.2),
            // Nothing else could show which chain is the real one, or that a bare shin has any length.
            has_skin: has_spare_chains || ending == Ending::Bare || random.chance(0.7),
            frames: 12 * u32::from(random.chance(0.8)),
            has_spare_chains,
        }
    }
}

impl Creature {
    pub fn new(traits: Traits, random: &mut Random) -> Self {
        let mut it = Self {
            traits,
            frames: vec![Rig::default()],
            vertices: Vec::new(),
            legs: Vec::new(),
            arms: Vec::new(),
            copies: Vec::new(),
        };
        let root = it.joint(None, Vector::zeros());
        let [width, trunk, bend, ankle, arm] =
            [(0.1, 0.22), (0.5, 0.9), (0.03, 0.12), (0.06, 0.13), (0.26, 0.4)]
                .map(|(low, high)| random.between(low, high));
        let knee = random.between(0.46, 0.6);
        let leg = |z: f64, bend: f64| {
            [
                Vector::new(width, 1.0, z),
                Vector::new(width, knee, z + bend),
                Vector::new(width, ankle, z),
            ]
        };
        match traits.kind {
            Kind::Person | Kind::Blocky => {
                let top = 1.0 + trunk;
                let spine = it.bones(
                    root,
                    &[1.05, 1.0 + 0.4 * trunk, top - 0.1, top + 0.08, top + 0.18, top + 0.45]
                        .map(|y| Y * y),
                    0.1,
                );
                let (shoulder, out) =
                    (Vector::new(width + 0.12, top, 0.0), turn(Z, random.between(-70.0, 0.0)) * X);
                it.limbs(spine[0], leg(0.0, bend), true);
                it.limbs(
                    spine[2],
                    [shoulder, shoulder + out * arm - Z * 0.02, shoulder + out * 1.9 * arm],
                    false,
                );
            }
            Kind::Raptor => {
                let spine = it.bones(
                    root,
                    &[
                        (1.05, 0.0),
                        (1.1, 0.5 * trunk),
                        (1.15, trunk),
                        (1.35, trunk + 0.2),
                        (1.6, trunk + 0.3),
                        (1.55, trunk + 0.7),
                    ]
                    .map(|(y, z)| Y * y + Z * z),
                    0.12,
                );
                it.bones(
                    spine[0],
                    &[1.0, 2.0, 3.0, 4.0].map(|step| Y * 1.05 - Z * step * 0.5 * trunk),
                    0.06,
                );
                let shoulder = Vector::new(width, 1.0, trunk);
                it.limbs(spine[0], leg(0.0, bend + 0.12), true);
                it.limbs(
                    spine[2],
                    [
                        shoulder,
                        shoulder - Y * 0.75 * arm - Z * 0.05,
                        shoulder - Y * 1.3 * arm + Z * 0.15,
                    ],
                    false,
                );
            }
            Kind::Quadruped => {
                let length = 1.7 * trunk;
                let spine = it.bones(
                    root,
                    &[
                        (1.1, 0.0),
                        (1.1, 0.5 * length),
                        (1.15, length),
                        (1.35, length + 0.2),
                        (1.6, length + 0.35),
                        (1.5, length + 0.75),
                    ]
                    .map(|(y, z)| Y * y + Z * z),
                    0.15,
                );
                it.bones(
                    spine[0],
                    &[1.0, 2.0, 3.0].map(|step| Y * (1.1 - 0.1 * step) - Z * step * 0.25),
                    0.04,
                );
                it.limbs(spine[2], leg(length, -bend), true);
                it.limbs(spine[0], leg(0.0, bend), true);
            }
            Kind::Bug => {
                let pairs = random.pick(&[3, 4]);
                let places: Vec<_> =
                    (0..pairs + 2).map(|it| Y * 0.4 + Z * f64::from(it) * 0.3 * trunk).collect();
                let spine = it.bones(root, &places, 0.12);
                for pair in (0..pairs as usize).rev() {
                    let (hip, out) = (
                        places[pair] + X * width,
                        turn(Y, 25.0 * (0.5 * f64::from(pairs - 1) - pair as f64)) * X,
                    );
                    it.limbs(
                        spine[pair],
                        [hip, hip + out * 0.45 + Y * 2.0 * bend, hip + out * 0.8 - Y * 0.37],
                        true,
                    );
                }
            }
        }
        if traits.has_helpers {
            let bones: Vec<_> =
                it.legs.iter().chain(&it.arms).flat_map(|limb| [limb[0], limb[1]]).collect();
            for bone in bones {
                it.joint(Some(bone), it.at(bone) + random.direction() * random.between(0.0, 0.1));
            }
        }
        it.walk();
        it.loosen(root);
        it
    }

    fn at(&self, joint: usize) -> Vector {
        self.frames[0].world(joint).position()
    }

    fn joint(&mut self, parent: Option<usize>, at: Vector) -> usize {
        let offset = at - parent.map_or(Vector::zeros(), |parent| self.at(parent));
        self.frames[0].add("", parent, offset, Limit::Unlimited)
    }

    /// Gives a joint a box of skin, as far as a point.
    fn flesh(&mut self, joint: usize, to: Vector, radius: f64) {
        let from = self.at(joint);
        let along = (to - from).normalize();
        let side = along.cross(&Vector::ith(along.iamin(), 1.0)).normalize();
        for end in [from, to] {
            for [a, b] in [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]] {
                self.vertices.push((joint, end + (side * a + along.cross(&side) * b) * radius));
            }
        }
    }

    /// A line of joints with skin between them. The last only marks the end.
    fn bones(&mut self, mut parent: usize, places: &[Vector], radius: f64) -> Vec<usize> {
        let mut joints = Vec::new();
        for (index, &at) in places.iter().enumerate() {
            parent = self.joint(Some(parent), at);
            places.get(index + 1).into_iter().for_each(|&to| self.flesh(parent, to, radius));
            joints.push(parent);
        }
        joints
    }

    /// A pair of limbs, from the places of the left one's root, middle and end.
    fn limbs(&mut self, parent: usize, left: [Vector; 3], is_leg: bool) {
        for side in [1.0, -1.0] {
            let [root, mid, end] = left.map(|at| Vector::new(at.x * side, at.y, at.z));
            let Traits { kind, ending, has_toes, .. } = self.traits;
            let bottom = if is_leg { end - Y * end.y } else { end };
            let upper = self.joint(Some(parent), root);
            let limb = if kind == Kind::Blocky {
                self.flesh(upper, bottom, 0.08);
                [upper; 3]
            } else {
                let lower = self.joint(Some(upper), mid);
                let is_bare = is_leg && ending == Ending::Bare;
                self.flesh(upper, mid, 0.06);
                self.flesh(lower, if is_bare { bottom } else { end }, 0.04);
                let last = if is_bare { lower } else { self.joint(Some(lower), end) };
                if !is_leg {
                    self.flesh(last, end + (end - mid) * 0.4, 0.03);
                } else if !is_bare {
                    let ball = bottom + Y * 0.03 + Z * if kind == Kind::Bug { 0.01 } else { 0.16 };
                    self.flesh(last, ball + Z * 0.01, 0.03);
                    if has_toes {
                        self.bones(last, &[ball, ball + Z * 0.08], 0.03);
                    }
                }
                [upper, lower, last]
            };
            for _ in 0..if self.traits.has_spare_chains { 2 } else { 0 } {
                let mut above = parent;
                for (joint, at) in limb.into_iter().zip([root, mid, end]) {
                    above = self.joint(Some(above), at);
                    self.copies.push([above, joint]);
                }
            }
            if self.traits.has_poles {
                let pole = self.joint(Some(0), mid + Z * 0.8);
                self.joint(Some(pole), mid + Z * 0.8 + Y * 0.2);
            }
            if is_leg { &mut self.legs } else { &mut self.arms }.push(limb);
        }
    }

    /// Adds frames in which the limbs swing, and half of the legs are lifted.
    fn walk(&mut self) {
        for frame in 0..self.traits.frames {
            let mut rig = self.frames[0].clone();
            for (index, &[root, mid, end]) in self.legs.iter().chain(&self.arms).enumerate() {
                let phase = (2.0 * f64::from(frame) / f64::from(self.traits.frames)
                    + ((index + index / 2) % 2) as f64)
                    * std::f64::consts::PI;
                let (lift, side) = (phase.cos().max(0.0), if index % 2 == 0 { 1.0 } else { -1.0 });
                rig = match self.traits.kind {
                    Kind::Bug => rig.turned(
                        root,
                        turn(Y * side, 20.0 * phase.sin()) * turn(Z * side, 15.0 * lift),
                    ),
                    _ if root == mid => rig.turned(root, turn(X, -25.0 * phase.sin())),
                    _ => rig
                        .turned(root, turn(X, -20.0 * phase.sin() - 20.0 * lift))
                        .turned(mid, turn(X, 40.0 * lift)),
                };
                if end != mid {
                    rig = rig.turned(end, turn(X, 10.0 * phase.sin()));
                }
            }
            self.copies
                .iter()
                .for_each(|&[copy, joint]| rig.pose[copy].rotation = rig.pose[joint].rotation);
            self.frames.push(rig);
        }
    }

    fn loosen(&mut self, root: usize) {
        let Ending::Loose { is_marked, has_control } = self.traits.ending else { return };
        for rig in &mut self.frames {
            for &[_, knee, foot] in &self.legs {
                if is_marked {
                    rig.add("", Some(knee), rig.joints[foot].rest().translation, Limit::Unlimited);
                }
                let mut parent = root;
                if has_control {
                    let control = rig.add("", Some(foot), Y * -0.05 - Z * 0.05, Limit::Unlimited);
                    (*rig, parent) = (rig.reparented(control, Some(root)), control);
                }
                *rig = rig.reparented(foot, Some(parent));
            }
        }
    }

    /// Hangs a skinned prop from its first arm.
    pub fn hold_a_sword(&mut self) {
        let arm = self.arms[0][0];
        self.frames.truncate(1);
        let sword = self.joint(Some(arm), self.at(arm) - Y * 0.4);
        self.flesh(sword, self.at(sword) + Z, 0.02);
    }

    /// Gives it other axes at every joint and another unit, and turns it as a whole.
    pub fn disguise(&mut self, turn: Rotation, seed: u64) {
        let before = self.frames[0].clone();
        self.frames.iter_mut().for_each(|rig| *rig = disguised(rig, turn, &mut Random::new(seed)));
        let armature = self.frames[0].world(before.joints.len());
        self.vertices.iter_mut().for_each(|(_, at)| *at = armature.point(*at));
    }

    pub fn skeleton(&self) -> Skeleton<f64> {
        self.frames[0].skeleton()
    }

    /// Its skin, if it has one.
    pub fn hints(&self) -> BodyHints {
        let (skeleton, mut model) = (self.skeleton(), Vec::new());
        skeleton.model_pose(&skeleton.rest_pose(), &mut model);
        let vertex = |&(joint, at): &(usize, Vector)| {
            (joint, model[joint].inverse_point(Point3::from(at)).unwrap(), 1.0)
        };
        BodyHints::new().skin(self.vertices.iter().filter(|_| self.traits.has_skin).map(vertex))
    }

    pub fn poses(&self) -> impl Iterator<Item = Pose<f64>> {
        self.frames[1..].iter().map(Rig::input)
    }

    pub fn body(&self, hints: &BodyHints) -> Body<f64> {
        let skeleton = self.skeleton();
        Body::detect_among(&skeleton, &skeleton.rest_pose(), self.poses(), hints).unwrap()
    }
}
