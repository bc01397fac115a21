//! What a file holds.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

#[cfg(any(feature = "fbx", feature = "urdf"))]
use ik::nalgebra::{UnitQuaternion, Vector3};
use ik::{Body, BodyHints, Limit, Mimic, Placement, Pose, Real, Skeleton};
use ik_anim::{Actor, Clip, Mesh, Morph};

use crate::{
    Error,
    format::{self, Format},
};

const SAMPLED_POSES: usize = 48;

/// A skeleton and its clips, in the file's own units and axes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rig<T: Real = f32> {
    /// Parents come before children, and names are unique: one that the file omits or repeats is
    /// made up.
    pub skeleton: Skeleton<T>,
    /// In the file's order. Their names are unique too. Clones of a rig share them.
    pub clips: Arc<[Clip<T>]>,
    /// The weights of its meshes' morph targets, in the order by which its clips and [`Meshes`] know them.
    pub morphs: Vec<Morph>,
    /// The skeleton's [mimics](Skeleton::mimics), to apply to a pose that a clip or your own code has made.
    pub mimics: Vec<Mimic<T>>,
    /// For a robot, the name of the link that each joint carries. Other rigs have none.
    pub links: Vec<String>,
    /// Takes it from the file's own units and axes to metres with +Y up, as far as the file says what it has.
    pub placement: Placement,
    /// The other files that it names, such as buffers and images.
    pub linked_files: Vec<PathBuf>,
    /// What the file says of its body: its axes, its skin, and a VRM's humanoid map.
    pub hints: BodyHints,
    /// The local pose that its largest skinned mesh was bound in, which need not be the rest pose.
    pub bind_pose: Option<Pose<T>>,
    /// For a VRM, the joints of its humanoid map, each with the name that it has there.
    pub roles: Vec<(usize, String)>,
    /// For a robot, the joints that have a top speed, each with that in radians or metres a second.
    pub top_speeds: Vec<(usize, f64)>,
    /// What was left out or had to be judged, in words.
    pub warnings: Vec<String>,
}

/// The meshes of a rig file, bound to the joints that [`Rig::open`] gives for it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Meshes {
    /// Skinned and rigid alike, with one for each place where the file uses a mesh.
    pub meshes: Vec<Mesh>,
    /// What the file holds that was left out, in words.
    pub warnings: Vec<String>,
}

impl<T: Real> Rig<T> {
    /// Reads a file in the format that its extension names, in any letter case.
    ///
    /// # Errors
    /// If it cannot be read, is damaged anywhere in its skeleton or clips, or is past a size limit.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        format::open(path.as_ref(), |format, bytes| match format {
            #[cfg(feature = "gltf")]
            Format::Gltf => crate::gltf::read(&bytes, path.as_ref()),
            #[cfg(feature = "bvh")]
            Format::Bvh => crate::bvh::read(&bytes),
            #[cfg(feature = "fbx")]
            Format::Fbx => crate::fbx::read(&bytes, path.as_ref()),
            #[cfg(feature = "urdf")]
            Format::Urdf => crate::urdf::read(&bytes),
            #[allow(unreachable_patterns, reason = "reached when a feature is off")]
            other => Err(other.left_out()),
        })
    }

    /// Detects its body, from its rest pose, its skin and its clips. If the rest pose leaves doubts, it takes the frame
    /// of a clip that leaves the fewest, since some motion capture has no usable rest pose.
    ///
    /// # Errors
    /// If the [`hints`](Self::hints) do not fit the skeleton.
    pub fn body(&self) -> Result<Body<T>, ik::Error> {
        let frames =
            |clip| [0.0, 0.25, 0.5, 0.75, 1.0].into_iter().map(move |it| self.pose(clip, it));
        let others = self.clips.first().into_iter().flat_map(frames).chain(self.sampled_poses());
        Body::detect_among(&self.skeleton, &self.skeleton.rest_pose(), others, &self.hints)
    }

    /// Takes its skin and its bind pose from its meshes. Meshes that cannot be read show nothing, and [`Meshes::open`] says why.
    #[cfg(any(feature = "fbx", feature = "gltf"))]
    pub(crate) fn take_skin(&mut self, meshes: Result<Meshes, String>) {
        let influences = meshes.iter().flat_map(|it| &it.meshes).flat_map(Mesh::influences);
        self.hints = std::mem::take(&mut self.hints).skin(influences);
        self.bind_pose =
            meshes.ok().and_then(|it| crate::bind_pose::find(&self.skeleton, &it.meshes));
    }

    /// The index of the joint with exactly this name, or else of the one that carries the [link](Self::links) of
    /// that name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.skeleton.find(name).or_else(|| self.links.iter().position(|link| link == name))
    }

    /// Takes what a file says of its `up`, which is a unit axis, and of its unit of length.
    #[cfg(any(feature = "fbx", feature = "urdf"))]
    pub(crate) fn set_axes(&mut self, up: Option<Vector3<f64>>, metres_per_unit: f64) {
        self.hints = up.map_or_else(BodyHints::new, |up| BodyHints::new().likely_up(up));
        let over = UnitQuaternion::new(Vector3::z() * std::f64::consts::PI);
        let upright = UnitQuaternion::rotation_between(&up.unwrap_or(Vector3::y()), &Vector3::y());
        self.placement =
            Placement::new([0.0; 3], upright.unwrap_or(over)).with_scale([metres_per_unit; 3]);
    }

    /// The rig with its [`body`](Self::body), as a [`Retargeter`](ik_anim::Retargeter) takes it.
    pub fn actor<'a>(&'a self, body: &'a Body<T>) -> Actor<'a, T> {
        let actor = Actor::new(&self.skeleton, body).clips(&self.clips).morphs(&self.morphs);
        let actor = actor.skin(&self.hints).bind_pose(&self.bind_pose);
        actor.roles(&self.roles).top_speeds(&self.top_speeds)
    }

    /// At a share of the way through a clip.
    fn pose(&self, clip: &Clip<T>, share: f64) -> Pose<T> {
        let mut pose = self.skeleton.rest_pose();
        clip.sample(clip.duration() * T::of(share), &mut pose);
        pose
    }

    /// [`Body::anatomical_limits`] for its [`body`](Self::body), with the hinges turned the way that
    /// its clips bend them.
    pub fn anatomical_limits(&self, body: &Body<T>) -> Vec<(usize, Limit<T>)> {
        body.anatomical_limits(&self.skeleton, self.sampled_poses())
    }

    /// Some poses from all through its clips.
    fn sampled_poses(&self) -> impl Iterator<Item = Pose<T>> {
        let each = (SAMPLED_POSES / self.clips.len().max(1)).max(1);
        let shares = (0..each).map(move |part| (part as f64 + 0.5) / each as f64);
        let poses = move |clip| shares.clone().map(move |share| self.pose(clip, share));
        self.clips.iter().take(SAMPLED_POSES).flat_map(poses)
    }
}

impl Meshes {
    /// Reads a file in the format that its extension names, in any letter case. Only glTF and FBX
    /// files have any.
    ///
    /// # Errors
    /// If it cannot be read, is damaged anywhere in its nodes or meshes, or is past a size limit.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        if matches!(Format::of(path.as_ref()), Some(Format::Bvh | Format::Urdf)) {
            return Ok(Self::default());
        }
        format::open(path.as_ref(), |format, _bytes| match format {
            #[cfg(feature = "gltf")]
            Format::Gltf => crate::gltf::read_meshes(&_bytes, path.as_ref()),
            #[cfg(feature = "fbx")]
            Format::Fbx => crate::fbx::read_meshes(&_bytes),
            other => Err(other.left_out()),
        })
    }
}

/// A skeleton with no clips.
impl<T: Real> From<Skeleton<T>> for Rig<T> {
    fn from(skeleton: Skeleton<T>) -> Self {
        Self {
            mimics: skeleton.mimics(),
            skeleton,
            clips: Arc::default(),
            morphs: Vec::new(),
            links: Vec::new(),
            placement: Placement::default(),
            linked_files: Vec::new(),
            hints: BodyHints::new(),
            bind_pose: None,
            roles: Vec::new(),
            top_speeds: Vec::new(),
            warnings: Vec::new(),
        }
    }
}
