//! Times `ik` beside other libraries on the same seeded cases. `docs/performance.md` has the method.

mod arm;
mod body;
mod chains;
mod character;
mod climb;
mod crowd;
mod extras;
mod feet;
mod growth;
mod kinematics;
mod momentum;
mod player;
mod race;
mod tracking;
mod tree;
mod two_bone;
mod walk;

use clap::{Parser, builder::PossibleValuesParser};
use race::Row;
use serde::Serialize;
use support::workloads::Rope;

type Race = fn() -> Row;

const ROWS: &[(&str, Race)] = &[
    ("two-bone", || two_bone::points(false)),
    ("two-bone-batch", || two_bone::points(true)),
    ("two-bone-pose", || two_bone::poses(false)),
    ("two-bone-pose-batch", || two_bone::poses(true)),
    ("two-bone-extras", || extras::beside_plain(false)),
    ("two-bone-extras-batch", || extras::beside_plain(true)),
    ("fabrik-cold", || chains::fabrik(Rope::Cold)),
    ("fabrik-warm", || chains::fabrik(Rope::Warm)),
    ("fabrik-cones", || chains::fabrik(Rope::Cones)),
    ("ccd-cold", chains::ccd),
    ("fabrik-cold-batch", || chains::fabrik_batch(Rope::Cold)),
    ("fabrik-warm-batch", || chains::fabrik_batch(Rope::Warm)),
    ("fabrik-cones-batch", || chains::fabrik_batch(Rope::Cones)),
    ("ccd-cold-batch", || chains::ccd_batch(Rope::Cold)),
    ("ccd-cones-batch", || chains::ccd_batch(Rope::Cones)),
    ("kinematics-batch", kinematics::batch),
    ("dls-arm-cold", || arm::panda(false)),
    ("dls-arm-warm", || arm::panda(true)),
    ("dls-humanoid", body::humanoid),
    ("two-bone-tracked", || tracking::leg(false)),
    ("two-bone-swinging", || tracking::leg(true)),
    ("fabrik-tracked", || tracking::fabrik(Rope::Cold)),
    ("fabrik-cones-tracked", || tracking::fabrik(Rope::Cones)),
    ("ccd-tracked", tracking::ccd),
    ("dls-arm-tracked", tracking::arm),
    ("feet-biped", || feet::biped(false)),
    ("feet-biped-limits", || feet::biped(true)),
    ("feet-generated", feet::generated),
    ("feet-player", player::unlimited),
    ("feet-player-limits", player::limited),
    ("character", character::single),
    ("character-crowd", character::crowd),
    ("crowd", crowd::bipeds),
    ("crowd-batch", crowd::batch),
    ("crowd-threads", crowd::threads),
    ("threads-ceiling", crowd::threads_ceiling),
    ("climb-humanoid", climb::frame),
    ("climb-can-reach", climb::query),
    ("fabrik-tree-plant", || tree::beside_dls(true)),
    ("fabrik-tree-humanoid", || tree::beside_dls(false)),
    ("growth-crowd", character::growth),
    ("growth-skeleton", growth::skeleton),
    ("growth-effectors", growth::effectors),
];

/// Times ik beside other libraries.
#[derive(Parser)]
struct Arguments {
    /// Run only these rows
    #[arg(value_parser = PossibleValuesParser::new(ROWS.iter().map(|(name, _)| name)))]
    rows: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Named {
    row: &'static str,
    #[serde(flatten)]
    figures: Row,
}

fn main() -> serde_json::Result<()> {
    let Arguments { rows, json } = Arguments::parse();
    let chosen =
        ROWS.iter().filter(|(name, _)| rows.is_empty() || rows.iter().any(|row| row == name));
    let results = chosen.map(|&(row, race)| Named { row, figures: race() });
    if json {
        println!("{}", serde_json::to_string_pretty(&results.collect::<Vec<_>>())?);
        return Ok(());
    }
    println!(
        "{:20} {:>9} {:>9} {:>7}  {:16} {:>9} {:>9} {:>7} {:>8}",
        "row", "ns", "p99", "solved", "peer", "ns", "p99", "solved", "speed-up"
    );
    let tail = |ns: Option<f64>| ns.map(|ns| format!("{ns:.0}")).unwrap_or_default();
    for Named { row, figures } in results {
        let Row { ns, p99_ns, solved, peer, peer_ns, peer_p99_ns, peer_solved, probes } = figures;
        print!("{row:20} {ns:9.1} {:>9} {:6.1}%  {peer:16}", tail(p99_ns), 100.0 * solved);
        match peer_ns.zip(peer_solved) {
            Some((theirs, solved)) => {
                print!(
                    " {theirs:9.1} {:>9} {:6.1}% {:8.2}",
                    tail(peer_p99_ns),
                    100.0 * solved,
                    theirs / ns
                )
            }
            None => print!(" not run"),
        }
        println!(
            "{}",
            probes.map(|probes| format!("  {probes:.1} probes a frame")).unwrap_or_default()
        );
    }
    Ok(())
}
