//! One character's way through a graph.

use ik::{
    LocalPose, Placement, Real,
    feet::{Gait, Motion},
    nalgebra::Vector3,
};
use ik_smooth::{Response, Spring};

use super::{
    Compiled, Fade, Graph, Layer, Playing,
    clock::{Leaf, Stride},
    machine::{Change, Machine},
    mixer::Mixer,
    sample::Sample,
};
use crate::Event;

/// A walk's weight counts this many times over when the clip that leads the feet is chosen, since a clip that stands
/// plans no steps.
const WALK_PRECEDENCE: f64 = 12.0;
/// Another clip takes the lead when it has so many times the weight, so that it does not pass to and fro.
const TAKE_OVER: f64 = 1.3;

/// How much a layer that has no share of the legs counts toward the pace: enough to set it if it walks alone.
const FAINT: f64 = 1e-9;

/// Plays a [`Graph`] for one character. After it is made, it does not allocate.
#[derive(Clone, Debug)]
pub struct Animator<T: Real = f32> {
    graph: Graph<T>,
    /// Each parameter as it was set, and as blends see it.
    given: Vec<f64>,
    smoothed: Vec<f64>,
    springs: Vec<Option<Spring<f64>>>,
    machines: Vec<Machine<T>>,
    /// Each layer has a mixer, which blends it with the layers below.
    mixers: Vec<Mixer<T>>,
    stride: Stride,
    shown: Sample<T>,
    scratch: [Sample<T>; 3],
    /// The clip that the feet follow.
    leader: Option<Leaf>,
    /// The last frame's `dt`, if there has been a frame.
    dt: Option<f64>,
}

impl<T: Real> Animator<T> {
    /// An animator at the start of each layer's first state. Transitions that are due in its first frame are cuts.
    pub fn new(graph: &Graph<T>) -> Self {
        let Compiled { parameters, layers, rest, .. } = &*graph.0;
        let given: Vec<_> = parameters.iter().map(|parameter| parameter.start).collect();
        let springs = parameters.iter().map(|it| {
            (it.smooth_time > 0.0)
                .then(|| Spring::new(it.start, Response::smooth_time(it.smooth_time)))
        });
        Self {
            graph: graph.clone(),
            smoothed: given.clone(),
            given,
            springs: springs.collect(),
            machines: layers.iter().map(|layer| Machine::new(layer, rest)).collect(),
            mixers: vec![Mixer::new(rest.joints.len(), 1); layers.len()],
            stride: Stride::default(),
            shown: rest.clone(),
            scratch: [(); 3].map(|()| rest.clone()),
            leader: None,
            dt: None,
        }
    }

    /// What it plays.
    pub fn graph(&self) -> &Graph<T> {
        &self.graph
    }

    /// Sets the [parameter](Graph::find_parameter) with this index. A value that is not finite is ignored.
    ///
    /// # Panics
    /// If there is no such parameter.
    pub fn set(&mut self, parameter: usize, value: f64) {
        self.given[parameter] = if value.is_finite() { value } else { self.given[parameter] };
    }

    /// Sends a [layer](Graph::find_layer) to one of its [states](Layer::find_state) over so many `seconds`, whatever
    /// its transitions say, as for a blow or a shot. A state that is playing starts again. From there, the
    /// transitions apply as usual.
    ///
    /// # Panics
    /// If there is no such layer or state.
    pub fn play(&mut self, layer: usize, state: usize, fade: Fade, seconds: f64) {
        assert!(state < self.graph.layers()[layer].states.len(), "the layer has no state {state}");
        let seconds = if seconds.is_finite() { seconds.max(0.0) } else { 0.0 };
        self.machines[layer].begin(state, Change::new(fade, seconds));
    }

    /// Makes it as it was when it was new, as for a character that respawns.
    pub fn reset(&mut self) {
        let parameters = self.graph.parameters();
        self.given.iter_mut().zip(parameters).for_each(|(given, it)| *given = it.start);
        self.smoothed.copy_from_slice(&self.given);
        self.machines.iter_mut().for_each(Machine::reset);
        self.mixers.iter_mut().for_each(Mixer::reset);
        self.shown.copy_from(&self.graph.0.rest);
        (self.stride, self.leader, self.dt) = Default::default();
    }

    /// Each parameter, as it was last set.
    pub fn parameters(&self) -> &[f64] {
        &self.given
    }

    /// Goes on by `dt` seconds, and writes every joint's local transform into `pose`, which may be an engine's own. A
    /// `dt` that is negative or not finite counts as 0.
    pub fn update(&mut self, dt: f64, pose: &mut (impl LocalPose<T> + ?Sized)) {
        let dt = if dt.is_finite() { dt.max(0.0) } else { 0.0 };
        let is_first = self.dt.replace(dt).is_none();
        let Self {
            graph, given, smoothed, springs, machines, mixers, stride, shown, scratch, ..
        } = self;
        let compiled = &*graph.0;
        for ((spring, smoothed), &given) in springs.iter_mut().zip(&mut *smoothed).zip(&*given) {
            spring.iter_mut().filter(|_| is_first).for_each(|spring| spring.reset(given));
            // A parameter is held from frame to frame, and does not glide between them.
            spring.iter_mut().for_each(|spring| spring.jump_goal(given));
            *smoothed = spring.as_mut().map_or(given, |spring| spring.update(given, dt));
        }
        for (machine, layer) in machines.iter_mut().zip(&compiled.layers) {
            let most = if is_first { layer.states.len() } else { 1 };
            (0..most).all(|_| machine.decide(layer, given));
            machine.weigh(layer, smoothed, dt);
        }
        let layers = from_the_top(compiled, machines, smoothed);
        let walks = layers.flat_map(|(machine, layer, legs)| {
            let share = legs + FAINT * (layer.weight_at(smoothed).abs().min(1.0) + FAINT);
            machine.leaves().iter().map(move |leaf| Leaf { weight: leaf.weight * share, ..*leaf })
        });
        // A walk sets out with its feet side by side.
        *stride = stride.after(dt, compiled, walks).unwrap_or_default();

        shown.copy_from(&compiled.rest);
        let layers = compiled.layers.iter().zip(&compiled.references);
        for ((machine, mixer), (layer, reference)) in machines.iter_mut().zip(mixers).zip(layers) {
            machine.keep_time(compiled, stride, dt);
            let weight = layer.weight_at(smoothed);
            match reference {
                _ if weight == 0.0 => machine.skip(),
                Some(reference) => {
                    let sample = machine.sample(compiled, &reference.morphs, dt, scratch);
                    shown.add_difference([reference, sample], weight, &layer.mask, mixer);
                }
                None => {
                    let sample = machine.sample(compiled, &shown.morphs, dt, scratch);
                    let legs = leg_share(compiled, layer, smoothed);
                    shown.overlay(sample, weight, &layer.mask, legs, mixer);
                }
            }
            mixer.finish(&mut shown.joints, dt);
        }
        for (joint, local) in shown.joints.iter().enumerate().take(pose.joint_count()) {
            pose.set_translation(joint, local.translation);
            pose.set_rotation(joint, local.rotation);
            pose.set_scale(joint, local.scale);
        }
        self.choose_leader();
    }

    fn choose_leader(&mut self) {
        let (compiled, mut best) = (&*self.graph.0, (0.0, None));
        for (machine, _, share) in from_the_top(compiled, &self.machines, &self.smoothed) {
            for leaf in machine.leaves() {
                let leads = self.leader.is_some_and(|leader| leader.clip == leaf.clip);
                let claim = share
                    * leaf.weight
                    * if leaf.walks(compiled) { WALK_PRECEDENCE } else { 1.0 }
                    * if leads { TAKE_OVER } else { 1.0 };
                best = if claim > best.0 { (claim, Some(*leaf)) } else { best };
            }
        }
        self.leader = best.1;
    }

    /// The weight of each of the graph's [morphs](super::GraphBuilder::morphs).
    pub fn morphs(&self) -> &[f32] {
        &self.shown.morphs
    }

    /// The index of the state that a layer is in, or on its way to.
    ///
    /// # Panics
    /// If there is no such layer.
    pub fn state(&self, layer: usize) -> usize {
        self.machines[layer].state()
    }

    /// Whether a layer is still on its way.
    ///
    /// # Panics
    /// Likewise.
    pub fn is_in_transition(&self, layer: usize) -> bool {
        self.machines[layer].is_in_transition()
    }

    /// The clips that made this frame, with their weights and their events, from the lowest layer up. A layer
    /// that has no weight has none.
    pub fn playing(&self) -> impl Iterator<Item = Playing<'_, T>> {
        let compiled = &*self.graph.0;
        let is_shown =
            |(layer, _): &(usize, _)| compiled.layers[*layer].weight_at(&self.smoothed) != 0.0;
        self.machines.iter().enumerate().filter(is_shown).flat_map(move |(layer, machine)| {
            let (clips, leaves) = (&compiled.clips[..], machine.leaves());
            (0..leaves.len()).rev().map(move |index| Playing { clips, leaves, index, layer })
        })
    }

    /// The events that this frame has passed, in all the clips that are [playing](Self::playing).
    ///
    /// Where several clips of a layer have an event of one name, it comes from just one: the heaviest of the
    /// newest state. So a blend of a walk and a run gives each footstep once.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.playing().flat_map(|playing| playing.events())
    }

    /// How fast the blend travels, in model space and units a second. Turn that into the world and move the
    /// character so, and its feet do not slide. It is zero unless the graph has [feet](super::GraphBuilder::feet).
    pub fn velocity(&self) -> Vector3<f64> {
        self.shown.velocity
    }

    /// How fast the blend turns about the body's up, in right-handed radians a second. Turn the character so. It is zero
    /// unless the graph gives the [turning](super::GraphBuilder::turning).
    pub fn turn_rate(&self) -> f64 {
        self.shown.turn_rate
    }

    /// For each leg, the share of the blend that has its foot down.
    pub fn contacts(&self) -> &[f32] {
        &self.shown.contacts
    }

    /// The gait of the clip that leads the feet, and that clip's time.
    pub fn gait(&self) -> Option<(&Gait, f64)> {
        let Leaf { clip, span, is_looping, .. } = self.leader?;
        Some((self.graph.gait(clip)?, self.graph.clips()[clip].time(span[1], is_looping).widen()))
    }

    /// What a foot planter needs to know of this frame: its time, gait, contacts and velocity. If the character
    /// moves at another [velocity](Motion::velocity), set that on the result.
    pub fn motion(&self, placement: Placement) -> Motion<'_> {
        let velocity = placement.direction_to_world(self.velocity());
        let motion = Motion::new(placement, self.dt.unwrap_or(0.0));
        let motion = motion.contacts(self.contacts()).velocity(velocity);
        self.gait().map_or(motion, |(gait, seconds)| motion.gait(gait, seconds))
    }
}

/// The share of the legs that a layer takes from those below it.
fn leg_share<T: Real>(compiled: &Compiled<T>, layer: &Layer, parameters: &[f64]) -> f64 {
    let hip = compiled.hip.filter(|_| layer.reference.is_none());
    hip.map_or(0.0, |hip| layer.weight_at(parameters) * f64::from(layer.mask.weight(hip)))
}

/// Each layer, with the share of the legs that those above leave it.
fn from_the_top<'a, T: Real>(
    compiled: &'a Compiled<T>,
    machines: &'a [Machine<T>],
    parameters: &'a [f64],
) -> impl Iterator<Item = (&'a Machine<T>, &'a Layer, f64)> + Clone {
    machines.iter().zip(&compiled.layers).rev().scan(1.0, move |left, (machine, layer)| {
        let share = *left * leg_share(compiled, layer, parameters);
        *left -= share;
        Some((machine, layer, share))
    })
}
