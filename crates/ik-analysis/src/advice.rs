//! What in a rig will hurt IK, and what to do about it.

use ik::{
    Body, Limb, Limit, ModelTransform, Pose, Real, Skeleton, SolverKind, debug::Standing,
    nalgebra::Vector3,
};
use ik_anim::{Channel, Clip};

use ik_scene::Scene;

/// The degrees of bend under which a limb shows no side, as for the two-bone solver.
const STRAIGHT: f64 = 2.0;
/// Scales that differ by less than this share are an exporter's rounding.
const EVEN: f64 = 1e-3;
/// A frame at a clip's start is no part of its motion if a joint rotates by this many degrees to the
/// next, and by several times what is usual.
const JUMP: f64 = 25.0;
const MOST_NAMED: usize = 6;

struct RigCheck<'a, T: Real> {
    scene: &'a Scene<T>,
    body: &'a Body<T>,
    /// The first frame's input pose.
    input: Pose<T>,
    rest: Vec<ModelTransform<T>>,
}

/// Each thing about the rig that will hurt IK, with its remedy. `body` is from [`body`](Scene::body).
pub fn advice<T: Real>(scene: &Scene<T>, body: &Body<T>) -> Vec<String> {
    let (mut input, mut rest, playback) = (scene.base_pose().clone(), Vec::new(), scene.playback());
    if let Some(clip) = playback.clip {
        scene.rig().clips[clip].sample(T::of(playback.start), &mut input);
    }
    scene.skeleton().model_pose(&scene.skeleton().rest_pose(), &mut rest);
    let check = RigCheck { scene, body, input, rest };
    let advice = [check.straight_limbs(), check.uneven_scale(), check.outside_limits()];
    let clips = scene.rig().clips.iter().enumerate();
    let false_starts = clips.map(|(index, clip)| check.false_start(index, clip));
    advice.into_iter().chain(false_starts).flatten().collect()
}

impl<T: Real> RigCheck<'_, T> {
    fn skeleton(&self) -> &Skeleton<T> {
        self.scene.skeleton()
    }

    fn bone(&self, from: usize, to: usize) -> Vector3<f64> {
        (self.rest[to].position() - self.rest[from].position()).map(T::widen)
    }

    /// From each goal's tip up to its solve's root, with whether that is by two bones and has a pole.
    fn chains(&self) -> impl Iterator<Item = (Vec<usize>, bool, bool)> {
        self.scene.solves().iter().flat_map(move |solve| {
            solve.tips().enumerate().map(move |(goal, tip)| {
                let mut chain = self.skeleton().path(solve.root(), tip).unwrap_or(vec![tip]);
                chain.reverse();
                (chain, solve.solver() == SolverKind::TwoBone, solve.has_pole(goal))
            })
        })
    }

    /// A list of joints in words, or `None` if there are none.
    fn named(&self, joints: impl IntoIterator<Item = usize>) -> Option<String> {
        let joints = std::collections::BTreeSet::from_iter(joints);
        let names: Vec<_> = joints
            .iter()
            .take(MOST_NAMED)
            .map(|&joint| self.skeleton().joints()[joint].name())
            .collect();
        let more = joints.len() - names.len();
        (!names.is_empty()).then(|| {
            names.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
        })
    }

    fn straight_limbs(&self) -> Option<String> {
        let with_pole: Vec<usize> =
            self.chains().filter(|(.., has_pole)| *has_pole).map(|(chain, ..)| chain[0]).collect();
        let detected = self
            .body
            .limbs()
            .filter(|it| !it.is_one_bone() && it.mid() != it.end())
            .map(|limb| [limb.root(), limb.mid(), limb.end()]);
        let solved = self
            .chains()
            .filter(|(chain, is_limb, _)| *is_limb && chain.len() == 3)
            .map(|(chain, ..)| [chain[2], chain[1], chain[0]]);
        let straight = detected.chain(solved).filter(|&[root, mid, end]| {
            let has_side = with_pole.contains(&end)
                || matches!(self.skeleton().joints()[mid].limit(), Limit::Hinge { .. });
            !has_side && self.bone(root, mid).angle(&self.bone(mid, end)).to_degrees() < STRAIGHT
        });
        let preset =
            if self.body.is_humanoid() { r#", or set limits = "anatomical" in [rig]"# } else { "" };
        let learn = if self.scene.rig().clips.is_empty() {
            ""
        } else {
            ", or learn its limits with `ik limits`"
        };
        Some(format!(
            "a limb is straight at rest, with no bend to infer, at {}: give its goal a pole, or the joint a hinge{learn}{preset}",
            self.named(straight.map(|[_, mid, _]| mid))?
        ))
    }

    fn uneven_scale(&self) -> Option<String> {
        let joints = self.skeleton().joints();
        let mut in_chains: Vec<usize> = self
            .body
            .limbs()
            .flat_map(|limb| limb.joints().iter().copied())
            .chain(self.chains().flat_map(|(chain, ..)| chain))
            .collect();
        in_chains.extend(self.body.spine());
        if in_chains.is_empty() {
            in_chains.extend(joints.iter().filter_map(|joint| joint.parent()));
        }
        let is_uneven =
            |scale: Vector3<T>| scale.abs().min().widen() < scale.amax().widen() * (1.0 - EVEN);
        let uneven = in_chains.into_iter().filter(|&joint| {
            is_uneven(self.input[joint].scale) || is_uneven(joints[joint].rest().scale)
        });
        Some(format!(
            "a chain has non-uniform scale at {}, so its bones change length as they turn, and solves are slower and may miss: \
             apply the scale before exporting",
            self.named(uneven)?
        ))
    }

    fn outside_limits(&self) -> Option<String> {
        let joints = self.skeleton().joints();
        let outside = (0..joints.len())
            .filter(|&joint| Standing::of(&joints[joint], &self.input[joint]) == Standing::Outside);
        Some(format!(
            "the input pose is outside its limits at {}, so a solve will snap it inside them: if the limits are too tight, widen them in [limits], and otherwise start from a legal pose, with a clip or a [pose] table",
            self.named(outside)?
        ))
    }

    /// Motion capture often begins with a frame of calibration.
    fn false_start(&self, index: usize, clip: &Clip<T>) -> Option<String> {
        let channels = clip.channels();
        let rotations = || {
            channels.iter().filter_map(|(_, channel)| {
                if let Channel::Rotation(track) = channel { Some(track) } else { None }
            })
        };
        let times = rotations().map(|track| track.times()).max_by_key(|times| times.len())?;
        let step = |span: &[T]| {
            rotations()
                .map(|track| {
                    track.sample(span[0]).angle_to(&track.sample(span[1])).widen().to_degrees()
                })
                .fold(0.0, f64::max)
        };
        let steps: Vec<f64> = times.windows(2).take(24).map(step).collect();
        let mut later = steps.get(4..)?.to_vec();
        later.sort_by(f64::total_cmp);
        let usual = later.get(later.len() / 2)?;
        let start = times[(0..4).rfind(|&key| steps[key] > JUMP.max(usual * 4.0))? + 1].widen();
        let playback = self.scene.playback();
        if playback.clip.is_some_and(|played| played != index || playback.start >= start) {
            return None;
        }
        let (mut pose, mut first) = (self.skeleton().rest_pose(), Vec::new());
        clip.sample(times[0], &mut pose);
        self.skeleton().model_pose(&pose, &mut first);
        let is_out = |arm: &Limb| {
            let line = first[arm.end()].position() - first[arm.root()].position();
            line.normalize().dot(&self.body.up()).abs() < T::of(0.35)
        };
        let what = if self.body.is_humanoid() && self.body.arms().iter().all(is_out) {
            "a T-pose"
        } else {
            // At an animator's frame rate, a snap may be meant.
            ((times[1] - times[0]).widen() < 0.02).then_some("a jump")?
        };
        Some(format!(
            "clip {:?} begins with {what} that is no part of its motion: set time = {} in [rig] to skip it",
            clip.name(),
            (start * 1e4).ceil() / 1e4
        ))
    }
}
