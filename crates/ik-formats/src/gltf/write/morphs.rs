//! Morph targets, and the channels that move their weights.

use std::collections::HashMap;

use ik::Real;
use ik_anim::{Clip, Mesh, Morph};
use serde_json::{Value, json};

use super::{FLOAT, Glb};

/// A node, and the index and the weight at rest of each of its morphs.
pub(super) type Morphed = (usize, Vec<(usize, f32)>);

/// Gives a node's mesh, whose one primitive was made from `mesh`, its targets.
pub(super) fn add_targets(glb: &mut Glb, [node, shape]: [usize; 2], mesh: &Mesh, morphs: &[Morph]) {
    if mesh.targets().is_empty() {
        return;
    }
    let mut targets = Vec::new();
    for target in mesh.targets() {
        let [mut positions, mut normals] = [(); 2].map(|()| vec![[0.0; 3]; mesh.vertex_count()]);
        for &(vertex, position, normal) in target.offsets() {
            (positions[vertex as usize], normals[vertex as usize]) =
                (position.into(), normal.into());
        }
        targets.push(json!({"POSITION": glb.bounded_accessor(&positions), "NORMAL": glb.accessor(FLOAT, &normals)}));
    }
    let own = || mesh.targets().iter().map(|target| (target.morph(), &morphs[target.morph()]));
    let shape = &mut glb.json["meshes"][shape];
    shape["primitives"][0]["targets"] = targets.into();
    shape["weights"] = own().map(|(_, morph)| morph.rest()).collect();
    shape["name"] = own().next().map(|(_, morph)| morph.mesh()).into();
    shape["extras"]["targetNames"] = own().map(|(_, morph)| morph.name()).collect();
    glb.morphed.push((node, own().map(|(index, morph)| (index, morph.rest())).collect()));
}

/// A sampler for each node whose weights the clip moves.
pub(super) fn samplers<T: Real>(glb: &mut Glb, clip: &Clip<T>) -> Vec<(usize, Value)> {
    let (tracks, mut samplers) = (clip.morphs(), Vec::new());
    let tracks: HashMap<_, _> = tracks.iter().map(|(morph, track)| (*morph, track)).collect();
    for (node, morphs) in glb.morphed.clone() {
        let own = morphs.iter().filter_map(|(morph, _)| tracks.get(morph));
        let mut times: Vec<_> =
            own.flat_map(|track| track.times()).map(|time| time.max(0.0)).collect();
        if times.is_empty() {
            continue;
        }
        times.extend([0.0, clip.duration().widen() as f32]);
        times.sort_by(f32::total_cmp);
        times.dedup();
        let weight = |time: f32, (morph, rest): &(usize, f32)| {
            [tracks.get(morph).map_or(*rest, |it| it.sample(time))]
        };
        let weights: Vec<_> =
            times.iter().flat_map(|&time| morphs.iter().map(move |it| weight(time, it))).collect();
        let (input, output) =
            (glb.bounded_accessor::<1>(times.as_chunks().0), glb.accessor(FLOAT, &weights));
        samplers.push((node, json!({"input": input, "output": output, "interpolation": "LINEAR"})));
    }
    samplers
}
