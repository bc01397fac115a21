//! Plays moving goals through a tracked solver, and measures the poses with kinematics of its own.

use ik::{AnyGoal, AnySolver, Pose, Report, SolverKind, SolverSpec, Transform};
use support::{Random, Rig, Vector, excess, widen, world};

pub const CHAINS: [SolverKind; 4] =
    [SolverKind::TwoBone, SolverKind::Ccd, SolverKind::Fabrik, SolverKind::Dls];

/// In percent of the chain's bones, a joint may move this much in a frame beyond four times the goal's step.
pub const MOST_POP: f64 = 4.0;

pub struct Frame {
    pub goal: AnyGoal<f64>,
    pub pose: Pose,
    pub joints: Vec<Vector>,
    pub report: Report,
}

pub struct Play {
    pub rig: Rig,
    pub frames: Vec<Frame>,
}

pub fn solver(rig: &Rig, kind: SolverKind) -> AnySolver {
    let mid = (kind == SolverKind::TwoBone).then_some(1);
    AnySolver::new(&rig.skeleton(), &SolverSpec { mid, ..SolverSpec::new(kind, 0, &[rig.tip()]) })
        .unwrap()
}

pub fn positions<T: ik::Real>(skeleton: &ik::Skeleton<T>, pose: &[Transform<T>]) -> Vec<Vector> {
    let mut above = world(skeleton, pose, 0);
    let below = pose[1..].iter().map(|local| {
        above = above.child(local);
        above.position()
    });
    [world(skeleton, pose, 0).position()].into_iter().chain(below).collect()
}

pub fn at(position: Vector) -> AnyGoal<f64> {
    AnyGoal { position: Some(position.into()), ..AnyGoal::default() }
}

impl Play {
    /// The rig is one line of joints. With no `fps`, each frame is a plain solve.
    pub fn new(
        rig: &Rig,
        kind: SolverKind,
        fps: Option<f64>,
        goals: impl IntoIterator<Item = AnyGoal<f64>>,
    ) -> Self {
        let (mut solver, skeleton) = (solver(rig, kind), rig.skeleton());
        let mut tracker = solver.tracker();
        let frames = goals.into_iter().map(|goal| {
            let mut pose = rig.input();
            let report = match fps {
                Some(fps) => {
                    solver.track(&mut tracker, &mut pose, &[goal.cast()], 1.0 / fps as f32)[0]
                }
                None => solver.solve(&mut pose, &[goal.cast()])[0],
            };
            Frame { goal, joints: positions(&skeleton, &pose), pose, report }
        });
        Self { rig: rig.clone(), frames: frames.collect() }
    }

    fn percent(&self, a: &[Vector], b: &[Vector], excused: f64) -> f64 {
        let farthest = a.iter().zip(b).map(|(a, b)| (a - b).norm()).fold(0.0, f64::max);
        100.0 * (farthest - excused) / self.rig.bones()
    }

    /// The worst pop, as [`MOST_POP`] defines it.
    pub fn pop(&self) -> f64 {
        let pop = |pair: &[Frame]| {
            let step = (pair[0].goal.point().unwrap() - pair[1].goal.point().unwrap()).norm();
            self.percent(&pair[0].joints, &pair[1].joints, 4.0 * step)
        };
        self.frames.windows(2).map(pop).fold(0.0, f64::max)
    }

    /// The share of the frames in which the goal is reached.
    pub fn met(&self) -> f64 {
        self.frames.iter().filter(|it| it.report.reached()).count() as f64
            / self.frames.len() as f64
    }

    /// How far the last frame is from the input, in percent of the bones.
    pub fn drift(&self) -> f64 {
        let input = positions(&self.rig.skeleton(), &self.rig.pose);
        self.percent(&input, &self.frames.last().unwrap().joints, 0.0)
    }

    /// The most degrees by which a joint is outside its limit.
    pub fn excess(&self) -> f64 {
        let locals = self.frames.iter().flat_map(|it| self.rig.joints.iter().zip(it.pose.iter()));
        locals.map(|(joint, local)| excess(joint, &widen(local))).fold(0.0, f64::max)
    }

    /// The most frames in a row that are part of a swing.
    pub fn longest_swing(&self) -> usize {
        let runs = self.frames.split(|it| !it.report.is_swinging_over());
        runs.map(<[_]>::len).max().unwrap_or(0)
    }
}

/// The tip's path in a smooth motion through random legal poses, `seconds` apart, and back to the input, where it rests
/// for a second.
pub fn legal_path(
    rig: &Rig,
    random: &mut Random,
    poses: usize,
    seconds: f64,
    fps: f64,
) -> Vec<Vector> {
    let others = (0..poses).map(|_| rig.randomly_posed(random, 0.8).pose);
    let keys: Vec<_> =
        [rig.pose.clone()].into_iter().chain(others).chain([rig.pose.clone()]).collect();
    let (skeleton, count, mut path) = (rig.skeleton::<f64>(), (seconds * fps) as usize, Vec::new());
    let tip = |pose: &[Transform<f64>]| positions(&skeleton, pose)[rig.tip()];
    for (pair, frame) in keys.windows(2).flat_map(|pair| (0..count).map(move |frame| (pair, frame)))
    {
        let share = (1.0 - (std::f64::consts::PI * frame as f64 / count as f64).cos()) / 2.0;
        // Each quaternion is its rest rotation times a motion, so this blend goes through the middle of the range.
        let between = |(a, b): (&Transform<f64>, &Transform<f64>)| Transform {
            translation: a.translation.lerp(&b.translation, share),
            rotation: a.rotation.nlerp(&b.rotation, share),
            ..*a
        };
        path.push(tip(&Vec::from_iter(pair[0].iter().zip(&pair[1]).map(between))));
    }
    path.extend((0..fps as usize).map(|_| tip(&rig.pose)));
    path
}
