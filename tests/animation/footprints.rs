//! Judges a biped's feet on a flat floor with Y up, from the positions of their joints alone.

use super::*;

/// In legs. A point of a foot that is this near its height at rest is on the floor.
const ON_FLOOR: f64 = 0.005;
const LEAST_FRAMES: usize = 6;

/// Frames, 60 to a second.
#[derive(Default)]
pub struct Trail(Vec<[Foot; 2]>);

/// In legs.
#[derive(Clone, Copy)]
struct Foot {
    /// The ankle and the toe, each from where it is at rest.
    points: [Vector; 2],
    is_down: bool,
}

/// Lengths are in legs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Measures {
    pub stances: usize,
    /// The farthest that a foot's steadier point goes from where it landed, in one stance.
    pub slip: f64,
    /// How far a toe gets under its height at rest.
    pub depth: f64,
    /// The largest change from one frame's step to the next.
    pub kick: f64,
}

impl Trail {
    /// Of a clip that is carried along at some velocity.
    pub fn of(figure: &Figure, clip: &Clip, velocity: Vector) -> Self {
        let mut trail = Self::default();
        for seconds in (0..=(clip.duration() * 60.0) as u32).map(|frame| f64::from(frame) / 60.0) {
            trail.push(
                figure,
                &sampled(&figure.skeleton, clip, seconds),
                velocity * seconds,
                |_| None,
            );
        }
        trail
    }

    /// Where `is_down` does not say of a leg, its foot's height does.
    pub fn push(
        &mut self,
        figure: &Figure,
        pose: &Pose,
        at: Vector,
        is_down: impl Fn(usize) -> Option<bool>,
    ) {
        let moved = |joint| {
            (figure.at(pose, joint) + at - figure.at(figure.body.pose(), joint))
                / figure.leg_length()
        };
        self.0.push([0, 1].map(|index| {
            let leg = &figure.body.legs()[index];
            let points = [leg.end(), leg.toe().unwrap()].map(moved);
            Foot {
                points,
                is_down: is_down(index).unwrap_or(points.iter().any(|it| it.y < ON_FLOOR)),
            }
        }));
    }

    pub fn measure(&self) -> Measures {
        let mut found = Measures::default();
        for leg in [0, 1] {
            let feet: Vec<_> = self.0.iter().map(|frame| frame[leg]).collect();
            let runs = feet.chunk_by(|a, b| a.is_down == b.is_down);
            for stance in runs.filter(|run| run[0].is_down && run.len() >= LEAST_FRAMES) {
                let mut slid = Vector::zeros().xz();
                for pair in stance.windows(2) {
                    // A foot rocks on its ankle, and then rises on its toe.
                    let [ankle, toe] =
                        [0, 1].map(|it| (pair[1].points[it] - pair[0].points[it]).xz());
                    slid += if toe.norm() < ankle.norm() { toe } else { ankle };
                    found.slip = found.slip.max(slid.norm());
                }
                found.stances += 1;
            }
            found.depth = feet.iter().map(|foot| -foot.points[1].y).fold(found.depth, f64::max);
            let kick =
                |it: &[Foot]| (it[2].points[0] - 2.0 * it[1].points[0] + it[0].points[0]).norm();
            found.kick = feet.windows(3).map(kick).fold(found.kick, f64::max);
        }
        found
    }
}
