//! One layer at play: the states that it is in, and the pose that they make.

use std::mem::swap;

use ik::Real;
use ik_smooth::Easing;

use super::{
    Compiled, Fade, Layer, Transition,
    clock::{Leaf, Progress, Stride},
    inertia::Inertia,
    mixer::Mixer,
    sample::Sample,
};

/// So many states can fade at once. A transition that would add one more is inertialized instead.
const MOST_VISITS: usize = 4;

/// The mixer remembers so many clips that play at once. Past that, each has little weight to jump with.
const MOST_REMEMBERED: usize = 16;

/// How a layer passes to a new state.
#[derive(Clone, Copy, Debug)]
pub(super) struct Change {
    pub fade: Fade,
    pub seconds: f64,
    pub easing: Easing,
    pub is_interruptible: bool,
}

impl Change {
    /// A change that eases by smoothstep, and can be interrupted.
    pub fn new(fade: Fade, seconds: f64) -> Self {
        Self { fade, seconds, easing: Easing::SmoothStep, is_interruptible: true }
    }
}

/// A stay in a state, which fades in over the earlier ones.
#[derive(Clone, Copy, Debug)]
struct Visit {
    /// How many visits the machine had begun before it.
    serial: u64,
    state: usize,
    /// Whether it stands for the frozen pose.
    is_frozen: bool,
    progress: Progress,
    elapsed: f64,
    seconds: f64,
    easing: Easing,
}

impl Visit {
    fn at_once(state: usize) -> Self {
        let (progress, easing) = (Progress::default(), Easing::Linear);
        Self { serial: 0, state, is_frozen: false, progress, elapsed: 0.0, seconds: 0.0, easing }
    }

    fn share(&self) -> f64 {
        match self.elapsed < self.seconds {
            true => self.easing.apply(self.elapsed / self.seconds).clamp(0.0, 1.0),
            false => 1.0,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Machine<T: Real> {
    /// The first `visit_count` are in use, from the oldest on. The leaves run the other way, from the newest visit's
    /// back.
    visits: [Visit; MOST_VISITS],
    visit_count: usize,
    leaves: Vec<Leaf>,
    leaf_count: usize,
    mixer: Mixer<T>,
    frozen: Sample<T>,
    frozen_weight: f64,
    inertia: Inertia<T>,
    /// Whether the inertia has begun in this frame, and has yet to be measured.
    has_jumped: bool,
    /// Seconds until another transition may start.
    locked: f64,
    /// The poses of the last two frames, and the time between them, if the last was sampled.
    before: Sample<T>,
    last: Sample<T>,
    last_dt: Option<f64>,
}

impl<T: Real> Machine<T> {
    pub fn new(layer: &Layer, rest: &Sample<T>) -> Self {
        let most_leaves = MOST_VISITS * layer.most_leaves;
        Self {
            visits: [Visit::at_once(0); MOST_VISITS],
            visit_count: 1,
            leaves: vec![Leaf::default(); most_leaves],
            leaf_count: 0,
            mixer: Mixer::new(rest.joints.len(), (most_leaves + 1).min(MOST_REMEMBERED)),
            frozen: rest.clone(),
            frozen_weight: 0.0,
            inertia: Inertia::new(rest),
            has_jumped: false,
            locked: 0.0,
            before: rest.clone(),
            last: rest.clone(),
            last_dt: None,
        }
    }

    pub fn reset(&mut self) {
        (self.visits[0], self.visit_count) = (Visit::at_once(0), 1);
        (self.leaf_count, self.locked) = (0, 0.0);
        self.skip();
    }

    fn newest(&self) -> &Visit {
        &self.visits[self.visit_count - 1]
    }

    /// The state that it is in, or is going to.
    pub fn state(&self) -> usize {
        self.newest().state
    }

    pub fn is_in_transition(&self) -> bool {
        self.visit_count > 1 || !self.inertia.is_over()
    }

    pub fn leaves(&self) -> &[Leaf] {
        &self.leaves[..self.leaf_count]
    }

    /// Takes the first transition that is due, if it may, and says whether it did.
    pub fn decide(&mut self, layer: &Layer, parameters: &[f64]) -> bool {
        let Visit { state, progress, .. } = *self.newest();
        let is_due = |it: &&Transition| it.is_due(state, progress.played, parameters);
        let due = layer.transitions.iter().find(is_due).filter(|_| self.locked <= 0.0);
        due.inspect(|transition| self.begin(transition.to.index, transition.change)).is_some()
    }

    pub fn begin(&mut self, state: usize, change: Change) {
        let (arrived, easing) = (Visit::at_once(state), change.easing);
        // What was not shown needs no fading from.
        let seconds = if self.last_dt.is_some() { change.seconds } else { 0.0 };
        self.locked = if change.is_interruptible { 0.0 } else { seconds };
        let arriving = Visit { serial: self.newest().serial + 1, seconds, easing, ..arrived };
        match change.fade {
            Fade::Smooth if seconds > 0.0 && self.visit_count < MOST_VISITS => {
                self.visits[self.visit_count] = arriving;
                self.visit_count += 1;
            }
            Fade::Frozen if seconds > 0.0 => {
                self.frozen.copy_from(&self.last);
                self.mixer.reset();
                self.inertia.begin(0.0, easing);
                self.visits[..2].copy_from_slice(&[Visit { is_frozen: true, ..arrived }, arriving]);
                self.visit_count = 2;
            }
            _ => {
                self.inertia.begin(seconds, easing);
                self.mixer.reset();
                (self.visits[0], self.visit_count, self.has_jumped) = (arrived, 1, seconds > 0.0);
            }
        }
    }

    /// Lets the fades go on by `dt`, and lists the clips that are left with some weight.
    pub fn weigh(&mut self, layer: &Layer, parameters: &[f64], dt: f64) {
        self.locked -= dt;
        self.inertia.advance(dt);
        let visits = &mut self.visits[..self.visit_count];
        visits.iter_mut().for_each(|visit| visit.elapsed += dt);
        let hidden = visits.iter().rposition(|visit| visit.elapsed >= visit.seconds).unwrap_or(0);
        visits.rotate_left(hidden);
        self.visit_count -= hidden;

        let mut left = 1.0;
        (self.leaf_count, self.frozen_weight) = (0, 0.0);
        for (index, visit) in self.visits[..self.visit_count].iter().enumerate().rev() {
            let (state, weight) = (&layer.states[visit.state], left * visit.share());
            left -= weight;
            if visit.is_frozen {
                self.frozen_weight = weight;
                continue;
            }
            // The weight is never quite 0, since a state's clock goes by the weights of its clips.
            state.tree.weigh(parameters, weight.max(1e-12), &mut |clip, own_speed, weight| {
                self.leaves[self.leaf_count] = Leaf {
                    clip,
                    visit: index,
                    state: visit.state,
                    weight,
                    own_speed,
                    state_speed: state.speed.get(parameters),
                    is_looping: state.is_looping,
                    ..Leaf::default()
                };
                self.leaf_count += 1;
            });
        }
    }

    pub fn keep_time(&mut self, compiled: &Compiled<T>, stride: &Stride, dt: f64) {
        for leaves in self.leaves[..self.leaf_count].chunk_by_mut(|a, b| a.visit == b.visit) {
            self.visits[leaves[0].visit].progress.advance(dt, compiled, stride, leaves);
        }
    }

    /// Stands in for [`sample`](Self::sample) while the layer has no weight.
    pub fn skip(&mut self) {
        (self.last_dt, self.has_jumped) = (None, false);
        self.mixer.reset();
        self.inertia.begin(0.0, Easing::Linear);
    }

    /// This frame's pose. The morphs that its clips leave alone are `morphs`.
    pub fn sample(
        &mut self,
        compiled: &Compiled<T>,
        morphs: &[f32],
        dt: f64,
        [now, then, spare]: &mut [Sample<T>; 3],
    ) -> &Sample<T> {
        let Self { leaves, leaf_count, visits, mixer, frozen, frozen_weight, .. } = self;
        let mut mix = |end: usize, dt: f64, sum: &mut Sample<T>| {
            match &leaves[..*leaf_count] {
                [only] if *frozen_weight == 0.0 => {
                    sum.sample_leaf(compiled, only, only.span[end], morphs)
                }
                leaves => {
                    sum.clear();
                    if *frozen_weight > 0.0 {
                        let key = (visits[0].serial, usize::MAX);
                        sum.accumulate(frozen, *frozen_weight, mixer, key);
                    }
                    // Add them from the oldest on, so that a new one cannot change the side that rotations are added
                    // on.
                    for leaf in leaves.iter().rev() {
                        spare.sample_leaf(compiled, leaf, leaf.span[end], morphs);
                        let key = (visits[leaf.visit].serial, leaf.clip);
                        sum.accumulate(spare, leaf.weight, mixer, key);
                    }
                    sum.finish();
                }
            }
            mixer.finish(&mut sum.joints, dt);
        };
        if self.has_jumped {
            mix(0, 0.0, then);
        }
        mix(1, dt, now);
        if self.has_jumped {
            let dts = [self.last_dt.unwrap_or(0.0), dt];
            self.inertia.measure([&self.before, &self.last, then, now], dts);
        }
        self.inertia.apply(now);

        // A frame of no time says nothing of velocity.
        if dt > 0.0 || self.last_dt.is_none() {
            swap(&mut self.before, &mut self.last);
            self.last_dt = Some(if self.last_dt.is_some() { dt } else { 0.0 });
        }
        swap(&mut self.last, now);
        self.has_jumped = false;
        &self.last
    }
}
