//! The player and its trials, with their precision hidden.

use std::{
    any::Any,
    hint::black_box,
    time::{Duration, Instant},
};

use ik::{
    Phase, Real, Reason, Skeleton, SolverKind, Step,
    debug::{BodyStep, Candidate},
    nalgebra::{Point3, Vector3},
};
use ik_scene::{Player, Trial};

use super::{Reaches, SceneInfo, SolvedFrame, climb, frame::Shown};

/// Keeps a trace to about 64 MB.
const MOST_TRACED_POINTS: usize = 2_000_000;

pub(super) trait AnyPlayer: Any + Send {
    fn extent(&self) -> SceneInfo;
    fn copy(&self) -> Box<dyn AnyPlayer>;
    /// The frame that it solved last.
    fn frame(&self) -> Option<usize>;
    fn head_for(&mut self, frame: usize);
    /// Solves the next frame, and gives its index.
    fn advance(&mut self) -> Option<usize>;
    fn preview(&mut self, earlier: &dyn Any);
    /// The footholds that were weighed, or else the holds, in model space.
    fn candidates(&self) -> Vec<Candidate>;
    /// Those of a whole-body solve, or with none, the climber's.
    fn body_steps(&self, solve: Option<usize>) -> Vec<BodyStep>;
    fn steer(&mut self, key: [f64; 3]) -> Result<(), &'static str>;
    fn heading_of(&self, way: Vector3<f64>) -> Option<f64>;
    fn follow_drag(&mut self, earlier: Option<&dyn Any>, dt: f64) -> bool;
    fn let_go(&mut self);
    /// Of the last frame that it solved.
    fn moment(&self, info: &SceneInfo, shown: Shown) -> SolvedFrame;
    fn probe(&self, solve: usize) -> Option<Box<dyn Probe>>;
    fn reaches(&self, limb: usize) -> Reaches;
    /// The last frame as a scene, or only one solve of it.
    fn write(&self, solve: Option<usize>) -> String;
}

/// One solve of one frame.
pub trait Probe: Send {
    /// The fastest of a few runs.
    fn time(&mut self) -> Duration;
    /// Every step, but for the middle of a very long solve.
    fn trace(&mut self) -> Vec<TraceStep>;
    /// Solves with a goal moved. Gives the reason for a miss, and where the joints of `chain` end up.
    fn attempt(
        &mut self,
        goal: usize,
        at: Point3<f64>,
        chain: &[usize],
    ) -> (Option<Reason>, Vec<Point3<f64>>);
}

pub struct TraceStep {
    pub phase: Phase,
    pub iteration: u32,
    pub distance: f64,
    pub joints: Vec<(usize, Point3<f64>)>,
}

impl<T: Real> AnyPlayer for Player<T> {
    fn extent(&self) -> SceneInfo {
        SceneInfo::new(self.scene())
    }

    fn copy(&self) -> Box<dyn AnyPlayer> {
        Box::new(self.clone())
    }

    fn frame(&self) -> Option<usize> {
        self.current().map(|it| it.index())
    }

    fn head_for(&mut self, frame: usize) {
        Player::head_for(self, frame);
    }

    fn advance(&mut self) -> Option<usize> {
        Player::advance(self).map(|it| it.index())
    }

    fn preview(&mut self, earlier: &dyn Any) {
        earlier.downcast_ref().into_iter().for_each(|earlier| Player::preview(self, earlier));
    }

    fn candidates(&self) -> Vec<Candidate> {
        let Some(frame) = self.current() else { return Vec::new() };
        if let Some(state) = frame.climb() {
            return state.climber().candidates().into();
        }
        let mut all = frame.footholds().to_vec();
        all.iter_mut()
            .for_each(|it| it.position = frame.placements()[1].point_to_model(it.position));
        all
    }

    fn body_steps(&self, solve: Option<usize>) -> Vec<BodyStep> {
        let steps = self.current().and_then(|frame| match solve {
            Some(solve) => Some(frame.body_steps(solve).into()),
            None => Some(frame.climb()?.climber().steps().collect()),
        });
        steps.unwrap_or_default()
    }

    fn steer(&mut self, key: [f64; 3]) -> Result<(), &'static str> {
        Player::steer(self, key)
    }

    fn heading_of(&self, way: Vector3<f64>) -> Option<f64> {
        Player::heading_of(self, way)
    }

    fn follow_drag(&mut self, earlier: Option<&dyn Any>, dt: f64) -> bool {
        Player::follow_drag(self, earlier.and_then(|it| it.downcast_ref()), dt)
    }

    fn let_go(&mut self) {
        Player::let_go(self);
    }

    fn moment(&self, info: &SceneInfo, shown: Shown) -> SolvedFrame {
        SolvedFrame::new(self, info, shown)
    }

    fn probe(&self, solve: usize) -> Option<Box<dyn Probe>> {
        let (frame, skeleton) = (self.current()?, self.scene().skeleton());
        let has_steps = self.scene().solves().get(solve)?.solver() != SolverKind::WholeBody;
        let trial = (has_steps && !frame.reports(solve).is_empty()).then(|| frame.trial(solve))?;
        (trial.pose().len() == skeleton.joints().len())
            .then(|| Box::new((trial, skeleton.clone())) as _)
    }

    fn write(&self, solve: Option<usize>) -> String {
        let frame = self.current().expect("a scene has at least one frame");
        solve.map_or_else(|| frame.export(), |solve| frame.write_solve(solve))
    }

    fn reaches(&self, limb: usize) -> Reaches {
        let state = self.current().and_then(|frame| frame.climb());
        state.map_or(Vec::new(), |state| climb::reaches(state, self.scene().skeleton(), limb))
    }
}

impl<T: Real> Probe for (Trial<T>, Skeleton<T>) {
    fn time(&mut self) -> Duration {
        let (begun, mut best) = (Instant::now(), Duration::MAX);
        for _ in 0..16 {
            self.0.rewind();
            let start = Instant::now();
            black_box(self.0.run(&mut ()));
            best = best.min(start.elapsed());
            if begun.elapsed() > Duration::from_micros(400) {
                break;
            }
        }
        best
    }

    fn trace(&mut self) -> Vec<TraceStep> {
        let (mut steps, mut points) = (Vec::new(), 0);
        self.0.rewind();
        self.0.run(&mut |step: &Step<'_, T>| {
            if points < MOST_TRACED_POINTS || step.phase() == Phase::Finish {
                let joints: Vec<_> =
                    step.positions().map(|(joint, at)| (joint, at.map(T::widen))).collect();
                points += joints.len();
                let (phase, iteration) = (step.phase(), step.iteration());
                let distance = step.distance().widen();
                steps.push(TraceStep { phase, iteration, distance, joints });
            }
        });
        steps
    }

    fn attempt(
        &mut self,
        goal: usize,
        at: Point3<f64>,
        chain: &[usize],
    ) -> (Option<Reason>, Vec<Point3<f64>>) {
        let (trial, skeleton) = self;
        trial.rewind();
        trial.move_goal(goal, at.map(T::of));
        let reason = trial.run(&mut ())[goal].miss().map(|miss| miss.reason());
        let mut joint = skeleton.model_transform(trial.pose(), chain[0]);
        let mut positions = vec![joint.position().map(T::widen)];
        for &next in &chain[1..] {
            joint = joint.child(&trial.pose()[next]);
            positions.push(joint.position().map(T::widen));
        }
        (reason, positions)
    }
}
