//! A scene's layers and morphs.

use std::ops::RangeInclusive;

use ik::Real;
use ik_anim::graph::Animator;
use ik_scene::Blending;

/// What stays the same.
pub struct LayersInfo {
    /// Each one's name, and the range of its slider. One that a drive sets has no slider.
    pub parameters: Vec<(String, Option<RangeInclusive<f64>>)>,
    /// A steered character's walking speed and top speed.
    pub speeds: Option<[f64; 2]>,
}

/// One frame.
#[derive(Default)]
pub struct LayersState {
    pub parameters: Vec<f64>,
    pub layers: Vec<LayerState>,
}

pub struct LayerState {
    pub name: String,
    /// That which it is in or going to, if it has several.
    pub state: Option<String>,
    pub is_in_transition: bool,
    /// Each one's name and weight.
    pub clips: Vec<(String, f64)>,
}

impl LayersInfo {
    pub(super) fn new<T: Real>(blending: &Blending<T>) -> Self {
        let names = blending.graph().parameters().iter().map(|it| it.name().into());
        let drive = blending.drive();
        let is_free = |index| drive.is_none_or(|it| it.parameter != index);
        let ranges = blending.ranges().enumerate().map(|(index, it)| is_free(index).then_some(it));
        Self {
            parameters: names.zip(ranges).collect(),
            speeds: drive.map(|it| [it.walking_speed, it.top_speed]),
        }
    }
}

impl LayersState {
    pub(super) fn new<T: Real>(animator: &Animator<T>) -> Self {
        let layers =
            animator.graph().layers().iter().enumerate().map(|(index, layer)| LayerState {
                name: layer.name().into(),
                state: (layer.states().len() > 1)
                    .then(|| layer.states()[animator.state(index)].name().into()),
                is_in_transition: animator.is_in_transition(index),
                clips: Vec::new(),
            });
        let mut layers: Vec<_> = layers.collect();
        for playing in animator.playing() {
            let (clips, name) = (&mut layers[playing.layer()].clips, playing.clip().name());
            match clips.iter_mut().find(|(other, _)| other == name) {
                Some((_, weight)) => *weight += playing.weight(),
                None => clips.push((name.into(), playing.weight())),
            }
        }
        for LayerState { clips, .. } in &mut layers {
            clips.retain(|(_, weight)| *weight >= 0.005);
            clips.sort_by(|a, b| b.1.total_cmp(&a.1));
        }
        Self { parameters: animator.parameters().into(), layers }
    }
}
