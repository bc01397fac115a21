//! What stays the same through a scene's frames.

use std::{
    collections::{BTreeMap, HashMap},
    ops::RangeInclusive,
    sync::Arc,
};

use ik::{
    Real, Skeleton, SolverKind,
    nalgebra::{Point3, Vector3},
};
use ik_scene::{Recording, Scene, Solve};

use super::{ClimbInfo, GoalId, LayersInfo, WalkInfo};

const PATH_PARTS: usize = 96;

pub struct SceneInfo {
    pub skeleton: Skeleton<f64>,
    /// About how large the skeleton is at rest, in model units. Above 0.
    pub size: f64,
    /// What most joints' names begin with, such as `mixamorig:`, which is not shown.
    prefix: String,
    pub solves: Vec<SolveInfo>,
    pub walk: Option<WalkInfo>,
    pub climb: Option<ClimbInfo>,
    /// For each joint, whether it is in some goal's chain, or in a planted leg.
    in_a_chain: Vec<bool>,
    /// For each joint, whether it only carries the character from the origin, as a "root" does. Its
    /// bones are no part of the body.
    pub is_stand: Vec<bool>,
    pub frames: usize,
    pub fps: f64,
    pub clip: Option<usize>,
    pub clip_names: Vec<String>,
    pub layers: Option<LayersInfo>,
    /// Each name, with the first morph that has it.
    pub morphs: BTreeMap<String, usize>,
    pub warnings: Vec<String>,
    pub replay: Option<Replay>,
}

/// The recording that a scene plays.
pub struct Replay {
    pub recording: Arc<Recording>,
    pub character: usize,
    pub is_changed: bool,
}

pub struct SolveInfo {
    pub kind: SolverKind,
    /// For each goal, the joints from the root to its tip.
    pub chains: Vec<Vec<usize>>,
    /// For each goal, how many of those come before its own branch.
    shared: Vec<usize>,
    /// For each goal, points along its path, if it moves.
    pub paths: Vec<Vec<Point3<f64>>>,
}

impl SceneInfo {
    pub(super) fn new<T: Real>(scene: &Scene<T>) -> Self {
        let skeleton = scene.skeleton().cast::<f64>().expect("f64 holds any skeleton");
        let solves: Vec<_> =
            scene.solves().iter().map(|solve| SolveInfo::new(solve, &skeleton)).collect();
        let mut in_a_chain = vec![false; skeleton.joints().len()];
        solves
            .iter()
            .flat_map(|solve| solve.chains.iter().flatten())
            .for_each(|&joint| in_a_chain[joint] = true);
        let walk = scene.walk().map(WalkInfo::new);
        for leg in walk.iter().flat_map(|walk| &walk.legs) {
            let joints = skeleton.path(leg.root(), leg.toe().unwrap_or(leg.end()));
            joints.into_iter().flatten().for_each(|joint| in_a_chain[joint] = true);
        }
        let mut model = Vec::new();
        skeleton.model_pose(&skeleton.rest_pose(), &mut model);
        let size =
            model.iter().map(|it| (it.position() - model[0].position()).norm()).fold(0.0, f64::max);
        let mut has_child = vec![false; model.len()];
        let bones =
            skeleton.joints().iter().filter(|joint| joint.rest().translation != Vector3::zeros());
        let parents = bones.filter_map(|joint| joint.parent());
        let branches =
            parents.filter(|&parent| std::mem::replace(&mut has_child[parent], true)).count() > 0;
        let middle =
            model.iter().map(|it| it.position().coords).sum::<Vector3<f64>>() / model.len() as f64;
        // Motion capture rests with its hips at the origin.
        let has_stand = branches && middle.norm() > size * 0.3;
        let is_stand = |joint: usize| {
            has_stand && !in_a_chain[joint] && model[joint].position().coords.norm() < size * 0.01
        };
        let morphs = scene.rig().morphs.iter().enumerate().rev();
        Self {
            is_stand: (0..model.len()).map(is_stand).collect(),
            size: if size.is_normal() { size } else { 1.0 },
            prefix: shared_prefix(&skeleton).into(),
            frames: scene.frame_count(),
            fps: scene.fps(),
            clip: scene.playback().clip,
            clip_names: scene.rig().clips.iter().map(|clip| clip.name().into()).collect(),
            layers: scene.blending().map(LayersInfo::new),
            morphs: morphs.map(|(index, it)| (it.name().into(), index)).collect(),
            warnings: scene.warnings(),
            replay: scene.recording().map(|(recording, character)| Replay {
                recording: recording.clone(),
                character,
                is_changed: scene.changes_recording(),
            }),
            skeleton,
            solves,
            walk,
            climb: scene.climb().map(|it| ClimbInfo::new(it.face(), it.limbs(), it.holds())),
            in_a_chain,
        }
    }

    pub fn name(&self, joint: usize) -> &str {
        self.skeleton.joints()[joint].name()
    }

    /// A joint's name as it is shown.
    pub fn label(&self, joint: usize) -> &str {
        let name = self.name(joint);
        name.strip_prefix(&self.prefix).filter(|it| !it.is_empty()).unwrap_or(name)
    }

    /// A sentence with the joints' names in it as they are shown.
    pub fn shortened(&self, words: &str) -> String {
        if self.prefix.is_empty() { words.into() } else { words.replace(&self.prefix, "") }
    }

    /// Whether there are solves or feet, and this joint is in none of their chains. A climber has no idle joints.
    pub fn is_idle(&self, joint: usize) -> bool {
        (!self.solves.is_empty() || self.walk.is_some())
            && self.climb.is_none()
            && !self.in_a_chain[joint]
    }

    /// Whether it climbs a wall that can be edited, as a recorded one cannot.
    pub fn has_own_holds(&self) -> bool {
        self.climb.is_some() && self.replay.is_none()
    }

    pub fn chain(&self, id: GoalId) -> &[usize] {
        &self.solves[id.solve].chains[id.goal]
    }

    /// The end of a goal's chain that no other goal of its solve hangs from, and at least its last bone.
    pub fn branch(&self, id: GoalId) -> &[usize] {
        &self.chain(id)[self.solves[id.solve].shared[id.goal]..]
    }

    /// The joints from `root` down to `tip`, if it is below.
    pub fn chain_between(&self, root: usize, tip: usize) -> Option<Vec<usize>> {
        self.skeleton.path(root, tip).ok()
    }

    /// In a recording, on the game's clock.
    pub fn time_of(&self, frame: usize) -> f64 {
        let recorded =
            self.replay.as_ref().and_then(|it| it.recording.time_of(it.character, frame));
        recorded.unwrap_or(frame as f64 / self.fps)
    }

    /// Among these frames. A game's clock need not be even, or even go forward.
    pub fn nearest_frame(&self, seconds: f64, frames: RangeInclusive<usize>) -> usize {
        let gap = |frame: &usize| (self.time_of(*frame) - seconds.min(1e15)).abs();
        frames.rev().min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0)
    }
}

/// The longest start that ends in a separator, and that three in four of a skeleton's names have. A small skeleton has none.
fn shared_prefix(skeleton: &Skeleton<f64>) -> &str {
    let mut counts = HashMap::<&str, usize>::new();
    for name in skeleton.joints().iter().map(|joint| joint.name()) {
        for (at, _) in name.match_indices([':', '|', '_', '-', ' ']).take(4) {
            *counts.entry(&name[..=at]).or_default() += 1;
        }
    }
    let least = (skeleton.joints().len() * 3).div_ceil(4).max(12);
    // What is left of a numbered name, such as `joint_3`, would say nothing.
    let leaves_words = |prefix: &&str| {
        let mut rests = skeleton.joints().iter().filter_map(|it| it.name().strip_prefix(prefix));
        rests.all(|rest| rest.starts_with(char::is_alphabetic))
    };
    let shared = counts.into_iter().filter(|it| it.1 >= least).map(|it| it.0);
    shared.filter(leaves_words).max_by_key(|it| it.len()).unwrap_or_default()
}

impl SolveInfo {
    fn new<T: Real>(solve: &Solve<T>, skeleton: &Skeleton<f64>) -> Self {
        let path = |goal| {
            let track = solve.path(goal).filter(|track| track.end() > T::zero());
            let parts = track.into_iter().flat_map(|track| {
                (0..=PATH_PARTS)
                    .map(|part| track.sample(track.end() * T::of(part as f64 / PATH_PARTS as f64)))
            });
            parts.map(|at| at.map(T::widen).into()).collect()
        };
        let chain = |tip| skeleton.path(solve.root(), tip).unwrap_or(vec![tip]);
        let chains: Vec<Vec<usize>> = solve.tips().map(chain).collect();
        let mut users = HashMap::<usize, usize>::new();
        chains.iter().flatten().for_each(|&joint| *users.entry(joint).or_default() += 1);
        let shared = |chain: &Vec<usize>| {
            let own = users[&chain[chain.len() - 1]];
            let shared = chain.iter().take_while(|joint| users[joint] > own).count();
            shared.min(chain.len().saturating_sub(2))
        };
        Self {
            kind: solve.solver(),
            shared: chains.iter().map(shared).collect(),
            chains,
            paths: (0..solve.tips().count()).map(path).collect(),
        }
    }
}
