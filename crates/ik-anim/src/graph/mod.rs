//! Blend trees and state machines, driven by named parameters.
//!
//! A [`Graph`] says what may happen, and is shared. An [`Animator`] is one character's way through it.
//!
//! ```
//! use ik::{Joint, Skeleton, Transform, nalgebra::Vector3};
//! use ik_anim::{Channel, Clip, graph::*};
//!
//! let skeleton = Skeleton::new([Joint::new("pelvis", None, Transform::identity())])?;
//! let held = |name, height: f32| {
//!     let track = ik::smooth::Track::step([(0.0, Vector3::y() * height)]).unwrap();
//!     Clip::new(name, [(0, Channel::Translation(track))])
//! };
//! let body = Layer::new("body")
//!     .state(State::new("stand", Tree::clip("Stand")))
//!     .state(State::new("crouch", Tree::clip("Crouch")))
//!     .transition(Transition::new("stand", "crouch", 0.5).when(Condition::above("fear", 0.5)));
//! let graph = Graph::builder(&skeleton, [held("Stand", 1.0), held("Crouch", 0.5)])
//!     .parameter(Parameter::new("fear", 0.0))
//!     .layer(body)
//!     .build()?;
//!
//! let (mut animator, mut pose) = (Animator::new(&graph), skeleton.rest_pose());
//! animator.update(0.0, &mut pose);
//! animator.set(graph.find_parameter("fear").unwrap(), 1.0);
//! animator.update(0.25, &mut pose);
//! assert_eq!(pose[0].translation.y, 0.75);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod animator;
mod clock;
mod inertia;
mod layer;
mod machine;
mod mixer;
mod playing;
mod sample;
mod transition;
mod tree;
mod turning;

use std::sync::Arc;

pub use animator::Animator;
use ik::{
    Body, Real, Skeleton, Transform,
    feet::{Gait, Planter},
};
pub use layer::{Layer, State};
pub use playing::Playing;
use sample::Sample;
pub use transition::{Condition, Fade, Transition};
use tree::Choices;
pub use tree::{Input, Tree};
use turning::Turning;

use crate::{Cadence, Clip, Error, Mask, Morph, error::require};

/// A number that a game sets, and that a [`Graph`] goes by.
#[derive(Clone, Debug)]
#[must_use]
pub struct Parameter {
    name: String,
    start: f64,
    smooth_time: f64,
}

impl Parameter {
    /// A parameter that has this value until it is first set.
    pub fn new(name: &str, value: f64) -> Self {
        Self { name: name.into(), start: value, smooth_time: 0.0 }
    }

    /// Makes blends, weights and speeds follow it on a spring, so that a jump in it does not jump the pose.
    /// Conditions still see it as it is set.
    pub fn smooth_time(self, seconds: f64) -> Self {
        Self { smooth_time: seconds, ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// Layers of state machines for one skeleton. It never changes, and a clone shares it.
#[derive(Clone, Debug)]
pub struct Graph<T: Real = f32>(Arc<Compiled<T>>);

#[derive(Debug)]
struct Compiled<T: Real> {
    clips: Arc<[Clip<T>]>,
    parameters: Vec<Parameter>,
    layers: Vec<Layer>,
    rest: Sample<T>,
    /// The reference pose of each layer that is additive.
    references: Vec<Option<Sample<T>>>,
    roots: Vec<usize>,
    /// A joint of a leg: a layer moves the feet as much as it moves this.
    hip: Option<usize>,
    /// The gait of each clip that is played, if the graph has feet.
    gaits: Vec<Option<(Gait, Option<Cadence>)>>,
    /// The path of each that turns, if the graph gives the turning.
    turnings: Vec<Option<Turning>>,
}

/// A [`Graph`] in the making.
#[derive(Debug)]
#[must_use]
pub struct GraphBuilder<'a, T: Real = f32> {
    skeleton: &'a Skeleton<T>,
    body: Option<&'a Body<T>>,
    turns: bool,
    clips: Arc<[Clip<T>]>,
    morphs: Vec<f32>,
    parameters: Vec<Parameter>,
    layers: Vec<Layer>,
}

impl<T: Real> Graph<T> {
    /// Begins a graph whose trees can name these clips.
    pub fn builder(
        skeleton: &Skeleton<T>,
        clips: impl Into<Arc<[Clip<T>]>>,
    ) -> GraphBuilder<'_, T> {
        let (morphs, parameters, layers) = Default::default();
        GraphBuilder {
            skeleton,
            body: None,
            turns: false,
            clips: clips.into(),
            morphs,
            parameters,
            layers,
        }
    }

    /// The same layers for nodes outside the skeleton, such as props. An animator of it keeps step with one of this
    /// graph that is given the same parameters and times.
    ///
    /// `clips` has one for each of this graph's, and as long. A mask weighs each node as it does its joint in `joints_above`.
    ///
    /// # Panics
    /// If the number of clips is wrong.
    pub fn for_props<U: Real>(
        &self,
        rest: &[Transform<U>],
        clips: &[Clip<U>],
        joints_above: &[Option<usize>],
    ) -> Graph<U> {
        let (compiled, count) = (&*self.0, self.0.clips.len());
        assert_eq!(clips.len(), count, "each of the graph's clips needs one for the props");
        let mut layers = compiled.layers.clone();
        for layer in &mut layers {
            // The hip's weight comes last, since it decides how much a layer has to say about the stride.
            let joints = joints_above.iter().chain([&compiled.hip]);
            let weights = joints.map(|it| layer.mask.weight(it.unwrap_or(usize::MAX))).enumerate();
            layer.mask = weights.fold(Mask::none(), |mask, (node, it)| mask.with_joint(node, it));
        }
        let rest = Sample::new(rest.into(), Vec::new(), compiled.rest.contacts.len());
        Graph(Arc::new(Compiled {
            references: layers.iter().map(|layer| reference(layer, clips, &rest)).collect(),
            clips: clips.into(),
            parameters: compiled.parameters.clone(),
            roots: Vec::new(),
            hip: compiled.hip.map(|_| joints_above.len()),
            gaits: compiled.gaits.clone(),
            turnings: compiled.turnings.clone(),
            layers,
            rest,
        }))
    }

    /// Its parameters, in the order that they were added.
    pub fn parameters(&self) -> &[Parameter] {
        &self.0.parameters
    }

    /// The index of the parameter with this name. It searches, so keep the answer.
    pub fn find_parameter(&self, name: &str) -> Option<usize> {
        self.0.parameters.iter().position(|parameter| parameter.name == name)
    }

    /// Its layers, from the bottom up.
    pub fn layers(&self) -> &[Layer] {
        &self.0.layers
    }

    /// The index of the layer with this name.
    pub fn find_layer(&self, name: &str) -> Option<usize> {
        self.0.layers.iter().position(|layer| layer.name() == name)
    }

    /// The clips that it was built on.
    pub fn clips(&self) -> &[Clip<T>] {
        &self.0.clips
    }

    /// The gait of the clip with this index, if the graph has [feet](GraphBuilder::feet) and plays it.
    pub fn gait(&self, clip: usize) -> Option<&Gait> {
        self.0.gait(clip)
    }
}

impl<T: Real> Compiled<T> {
    fn gait(&self, clip: usize) -> Option<&Gait> {
        Some(&self.gaits.get(clip)?.as_ref()?.0)
    }

    fn cadence(&self, clip: usize) -> Option<&Cadence> {
        self.gaits[clip].as_ref()?.1.as_ref()
    }
}

impl<'a, T: Real> GraphBuilder<'a, T> {
    /// Adds a parameter.
    pub fn parameter(mut self, parameter: Parameter) -> Self {
        self.parameters.push(parameter);
        self
    }

    /// Adds a layer, over the others.
    pub fn layer(mut self, layer: Layer) -> Self {
        self.layers.push(layer);
        self
    }

    /// Blends the weights of these morphs too.
    pub fn morphs(self, morphs: &[Morph]) -> Self {
        Self { morphs: morphs.iter().map(Morph::rest).collect(), ..self }
    }

    /// Finds each clip's gait on this body's legs. Then walks blend in step, their travel is taken out of the
    /// pose and given as a [velocity](Animator::velocity), and a foot planter can [follow](Animator::motion).
    pub fn feet(self, body: &'a Body<T>) -> Self {
        Self { body: Some(body), ..self }
    }

    /// With [`feet`](Self::feet), also takes the turning out of each clip that ends up facing another way, and gives it as a
    /// [rate](Animator::turn_rate). Such a clip's velocity then follows its path.
    pub fn turning(self) -> Self {
        Self { turns: true, ..self }
    }

    /// # Errors
    /// If a name is unknown or used twice, a layer has no state, a number makes no sense, or the body's feet
    /// cannot be planted.
    pub fn build(self) -> Result<Graph<T>, Error> {
        let Self { skeleton, body, turns, clips, morphs, parameters, mut layers } = self;
        for Parameter { name, start, smooth_time } in &parameters {
            require!(start.is_finite(), "the parameter {name:?} is not finite");
            let is_usable = (0.0..f64::MAX).contains(smooth_time);
            require!(is_usable, "{name:?} needs a smooth time of 0 or more");
        }
        let parameter_names = Choices::new("parameter", parameters.iter().map(Parameter::name))?;
        let clip_names = Choices::with_repeats("clip", clips.iter().map(Clip::name));
        Choices::new("layer", layers.iter().map(Layer::name))?;

        let planter = body.map(|body| Planter::new(skeleton, body)).transpose()?;
        let (mut gaits, mut turnings) = (vec![None; clips.len()], vec![None; clips.len()]);
        for layer in &mut layers {
            let leaves = layer.find(&clip_names, &parameter_names);
            for leaf in leaves.map_err(|why| Error(format!("layer {:?}: {why}", layer.name())))? {
                if let (Some(planter), None) = (&planter, &gaits[leaf]) {
                    let (clip, name) = (&clips[leaf], clips[leaf].name());
                    let gait =
                        clip.gait(planter).map_err(|why| Error(format!("{name:?}: {why}")))?;
                    let cadence = Cadence::new(clip, &gait);
                    gaits[leaf] = Some((gait, cadence));
                    turnings[leaf] =
                        body.filter(|_| turns).and_then(|it| Turning::new(skeleton, it, clip));
                }
            }
        }
        let legs = body.map_or(&[][..], Body::legs);
        let rest = Sample::new(skeleton.rest_pose().to_vec(), morphs, legs.len());
        let joints = skeleton.joints();
        Ok(Graph(Arc::new(Compiled {
            references: layers.iter().map(|layer| reference(layer, &clips, &rest)).collect(),
            roots: (0..joints.len()).filter(|&joint| joints[joint].parent().is_none()).collect(),
            hip: legs.first().map(|leg| leg.root()),
            clips,
            parameters,
            layers,
            rest,
            gaits,
            turnings,
        })))
    }
}

/// The pose that an additive layer is measured from.
fn reference<T: Real>(layer: &Layer, clips: &[Clip<T>], rest: &Sample<T>) -> Option<Sample<T>> {
    let (clip, mut sample) = (&clips[layer.reference.as_ref()?.index], rest.clone());
    clip.sample(T::zero(), &mut sample.joints);
    clip.sample_morphs(T::zero(), &mut sample.morphs);
    Some(sample)
}
