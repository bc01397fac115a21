//! Judges a biped's feet on a flat floor, from the positions of their joints alone.

use super::*;

/// In legs. A point of a foot that is this near its height at rest is on the floor.
const ON_FLOOR: f64 = 0.005;
const LEAST_FRAMES: usize = 6;

/// Each frame's ankles and toes, 60 frames to a second.
#[derive(Default)]
pub struct Trail(Vec<Vec<Vector>>);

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

fn points<T: Real>(figure: &Figure<T>, pose: &[Transform<T>], at: Vector) -> Vec<Vector> {
    let joints = figure.body.legs().iter().flat_map(|leg| [leg.end(), leg.toe().unwrap()]);
    joints.map(|joint| figure.at(pose, joint) + at).collect()
}

impl Trail {
    /// Of a clip that is carried along at some velocity.
    pub fn of<T: Real>(figure: &Figure<T>, clip: &Clip<T>, velocity: Vector) -> Self {
        let frame = |frame: usize| {
            let seconds = frame as f64 / 60.0;
            points(figure, &sampled(&figure.skeleton, clip, seconds), velocity * seconds)
        };
        Self((0..=(clip.duration().widen() * 60.0) as usize).map(frame).collect())
    }

    pub fn push<T: Real>(&mut self, figure: &Figure<T>, pose: &[Transform<T>], at: Vector) {
        self.0.push(points(figure, pose, at));
    }

    pub fn measure<T: Real>(&self, figure: &Figure<T>) -> Measures {
        let (rest, leg) =
            (points(figure, figure.body.pose(), Vector::zeros()), figure.leg_length());
        let (up, mut found) = (figure.body.up().map(T::widen), Measures::default());
        let height = |frame: &[Vector], point: usize| (frame[point] - rest[point]).dot(&up) / leg;
        for foot in [[0, 1], [2, 3]] {
            let is_down = |frame: &Vec<Vector>| foot.iter().any(|&it| height(frame, it) < ON_FLOOR);
            let runs = self.0.chunk_by(|a, b| is_down(a) == is_down(b));
            for stance in runs.filter(|run| is_down(&run[0]) && run.len() >= LEAST_FRAMES) {
                // A foot rocks on its ankle, and then rises on its toe.
                let step = |pair: &[Vec<Vector>]| {
                    let steps = foot
                        .map(|it| pair[1][it] - pair[0][it])
                        .map(|step| step - up * step.dot(&up));
                    steps[usize::from(steps[1].norm() < steps[0].norm())]
                };
                let mut slid = Vector::zeros();
                for pair in stance.windows(2) {
                    slid += step(pair);
                    found.slip = found.slip.max(slid.norm() / leg);
                }
                found.stances += 1;
            }
            found.depth =
                self.0.iter().map(|frame| -height(frame, foot[1])).fold(found.depth, f64::max);
            let kick = |it: &[Vec<Vector>]| {
                (it[2][foot[0]] - 2.0 * it[1][foot[0]] + it[0][foot[0]]).norm() / leg
            };
            found.kick = self.0.windows(3).map(kick).fold(found.kick, f64::max);
        }
        found
    }
}
