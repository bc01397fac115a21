//! From a clip to an animation.

use ik::{Real, Transform, nalgebra::Vector4};
use ik_anim::{Channel, Clip};
use serde_json::json;

use super::{FLOAT, Glb, morphs};
use crate::names;

impl Glb {
    /// Adds a clip, after any others. Its joints and morphs are those that [`Rig::open`](crate::Rig::open) gives
    /// for the file. Each key is written, and the way from one to the next is made linear. A name that
    /// is taken gets a number, and the one that it ends up with is returned.
    pub fn add_clip<T: Real>(&mut self, clip: &Clip<T>) -> String {
        let all = clip.channels();
        let own: Vec<_> = all.iter().filter(|(joint, _)| *joint < self.joints.len()).collect();
        let (mut samplers, mut channels) = (Vec::new(), Vec::new());
        let mut last_times = None::<(Vec<[f32; 1]>, usize)>;
        // An animation needs a channel, and lasts only as long as its longest.
        let resting = own.is_empty().then_some((0, None)).filter(|_| !self.joints.is_empty());
        for (joint, channel) in
            own.into_iter().map(|(joint, channel)| (*joint, Some(channel))).chain(resting)
        {
            let keys = channel
                .map_or(&[][..], Channel::times)
                .iter()
                .copied()
                .filter(|&time| time > T::zero());
            let mut times: Vec<T> =
                [T::zero()].into_iter().chain(keys).chain([clip.duration()]).collect();
            times.dedup_by_key(|time| time.widen() as f32);
            let locals = times.iter().map(|&time| {
                let mut local = self.joints[joint].1.cast();
                channel.into_iter().for_each(|channel| channel.sample(time, &mut local));
                local.cast::<f32>()
            });
            let locals: Vec<_> = locals.collect();
            let (path, output) = self.values(channel, &locals);
            let times: Vec<_> = times.into_iter().map(|time| [time.widen() as f32]).collect();
            let input = last_times
                .take()
                .filter(|(last, _)| *last == times)
                .map_or_else(|| self.bounded_accessor(&times), |(_, input)| input);
            last_times = Some((times, input));

            if self.json["nodes"][self.joints[joint].0].get("matrix").is_some() {
                self.place_node(joint);
            }
            channels.push(json!({"sampler": samplers.len(), "target": {"node": self.joints[joint].0, "path": path}}));
            samplers.push(json!({"input": input, "output": output, "interpolation": "LINEAR"}));
        }
        for (node, sampler) in morphs::samplers(self, clip) {
            channels.push(
                json!({"sampler": samplers.len(), "target": {"node": node, "path": "weights"}}),
            );
            samplers.push(sampler);
        }
        let others = self.json["animations"]
            .as_array()
            .map_or(&[][..], Vec::as_slice)
            .iter()
            .map(|other| other["name"].as_str());
        let name = names::unique(others.chain([Some(clip.name())]).enumerate(), "clip").pop();
        self.push("animations", json!({"name": name, "channels": channels, "samplers": samplers}));
        name.unwrap_or_default()
    }

    fn values<T: Real>(
        &mut self,
        channel: Option<&Channel<T>>,
        locals: &[Transform],
    ) -> (&'static str, usize) {
        let vectors =
            |part: fn(&Transform) -> [f32; 3]| locals.iter().map(part).collect::<Vec<_>>();
        match channel {
            Some(Channel::Translation(_)) => {
                ("translation", self.accessor(FLOAT, &vectors(|local| local.translation.into())))
            }
            Some(Channel::Scale(_)) => {
                ("scale", self.accessor(FLOAT, &vectors(|local| local.scale.into())))
            }
            _ => {
                // Each on the same side as the last, for players that do not take the short way.
                let turns = locals.iter().scan(Vector4::w(), |last: &mut Vector4<f32>, local| {
                    *last = local.rotation.coords.normalize()
                        * 1_f32.copysign(local.rotation.coords.dot(last));
                    Some(<[f32; 4]>::from(*last))
                });
                ("rotation", self.accessor(FLOAT, &turns.collect::<Vec<_>>()))
            }
        }
    }
}
