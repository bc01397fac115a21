//! Momentum, in a Python process that `momentum.py` runs.

use std::{
    cell::RefCell,
    io::{BufRead, BufReader, Write},
    ops::Range,
    process::{Child, ChildStdout, Command, Stdio},
};

use ik::{Limit, Pose};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;
use support::{Rig, Rotation, Vector, widen, workloads::Cases};

/// One of Momentum's numbers. Its channels are a joint's three translations, then its three angles.
#[derive(Serialize)]
struct Parameter {
    joint: usize,
    channel: usize,
    range: Option<[f64; 2]>,
}

pub struct Momentum {
    process: RefCell<(Child, BufReader<ChildStdout>)>,
    rig: Rig,
    parameters: Vec<Parameter>,
}

impl Momentum {
    /// `None` unless `IK_MOMENTUM_PYTHON` names an interpreter, which must then have the package.
    pub fn start(
        rig: &Rig,
        tips: [usize; 4],
        cases: &Cases<f32, [(Vector, Rotation); 4]>,
    ) -> Option<Self> {
        let mut child = Command::new(std::env::var_os("IK_MOMENTUM_PYTHON")?)
            .args(["-c", include_str!("../momentum.py")])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("IK_MOMENTUM_PYTHON should name a Python interpreter");
        let output = BufReader::new(child.stdout.take().unwrap());
        let peer = Self {
            process: RefCell::new((child, output)),
            rig: rig.clone(),
            parameters: parameters(rig),
        };
        let joints = rig
            .joints
            .iter()
            .map(|it| json!([it.name(), it.parent(), it.rest().translation.as_slice()]));
        let goals = cases.goals.iter().map(|goals| {
            let goal = |(tip, (at, turn)): (_, &(Vector, Rotation))| {
                json!([tip, at.as_slice(), turn.coords.as_slice()])
            };
            tips.into_iter().zip(goals).map(goal).collect::<Vec<_>>()
        });
        let work = json!({
            "joints": joints.collect::<Vec<_>>(),
            "parameters": peer.parameters,
            "starts": cases.poses.iter().map(|pose| peer.numbers(pose)).collect::<Vec<_>>(),
            "goals": goals.collect::<Vec<_>>(),
        });
        let version: String = peer.ask(&work.to_string());
        assert_eq!(version, "0.1.114.post0", "the settings are tuned for another pymomentum-core");
        Some(peer)
    }

    pub fn solve(&self, cases: Range<usize>) {
        self.ask(&format!("solve {} {}", cases.start, cases.end))
    }

    pub fn answer(&self, case: usize) -> Pose {
        let numbers: Vec<f64> = self.ask(&format!("answer {case}"));
        let (mut pose, mut channels): (Pose, _) =
            (self.rig.input(), vec![[0.0; 6]; self.rig.joints.len()]);
        for (parameter, number) in self.parameters.iter().zip(numbers) {
            channels[parameter.joint][parameter.channel] = number;
        }
        for (local, [x, y, z, roll, pitch, yaw]) in pose.iter_mut().zip(channels) {
            local.translation += Vector::new(x, y, z).cast();
            local.rotation = Rotation::from_euler_angles(roll, pitch, yaw).cast();
        }
        pose
    }

    fn numbers(&self, pose: &Pose) -> Vec<f64> {
        let number = |&Parameter { joint, channel, .. }: &Parameter| {
            let (local, joint) = (widen(&pose[joint]), &self.rig.joints[joint]);
            match (channel.checked_sub(3), joint.limit()) {
                (None, _) => (local.translation - joint.rest().translation)[channel],
                (Some(axis), Limit::Hinge { .. }) => local.rotation.scaled_axis()[axis],
                (Some(axis), _) => <[f64; 3]>::from(local.rotation.euler_angles())[axis],
            }
        };
        self.parameters.iter().map(number).collect()
    }

    fn ask<R: DeserializeOwned>(&self, line: &str) -> R {
        let ((child, output), mut reply) = (&mut *self.process.borrow_mut(), String::new());
        let input = child.stdin.as_mut().unwrap();
        input.write_all(format!("{line}\n").as_bytes()).expect("Momentum has stopped");
        output.read_line(&mut reply).expect("Momentum has stopped");
        serde_json::from_str(&reply).expect("Momentum has stopped")
    }
}

impl Drop for Momentum {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        _ = self.process.get_mut().0.wait();
    }
}

/// Momentum limits single angles, so a cone becomes the box around it, and its twist is left free.
fn parameters(rig: &Rig) -> Vec<Parameter> {
    let of_joint = |joint: usize| {
        let parameter = |channel, range| Parameter { joint, channel, range };
        match *rig.joints[joint].limit() {
            Limit::Hinge { axis, range: [low, high], .. } => {
                let range = if axis.sum() > 0.0 { [low, high] } else { [-high, -low] };
                vec![parameter(3 + axis.iamax(), Some(range))]
            }
            Limit::Ball { axis, swing: [swing, _], .. } => (0..3)
                .map(|about| {
                    parameter(3 + about, (about != axis.iamax()).then_some([-swing, swing]))
                })
                .collect(),
            _ => (0..6).map(|channel| parameter(channel, None)).collect(),
        }
    };
    (0..rig.joints.len()).flat_map(of_joint).collect()
}
