//! A whole frame: sample, blend, solve and skin. `cargo run --example frame -- [FILE IDLE WALK]`.

use ik::{
    Aim, AimGoal, Placement,
    feet::{Footstep, Planter},
    ground::HeightFunction,
    nalgebra::{Matrix4, Point3, Vector3},
};
use ik_anim::{Binding, Clip, Mesh, Skin, graph::*};
use ik_formats::{Meshes, Rig};

const DT: f64 = 1.0 / 60.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let argument = |index, usual: &str| std::env::args().nth(index).unwrap_or(usual.into());
    let [file, idle, walk] =
        [argument(1, "examples/walk.bvh"), argument(2, "rest"), argument(3, "motion")];

    // Once for each kind of character. A clip with no channels is the rest pose.
    let rig = Rig::<f32>::open(&file)?;
    let (skeleton, body) = (&rig.skeleton, rig.body()?);
    let clips: Vec<_> = rig.clips.iter().cloned().chain([Clip::new("rest", [])]).collect();
    let legs = Layer::new("legs")
        .state(State::new("stand", Tree::clip(&idle)))
        .state(State::new("walk", Tree::clip(&walk)))
        .transition(Transition::new("stand", "walk", 0.4).when(Condition::above("stick", 0.1)))
        .transition(Transition::new("walk", "stand", 0.5).when(Condition::below("stick", 0.1)));
    let graph = Graph::builder(skeleton, clips).parameter(Parameter::new("stick", 0.0)).layer(legs);
    let graph = graph.morphs(&rig.morphs).feet(&body).build()?;
    let stick = graph.find_parameter("stick").ok_or("there is no stick")?;

    // A BVH file has no mesh, so the head gets a triangle.
    let head = body.head().ok_or("the character has no head")?;
    let corners = vec![Point3::origin(), Vector3::x().into(), Vector3::y().into()];
    let hat =
        Mesh::rigid(corners, None, vec![[0, 1, 2]], Binding::new(Some(head), Matrix4::identity()))?;
    let meshes = Some(Meshes::open(&file)?.meshes).filter(|it| !it.is_empty()).unwrap_or(vec![hat]);

    // Once for each character.
    let (mut animator, mut planter) = (Animator::new(&graph), Planter::new(skeleton, &body)?);
    let nose = skeleton.model_transform(body.pose(), head).rotation().inverse() * *body.forward();
    let mut gaze = Aim::new(skeleton, head, head)?;
    let (mut pose, mut model, mut skins) =
        (skeleton.rest_pose(), Vec::new(), vec![Skin::default(); meshes.len()]);

    let (up, forward, leg) =
        (body.up().cast::<f64>(), body.forward().cast::<f64>(), planter.leg_length());
    let hill = |at: Point3<f64>| 0.2 * at.coords.dot(&forward).max(0.0);
    let (summit, mut at) = (Point3::from((*forward * 9.0 + *up * 4.0) * leg), Point3::origin());
    for seconds in (0..300).map(|frame| f64::from(frame) * DT) {
        // Sample and blend, and move as the blend does.
        animator.set(stick, (0.5..4.0).contains(&seconds).into());
        animator.update(DT, &mut pose);
        at += animator.velocity() * DT;
        let placement = Placement::at(at.coords + *up * hill(at));

        // Solve.
        if let Some(trouble) =
            planter.update(&mut pose, animator.motion(placement), HeightFunction::new(*up, hill))
        {
            eprintln!("{trouble}");
        }
        gaze.solve(&mut pose, AimGoal::new(nose, placement.point_to_model(summit)));

        // Skin, in model space. A renderer that skins by itself takes `mesh.matrices` instead.
        skeleton.model_pose(&pose, &mut model);
        for (skin, mesh) in skins.iter_mut().zip(&meshes) {
            skin.update(mesh, &model, animator.morphs(), &Matrix4::identity());
        }

        if planter.feet().any(|foot| foot.footstep() == Some(Footstep::Landed)) {
            let state = graph.layers()[0].states()[animator.state(0)].name();
            let vertex = placement.point_to_world(skins[0].positions()[0]);
            println!(
                "{seconds:.2} s, {state}: a foot lands, and the first vertex is at {vertex:.2}"
            );
        }
    }
    Ok(())
}
