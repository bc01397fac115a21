//! Morph targets, and the channels that move their weights.

use ik::Real;
use ik_anim::{Clip, Mesh, Morph};
use serde_json::{Value, json};

use super::{
    Component, Glb,
    clips::{Animation, Keys, Layout},
};

/// A node, and the index and the weight at rest of each of its morphs.
pub(super) type Morphed = (usize, Vec<(usize, f32)>);

impl Glb {
    /// Gives `shape`, whose one primitive was made from `mesh`, its targets. `node` will show it.
    pub(super) fn add_targets(
        &mut self,
        shape: &mut Value,
        node: usize,
        mesh: &Mesh,
        morphs: &[Morph],
    ) {
        if mesh.targets().is_empty() {
            return;
        }
        let mut targets = Vec::new();
        for target in mesh.targets() {
            let [mut positions, mut normals] =
                [(); 2].map(|()| vec![[0.0; 3]; mesh.vertex_count()]);
            for &(vertex, position, normal) in target.offsets() {
                (positions[vertex as usize], normals[vertex as usize]) =
                    ((position * self.metres_per_unit).into(), normal.into());
            }
            targets.push(json!({"POSITION": self.bounded_accessor(&positions), "NORMAL": self.accessor(Component::F32, &normals)}));
        }
        let own = || mesh.targets().iter().map(|target| (target.morph(), &morphs[target.morph()]));
        shape["primitives"][0]["targets"] = targets.into();
        shape["weights"] = own().map(|(_, morph)| morph.rest()).collect();
        shape["name"] = own().next().map(|(_, morph)| morph.mesh()).into();
        shape["extras"]["targetNames"] = own().map(|(_, morph)| morph.name()).collect();
        self.morphed.push((node, own().map(|(index, morph)| (index, morph.rest())).collect()));
    }

    /// Adds one for each node whose weights the clip moves.
    pub(super) fn add_morph_channels<T: Real>(
        &mut self,
        animation: &mut Animation,
        clip: &Clip<T>,
    ) {
        let tracks = clip.morphs();
        let tracks = tracks.iter().map(|(morph, track)| (*morph, track)).collect();
        for (node, morphs) in self.morphed.clone() {
            if let Some(keys) = Keys::of_numbers(&morphs, &tracks, animation.duration) {
                let layout = Layout { width: 1, is_flag: false };
                self.add_channel(animation, json!({"node": node, "path": "weights"}), keys, layout);
            }
        }
    }
}
