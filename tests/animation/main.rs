//! `ik-anim`: blends, graphs, skinning, compression and retargeting.

mod blends;
mod compression;
mod corpus;
mod footprints;
mod machines;
mod retargeting;
mod skinning;
mod walks;

use std::sync::LazyLock;

use approx::assert_abs_diff_eq;
use ik::{Body, Joint, Pose, Real, Skeleton, Transform};
use ik_anim::{Baker, Clip};
use ik_scene::AnyScene;
use support::{Random, Vector, X, Y, Z, assert_under, degrees_apart, turn, world};

/// A skeleton that can move.
#[derive(Clone)]
struct Figure<T: Real = f32> {
    skeleton: Skeleton<T>,
    body: Body<T>,
    clips: Vec<Clip<T>>,
}

/// The built-in humanoid, whose legs are 0.84 long.
static PERSON: LazyLock<Figure> = LazyLock::new(|| {
    let Ok(AnyScene::F32(scene)) = AnyScene::open("walk") else { panic!("no built-in walk") };
    let (skeleton, clips) = (scene.skeleton().clone(), scene.rig().clips.to_vec());
    Figure { skeleton, body: scene.body(), clips }
});

impl<T: Real> Figure<T> {
    fn clip(&self, name: &str) -> &Clip<T> {
        self.clips.iter().find(|clip| clip.name() == name).unwrap()
    }

    fn at(&self, pose: &[Transform<T>], joint: usize) -> Vector {
        world(&self.skeleton, pose, joint).position()
    }

    fn leg_length(&self) -> f64 {
        let leg = &self.body.legs()[0];
        let [hip, knee, ankle] =
            [leg.root(), leg.mid(), leg.end()].map(|it| self.at(self.body.pose(), it));
        (knee - hip).norm() + (ankle - knee).norm()
    }
}

fn sampled<T: Real>(skeleton: &Skeleton<T>, clip: &Clip<T>, seconds: f64) -> Pose<T> {
    let mut pose = skeleton.rest_pose();
    clip.sample(T::of(seconds), &mut pose);
    pose
}

/// A clip of so many seconds at 60 frames a second, each posed from rest by its time.
fn baked<T: Real>(
    skeleton: &Skeleton<T>,
    name: &str,
    seconds: f64,
    mut act: impl FnMut(f64, &mut Pose<T>),
) -> Clip<T> {
    let mut baker = Baker::new(&skeleton.rest_pose(), 60.0);
    for frame in 0..=(seconds * 60.0).round() as usize {
        let mut pose = skeleton.rest_pose();
        act(frame as f64 / 60.0, &mut pose);
        baker.push(&pose);
    }
    baker.finish(name)
}

/// Unit bones along Y.
fn pole(joints: usize) -> Skeleton<f64> {
    let joint = |index: usize| {
        Joint::new(format!("joint{index}"), index.checked_sub(1), Transform::from_translation(Y))
    };
    Skeleton::new((0..joints).map(joint)).unwrap()
}

#[test]
fn an_animator_plays_on_any_local_pose() {
    use ik_anim::graph::{Animator, Graph, Layer, State, Tree};
    let skeleton = pole(2);
    let clip = baked(&skeleton, "grow", 1.0, |time, pose| pose[1].scale.x = 1.0 + time);
    let layer = Layer::new("all").state(State::new("grow", Tree::clip("grow")));
    let graph = Graph::builder(&skeleton, vec![clip]).layer(layer).build().unwrap();
    let (mut animator, mut array) = (Animator::new(&graph), [Transform::identity(); 2]);
    let recorder = ik::record::Recorder::ring(1.0, 1 << 20);
    let mut character = recorder.character("pole", &skeleton);
    animator.update(0.5, &mut character.record(&mut array, 0.0));
    assert_eq!(array[1].translation, Y);
    assert!((array[1].scale.x - 1.5).abs() < 1e-9);
}
