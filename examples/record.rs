//! A small game with three faults in its IK, recorded for `ik replay` and the viewer.
//!
//! ```sh
//! cargo run --example record -- faults.ikrec            # add --fixed to leave the faults out
//! cargo run --release -- replay faults.ikrec
//! ```

use std::{error::Error, f32::consts::PI, fs::File};

use ik::{
    Aim, AimGoal, Goal, Joint, Limit, Skeleton, Transform, TwoBone, nalgebra::Vector3,
    record::Recorder,
};

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, paths): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|it| it == "--fixed");
    let path = paths.first().map_or(std::env::temp_dir().join("faults.ikrec"), Into::into);

    let recorder = Recorder::ring(5.0, 1 << 20);
    play(&recorder, flags.is_empty())?;
    recorder.save(File::create(&path)?)?;
    let verdict = if recorder.take_miss() { "missed a goal" } else { "reached every goal" };
    println!("The hero {verdict}. See `ik replay {}`.", path.display());
    Ok(())
}

/// Four seconds, in which the hero pushes a lever, lifts a foot onto a crate, and watches a fly.
pub fn play(recorder: &Recorder, has_faults: bool) -> Result<(), ik::Error> {
    // The second fault: a knee that bends too little for the crate.
    let skeleton = hero(if has_faults { 80.0 } else { 150.0 })?;
    let joint = |name| skeleton.find(name).unwrap_or_default();
    let mut arm = TwoBone::new(&skeleton, joint("shoulder_r"), joint("elbow_r"), joint("hand_r"))?;
    let mut leg = TwoBone::new(&skeleton, joint("hip_l"), joint("knee_l"), joint("foot_l"))?;
    let mut gaze = Aim::new(&skeleton, joint("chest"), joint("head"))?;
    let mut hero = recorder.character("hero", &skeleton);

    for frame in 0..240_u16 {
        let seconds = f32::from(frame) / 60.0;
        let mut pose = skeleton.rest_pose();
        pose[0].translation.y += 0.01 * (seconds * PI).sin();
        let mut pose = hero.record(&mut pose, seconds.into());

        // The third fault: for three frames the fly is gone, and its direction is a zero vector's.
        let is_gone = has_faults && (200..203).contains(&frame);
        let way = Vector3::new(0.6 * seconds.sin(), 0.1, 1.0) * if is_gone { 0.0 } else { 1.0 };
        let fly = Vector3::new(0.0, 1.6, 0.0) + way.normalize() * 2.0;
        gaze.solve(&mut pose, AimGoal::new([0.0, 0.0, 1.0], fly));

        // The first fault: a pole that rises from below the arm to above it, and is on it at frame 60.
        let lever = Vector3::new(-0.2, 1.4, 0.36 + 0.03 * (seconds * PI).cos());
        let height = if has_faults { 1.4 + 0.4 * ((seconds - 1.0) * 3.0).tanh() } else { 1.0 };
        let shoulder = skeleton.model_transform(&pose, joint("shoulder_r")).position();
        let pole = shoulder + (lever - shoulder.coords) * 1.5 + Vector3::y() * (height - 1.4);
        arm.solve(&mut pose, Goal::at(lever).pole(pole));

        // The foot is highest at frame 135.
        let lift = (((seconds - 1.5) / 1.5).clamp(0.0, 1.0) * PI).sin().powi(2);
        let foot = [0.1, 0.1 + 0.3 * lift, 0.15 * lift];
        leg.solve(&mut pose, Goal::at(foot).pole_direction([0.0, 0.0, 1.0]));
        pose.note("state", if lift > 0.01 { "stepping" } else { "standing" });
    }
    Ok(())
}

fn hero(knee_degrees: f32) -> Result<Skeleton, ik::Error> {
    let mut joints = Vec::new();
    let mut add = |name: String, parent, at: [f32; 3], limit| {
        joints.push(Joint::new(name, parent, Transform::from_translation(at)).with_limit(limit));
        Some(joints.len() - 1)
    };
    let any = Limit::Unlimited;
    let pelvis = add("pelvis".into(), None, [0.0, 0.9, 0.0], any);
    let chest = add("chest".into(), pelvis, [0.0, 0.3, 0.0], any);
    let neck = add("neck".into(), chest, [0.0, 0.25, 0.0], any);
    add("head".into(), neck, [0.0, 0.15, 0.0], any);
    let knee = Limit::hinge([1.0, 0.0, 0.0], 0.0..=knee_degrees.to_radians());
    for (side, x) in [("l", 1.0), ("r", -1.0)] {
        let arm = [
            ("shoulder", [0.18 * x, 0.2, 0.0], any),
            ("elbow", [0.08 * x, -0.28, -0.02], any),
            ("hand", [0.04 * x, -0.26, 0.06], any),
        ];
        let leg = [
            ("hip", [0.1 * x, 0.0, 0.0], any),
            ("knee", [0.0, -0.43, 0.0], knee),
            ("foot", [0.0, -0.41, 0.0], any),
            ("toe", [0.0, -0.05, 0.14], any),
        ];
        for (top, limb) in [(chest, &arm[..]), (pelvis, &leg[..])] {
            limb.iter().fold(top, |above, &(name, at, limit)| {
                add(format!("{name}_{side}"), above, at, limit)
            });
        }
    }
    Skeleton::new(joints)
}
