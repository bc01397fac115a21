//! What `ik solve` says of a scene's layers.

use std::io::{self, Write};

use ik::Real;
use ik_anim::graph::Animator;
use serde::Serialize;

use crate::table::{self, number};

/// The summary lists no more changes and events than this.
const MOST_ROWS: usize = 40;

#[derive(Serialize)]
pub struct Layer<'a> {
    name: &'a str,
    state: &'a str,
    in_transition: bool,
    clips: Vec<Clip<'a>>,
}

#[derive(Serialize)]
struct Clip<'a> {
    name: &'a str,
    weight: f64,
    time: f64,
    events: Vec<&'a str>,
}

/// Each layer in the animator's last frame.
pub fn layers<T: Real>(animator: &Animator<T>) -> Vec<Layer<'_>> {
    let layers = animator.graph().layers().iter().enumerate().map(|(index, layer)| Layer {
        name: layer.name(),
        state: layer.states()[animator.state(index)].name(),
        in_transition: animator.is_in_transition(index),
        clips: Vec::new(),
    });
    let mut layers: Vec<_> = layers.collect();
    for playing in animator.playing() {
        layers[playing.layer()].clips.push(Clip {
            name: playing.clip().name(),
            weight: playing.weight(),
            time: playing.seconds().widen(),
            events: playing.events().map(|event| event.name()).collect(),
        });
    }
    layers
}

/// The states that the layers have entered, and the events that they have met.
#[derive(Default)]
pub struct Story {
    states: Vec<String>,
    rows: Vec<[String; 4]>,
    count: usize,
}

impl Story {
    pub fn add<T: Real>(&mut self, time: f64, animator: &Animator<T>) {
        for (index, layer) in layers(animator).into_iter().enumerate() {
            let is_new = self.states.get(index).is_none_or(|last| last != layer.state);
            self.states.resize(self.states.len().max(index + 1), String::new());
            layer.state.clone_into(&mut self.states[index]);
            let events = layer.clips.iter().flat_map(|clip| &clip.events).map(|&event| ["", event]);
            for [state, event] in is_new.then_some([layer.state, ""]).into_iter().chain(events) {
                self.count += 1;
                if self.count <= MOST_ROWS {
                    self.rows.push([number(time), layer.name.into(), state.into(), event.into()]);
                }
            }
        }
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        if self.count > 0 {
            table::write(out, ["seconds", "layer", "enters", "event"], self.rows.clone())?;
            if self.count > MOST_ROWS {
                writeln!(out, "and {} more, which --json has", self.count - MOST_ROWS)?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
