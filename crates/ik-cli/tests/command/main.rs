//! The `ik` command, from outside.

mod baking;
mod bodies;
mod characters;
mod climbing;
mod corpus;
mod feet;
mod generated;
mod layers;
mod outputs;
mod recordings;
mod refusals;
mod retargeting;
mod robots;
mod scenes;
mod smoothing;
mod tracking;

use std::{ffi::OsStr, fs, process::Command};

use ik::nalgebra::UnitQuaternion;
use serde_json::Value;

const LEG: &str = r#"
joint = [
    { name = "ankle", parent = "knee", translation = [0, -0.4, 0] },
    { name = "hip" },
    { name = "knee", parent = "hip", translation = [0, -0.45, 0] },
]
"#;

/// Standard output, or else standard error after exit status 2.
fn ik<A: AsRef<OsStr>>(arguments: impl IntoIterator<Item = A>) -> Result<String, String> {
    let output = Command::new(env!("CARGO_BIN_EXE_ik")).args(arguments).output().unwrap();
    match output.status.code() {
        Some(0) => Ok(String::from_utf8(output.stdout).unwrap()),
        Some(2) if output.stdout.is_empty() => Err(String::from_utf8(output.stderr).unwrap()),
        _ => panic!("{output:?}"),
    }
}

fn run(scene: impl AsRef<[u8]>, flags: &[&str]) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.toml");
    fs::write(&path, scene).unwrap();
    ik([OsStr::new("solve"), path.as_ref()].into_iter().chain(flags.iter().map(OsStr::new)))
}

/// The JSON for a scene.
#[derive(Debug, PartialEq)]
struct Played(Value);

fn play(scene: impl AsRef<[u8]>) -> Played {
    Played(serde_json::from_str(&run(scene, &["--json"]).unwrap()).unwrap())
}

impl Played {
    /// A joint's row of `input`, `world` or `local`.
    fn row(&self, frame: usize, field: &str, joint: &str) -> Vec<f64> {
        let index =
            self.0["joints"].as_array().unwrap().iter().position(|it| it["name"] == joint).unwrap();
        serde_json::from_value(self.0["frames"][frame][field][index].clone()).unwrap()
    }

    /// The product of the leg's local rotations.
    fn orientation(&self, frame: usize) -> UnitQuaternion<f64> {
        let rows = ["hip", "knee", "ankle"].map(|joint| self.row(frame, "local", joint));
        let [hip, knee, ankle] =
            rows.map(|row| UnitQuaternion::new_normalize([row[3], row[4], row[5], row[6]].into()));
        hip * knee * ankle
    }

    fn goal(&self, frame: usize, solve: usize) -> &Value {
        &self.0["frames"][frame]["solves"][solve]["goals"][0]
    }
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}

/// A `[[solve]]` table from the hip to the ankle, with more keys for its goal.
fn solve(solver: &str, goal: &str) -> String {
    let mid = if solver == "two-bone" { "mid = 'knee'" } else { "" };
    format!(
        "[[solve]]\nsolver = '{solver}'\nroot = 'hip'\ntolerance = 1e-5\n{mid}\n[[solve.goal]]\njoint = 'ankle'\n{goal}\n"
    )
}

const SOLVERS: [&str; 4] = ["two-bone", "ccd", "fabrik", "dls"];

#[test]
fn each_shell_gets_completions_of_every_command() {
    for shell in ["bash", "zsh", "Fish", "powershell"] {
        let script = ik(["completions", shell]).unwrap();
        assert!(["retarget", "compress-all"].iter().all(|word| script.contains(word)), "{shell}");
    }
}
