//! A tapered capsule that follows one joint.

use std::f32::consts::{FRAC_PI_2, TAU};

use ik::{
    Skeleton,
    nalgebra::{UnitQuaternion, Vector3},
};

const SIDES: u32 = 16;
/// The rings on each rounded end.
const RINGS: u32 = 6;

/// Places are in model space, at rest.
#[derive(Clone, Copy)]
pub struct Capsule {
    pub joint: u8,
    pub origin: Vector3<f32>,
    pub ends: [Vector3<f32>; 2],
    pub radii: [f32; 2],
    /// How many times as wide it is along X.
    pub width: f32,
    pub colour: [f32; 3],
}

#[derive(Default)]
pub struct Vertices {
    pub positions: Vec<Vector3<f32>>,
    pub normals: Vec<Vector3<f32>>,
    pub colours: Vec<Vector3<f32>>,
    pub joints: Vec<u8>,
    pub indices: Vec<u32>,
}

impl Capsule {
    /// From the joint that it follows to another.
    pub fn along(
        skeleton: &Skeleton,
        from: &str,
        to: &str,
        radii: [f32; 2],
        colour: [f32; 3],
    ) -> Self {
        let joints = [from, to].map(|name| skeleton.find(name).expect("the rig has it"));
        let ends =
            joints.map(|it| skeleton.model_transform(&skeleton.rest_pose(), it).position().coords);
        Self { joint: joints[0] as u8, origin: ends[0], ends, radii, width: 1.0, colour }
    }

    /// Only from one share of its length to another.
    pub fn trimmed(self, from: f32, to: f32) -> Self {
        Self { ends: [from, to].map(|it| self.ends[0].lerp(&self.ends[1], it)), ..self }
    }

    /// Between two offsets from its joint.
    pub fn between(self, from: [f32; 3], to: [f32; 3]) -> Self {
        Self { ends: [from, to].map(|it| self.origin + Vector3::from(it)), ..self }
    }

    pub fn widened(self, width: f32) -> Self {
        Self { width, ..self }
    }

    pub fn add_to(&self, mesh: &mut Vertices) {
        let (axis, stretch) = (self.ends[1] - self.ends[0], Vector3::new(self.width, 1.0, 1.0));
        // The second vector only has to lie along no bone.
        let (frame, first) = (
            UnitQuaternion::face_towards(&axis, &Vector3::new(0.3, 0.5, 0.81)),
            mesh.positions.len() as u32,
        );
        for ring in 0..2 * RINGS {
            let end = ring / RINGS;
            let latitude = FRAC_PI_2 * ((ring - end) as f32 / (RINGS - 1) as f32 - 1.0);
            for side in 0..SIDES {
                let (sine, cosine) = (TAU * side as f32 / SIDES as f32).sin_cos();
                let out = frame
                    * Vector3::new(cosine * latitude.cos(), sine * latitude.cos(), latitude.sin());
                mesh.positions.push(
                    self.ends[end as usize]
                        + out.component_mul(&stretch) * self.radii[end as usize],
                );
                mesh.normals.push(out.component_div(&stretch).normalize());
                mesh.colours.push(self.colour.into());
                mesh.joints.push(self.joint);
                if ring > 0 {
                    let [a, b] = [side, (side + 1) % SIDES].map(|it| first + ring * SIDES + it);
                    mesh.indices.extend([a - SIDES, b - SIDES, b, a - SIDES, b, a]);
                }
            }
        }
    }
}
