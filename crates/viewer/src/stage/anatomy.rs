//! The rig's body, and what is amiss with the rig.

use ik::{Body, Real};
use ik_scene::{AnyScene, Scene};

pub struct Anatomy {
    pub body: Body<f64>,
    /// Whether the body could be found only in a clip.
    pub needs_clip: bool,
    pub advice: Vec<String>,
}

impl Anatomy {
    pub fn of(scene: &AnyScene) -> Self {
        match scene {
            AnyScene::F32(scene) => Self::new(scene),
            AnyScene::F64(scene) => Self::new(scene),
        }
    }

    fn new<T: Real>(scene: &Scene<T>) -> Self {
        let (body, skeleton) = (scene.body(), scene.skeleton());
        let doubts = body.doubts().iter().filter(|_| !body.legs().is_empty());
        let doubts = doubts.map(|&doubt| {
            format!(
                "{}: `ik inspect` shows what to write",
                ik_scene::explain_doubt(doubt, skeleton)
            )
        });
        Self {
            needs_clip: *body.pose() != skeleton.rest_pose()
                || body.doubts().contains(&ik::Doubt::Crooked),
            advice: doubts.chain(ik_analysis::advice(scene, &body)).collect(),
            body: body.cast(),
        }
    }
}
