//! Plays a whole scene, to find the moments that are worth a look.

use std::{collections::HashMap, ops::RangeInclusive};

use ik::nalgebra::Point3;
use ik_scene::AnyScene;

use super::{FLIP, job::Cancel, largest_move};
use crate::stage::{GoalId, GoalState, Moment, Outline, Stage};

/// A jump is a flip when it is this many times any move of the goal, the pole or the input pose.
const OUT_OF_PROPORTION: f64 = 4.0;
/// Jumps that are no more than this many seconds apart are one flip.
const ONE_FLIP: f64 = 0.2;
const MOST_FINDINGS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    Flip,
    Miss,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub fault: Fault,
    pub goal: GoalId,
    pub frames: RangeInclusive<usize>,
    /// The frame in which it is worst, which `words` describe.
    pub worst: usize,
    pub words: String,
    size: f64,
}

/// In order of time.
pub fn survey(scene: &AnyScene, cancel: &Cancel) -> Option<Vec<Finding>> {
    let mut stage = Stage::new(scene, 0.0);
    let (outline, mut before) = (stage.outline.clone(), stage.moment.clone());
    let (mut findings, mut latest) = (Vec::<Finding>::new(), HashMap::<_, usize>::new());
    for frame in 0..outline.frames {
        cancel.check()?;
        stage.show(frame);
        for (last, goal) in before.goals.iter().zip(&stage.moment.goals) {
            let flip =
                flip(&outline, [&before, &stage.moment], [last, goal]).map(|it| (Fault::Flip, it));
            let miss = goal.miss.clone().map(|words| {
                (Fault::Miss, (goal.distance + goal.degrees.to_radians() * goal.length, words))
            });
            for (fault, (size, words)) in flip.into_iter().chain(miss) {
                let found = Finding {
                    fault,
                    goal: goal.id,
                    frames: frame..=frame,
                    worst: frame,
                    words,
                    size,
                };
                let gap =
                    if fault == Fault::Flip { (ONE_FLIP * outline.fps).ceil() as usize } else { 1 };
                let is_full = findings.len() == MOST_FINDINGS;
                match latest.get(&(fault, goal.id)).map(|&index| &mut findings[index]) {
                    Some(run) if frame - run.frames.end() <= gap => {
                        let frames = *run.frames.start()..=frame;
                        if size > run.size {
                            *run = found;
                        }
                        run.frames = frames;
                    }
                    _ if is_full => {}
                    _ => {
                        latest.insert((fault, goal.id), findings.len());
                        findings.push(found);
                    }
                }
            }
        }
        before = stage.moment.clone();
    }
    Some(findings)
}

fn flip(outline: &Outline, moments: [&Moment; 2], goals: [&GoalState; 2]) -> Option<(f64, String)> {
    let chain = outline.chain(goals[1].id);
    let [from, to] =
        moments.map(|moment| chain.iter().map(|&joint| moment.at(joint)).collect::<Vec<_>>());
    let (place, jump) = largest_move(&from, &to);
    (jump > goals[1].length * FLIP).then_some(())?;
    let [from, to] = [0, 1].map(|end| -> Vec<Point3<f64>> {
        let mut input = Vec::new();
        outline.skeleton.model_pose(&moments[end].input, &mut input);
        let goals = moments[end].goals.iter().filter(|goal| goal.id.solve == goals[1].id.solve);
        let asked = goals.flat_map(|goal| {
            [goal.position, goal.pole.map(|pole| pole.at)].map(Option::unwrap_or_default)
        });
        asked.chain(chain.iter().map(|&joint| input[joint].position())).collect()
    });
    (jump > largest_move(&from, &to).1 * OUT_OF_PROPORTION).then_some(())?;
    let why = match goals.map(|goal| goal.pole.is_some_and(|pole| is_near_line(goal, pole.at))) {
        [true, _] | [_, true] => "the goal passes in line with the pole",
        _ if goals.iter().any(|goal| goal.blocked_pole) => "a limit blocks the way to the pole",
        _ if goals[1].pole.is_none() => "with no pole, the solver found another answer",
        _ => "the solver found another answer",
    };
    Some((jump, format!("{} flips: {why}", outline.name(chain[place]))))
}

/// A fast goal can step over the few degrees in which a pole is reported as weak.
fn is_near_line(goal: &GoalState, pole: Point3<f64>) -> bool {
    let from =
        if goal.pole.is_some_and(|it| it.key == "pole") { goal.pivot } else { goal.middle() };
    goal.weak_pole
        || (pole - from).angle(&(goal.place() - goal.pivot)).sin() < 15_f64.to_radians().sin()
}
