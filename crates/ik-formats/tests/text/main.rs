//! The text formats, on small files whose values are worked out by hand.

mod bvh;
mod fbx;
mod fbx_curves;
mod urdf;

use approx::assert_abs_diff_eq;
use ik::nalgebra::Point3;
use ik_formats::Rig;

fn open(name: &str, bytes: impl AsRef<[u8]>) -> Result<Rig<f64>, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    Rig::open(folder.path().join(name)).map_err(|error| error.to_string())
}

/// In the first clip, or with none, at rest.
fn at(rig: &Rig<f64>, joint: &str, seconds: f64) -> Point3<f64> {
    let mut pose = rig.skeleton.rest_pose();
    rig.clips.iter().take(1).for_each(|clip| clip.sample(seconds, &mut pose));
    rig.skeleton.model_transform(&pose, rig.skeleton.find(joint).unwrap()).position()
}

/// Asserts that it reads the same however an editor saves it, and in these other forms.
fn assert_reads_alike(name: &str, text: &str, others: &[String]) {
    let read = |bytes: &[u8]| open(name, bytes).map(|rig| format!("{rig:?}"));
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved = [
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace('\n', " \n\n"),
        text.trim_end().into(),
    ];
    for form in saved.iter().chain(others).map(|form| form.as_bytes().to_vec()).chain([utf16]) {
        assert_eq!(
            read(&form),
            Ok(read(text.as_bytes()).unwrap()),
            "{}",
            String::from_utf8_lossy(&form)
        );
    }
}

/// Each case changes some words to others, and gives those of the refusal.
fn assert_refuses(name: &str, text: &str, cases: &[[&str; 3]]) {
    for [old, new, words] in cases {
        let error = open(name, text.replacen(old, new, 1)).expect_err(new);
        assert!(error.contains(name) && error.contains(words), "{error}");
    }
    // No place to cut it off makes a panic.
    for length in 0..text.len() {
        assert!(
            open(name, &text.as_bytes()[..length]).err().is_none_or(|error| error.contains(name))
        );
    }
}
