//! Walks a crowd over hills, and says what that costs: `cargo run --release --example crowd -- [COUNT]`.

use std::time::Instant;

use ik::{Placement, feet::*, ground::HeightFunction, nalgebra::Point3};
use rayon::prelude::*;

const FRAMES: usize = 120;
const DT: f64 = 1.0 / 60.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Unoptimised, ten thousand would take minutes.
    let usual = if cfg!(debug_assertions) { 100 } else { 10_000 };
    let count = std::env::args().nth(1).map_or(Ok(usual), |count| count.parse())?;

    // The skeleton, the clip and its gait are shared by all.
    let rig = ik_formats::Rig::<f32>::open("examples/walk.bvh")?;
    let (clip, body) = (&rig.clips[0], rig.body()?);
    let planter = Planter::new(&rig.skeleton, &body)?;
    let (gait, leg, up) = (clip.gait(&planter)?, planter.leg_length(), body.up().cast::<f64>());
    let mut crowd = Crowd::new(&planter);
    let hills = |at: Point3<f64>| 0.5 * leg * ((at.x / leg * 0.3).sin() + (at.z / leg * 0.5).sin());

    // A character is a state and a pose.
    let mut states = vec![crowd.new_state(); count];
    let (rest, mut troubles) = (rig.skeleton.rest_pose(), vec![None; count]);
    let (mut poses, mut motions) = (vec![rest.clone(); count], Vec::new());

    let (mut times, mut steps) = (Vec::new(), 0);
    for frame in 0..FRAMES {
        let animate = |(index, pose): (usize, &mut ik::Pose)| {
            let seconds = frame as f64 * DT + 0.37 * (index % 31) as f64;
            pose.clone_from(&rest);
            clip.sample(clip.wrap(seconds).1, pose);
            let home = Point3::new((index % 100) as f64, 0.0, (index / 100) as f64) * 2.0 * leg;
            let at = home + gait.velocity() * seconds;
            Motion::new(Placement::at(at.coords + *up * hills(at)), DT).gait(&gait, seconds)
        };
        poses.par_iter_mut().enumerate().map(animate).collect_into_vec(&mut motions);

        let (start, ground) = (Instant::now(), HeightFunction::new(*up, hills));
        let mismatch = crowd.par_update(&mut states, &mut poses, &motions, ground, &mut troubles);
        times.push(start.elapsed());

        if let Some(trouble) = mismatch.or(troubles.iter().find_map(|it| *it)) {
            return Err(trouble.to_string().into());
        }
        let feet = states.iter().flat_map(|state| crowd.feet(state));
        steps += feet.filter(|foot| foot.footstep() == Some(Footstep::Landed)).count();
    }

    times.sort();
    let heap = allocation_counter::measure(|| drop(crowd.new_state())).bytes_total;
    println!("{count} characters took {steps} steps in {FRAMES} frames.");
    println!(
        "On {} threads, planting them takes {:.2?} a frame, and {:.2?} at the 99th percentile.",
        rayon::current_num_threads(),
        times[FRAMES / 2],
        times[FRAMES * 99 / 100],
    );
    println!("Each takes {} bytes, beside its pose.", size_of::<PlanterState>() as u64 + heap);
    Ok(())
}
