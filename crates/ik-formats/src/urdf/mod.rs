//! The Unified Robot Description Format. Each joint stands at its child link's frame, and the root
//! link is a fixed joint of its own.

mod elements;
mod joint;

use std::collections::HashMap;

use ik::{BodyHints, Joint, Limit, Real, Skeleton, Transform};

use crate::{Mimic, Rig, mimic::Axis, names};
use elements::{Element, Robot};

const MOST_JOINTS: usize = 100_000;

pub(crate) fn read<T: Real>(bytes: &[u8]) -> Result<Rig<T>, String> {
    let robot = elements::read(&encoding_rs::UTF_8.decode(bytes).0)?;
    if robot.links.is_empty() || robot.links.len().max(robot.joints.len()) > MOST_JOINTS {
        return Err(format!(
            "it has {} links, and a robot needs 1 to {MOST_JOINTS}",
            robot.links.len().max(robot.joints.len())
        ));
    }
    let by_name = index(&robot.joints)?;
    let order = tree(&robot)?;
    // Joints have first claim on a name.
    let claims = robot.joints.iter().chain(&robot.links).map(|element| element.get("name"));
    let names = names::unique(claims.enumerate(), "link");

    let (mut joints, mut axes, mut warnings) =
        (Vec::new(), vec![None; robot.joints.len()], Vec::new());
    for Placed { link, joint, parent } in order {
        joints.push(match joint {
            None => Joint::new(&*names[robot.joints.len() + link], None, Transform::identity())
                .with_limit(Limit::Fixed),
            Some(index) => {
                let (rest, limit) =
                    joint::read(&robot.joints[index], robot.version.as_deref(), &mut warnings)?;
                let made = Joint::new(&*names[index], parent, rest).with_limit(limit);
                axes[index] = matches!(limit, Limit::Hinge { .. } | Limit::Slider { .. })
                    .then(|| Axis { joint: joints.len(), moving: made.clone() });
                made
            }
        });
    }
    if let [first, second, ..] =
        joints.iter().filter(|joint| joint.parent().is_none()).collect::<Vec<_>>()[..]
    {
        warnings.push(format!(
            "it has more than one root, as {:?} and {:?} are joined to nothing above",
            first.name(),
            second.name()
        ));
    }
    let mimics = mimics(&robot.joints, &by_name, &axes)?;
    mimics.iter().for_each(|mimic| {
        joints[mimic.joint()] = joints[mimic.joint()].clone().with_limit(Limit::Fixed)
    });
    let rig = Rig::from(Skeleton::new(joints).map_err(|error| error.to_string())?);
    Ok(Rig { mimics, warnings, hints: BodyHints::new().likely_up([0.0, 0.0, 1.0]), ..rig })
}

fn index(elements: &[Element]) -> Result<HashMap<&str, usize>, String> {
    let mut by_name = HashMap::new();
    for (index, element) in elements.iter().enumerate() {
        if let Some(first) = by_name.insert(element.text("name")?, index) {
            return element.fault(format!("is also the name on line {}", elements[first].line));
        }
    }
    Ok(by_name)
}

/// A link, the joint that carries it, and the place of its parent in the list.
struct Placed {
    link: usize,
    joint: Option<usize>,
    parent: Option<usize>,
}

/// Depth first.
fn tree(robot: &Robot) -> Result<Vec<Placed>, String> {
    let links = index(&robot.links)?;
    let (mut carriers, mut children) =
        (vec![None; robot.links.len()], vec![Vec::new(); robot.links.len()]);
    for (index, joint) in robot.joints.iter().enumerate() {
        let link = |key: &str| {
            let name = joint.text(key)?;
            links.get(name).copied().map_or_else(
                || joint.fault(format!("names the link {name:?}, which the file does not have")),
                Ok,
            )
        };
        let (parent, child) = (link("parent link")?, link("child link")?);
        if let Some(other) = carriers[child].replace(index) {
            return joint.fault(format!(
                "has the same child as the joint on line {}",
                robot.joints[other].line
            ));
        }
        children[parent].push(child);
    }
    let roots = (0..carriers.len()).rev().filter(|&link| carriers[link].is_none());
    let (mut waiting, mut order): (Vec<_>, _) =
        (roots.map(|link| (link, None)).collect(), Vec::new());
    while let Some((link, parent)) = waiting.pop() {
        waiting.extend(children[link].iter().rev().map(|&child| (child, Some(order.len()))));
        order.push(Placed { link, joint: carriers[link].take(), parent });
    }
    match carriers.into_iter().flatten().next() {
        Some(joint) => robot.joints[joint].fault("is in, or below, a loop of links"),
        None => Ok(order),
    }
}

/// Each after its leader, where that is a mimic too.
fn mimics<T: Real>(
    joints: &[Element],
    by_name: &HashMap<&str, usize>,
    axes: &[Option<Axis<T>>],
) -> Result<Vec<Mimic<T>>, String> {
    let (mut mimics, mut seen_from) = (Vec::new(), vec![None; joints.len()]);
    for start in 0..joints.len() {
        let (placed, mut index) = (mimics.len(), start);
        while let (Some(own), Some(_), None) =
            (axes[index].clone(), joints[index].get("<mimic>"), seen_from[index])
        {
            let joint = &joints[index];
            seen_from[index] = Some(start);
            let name = joint.text("mimic joint")?;
            let Some((&next, leader)) =
                by_name.get(name).and_then(|next| Some((next, axes[*next].clone()?)))
            else {
                return joint
                    .fault(format!("mimics {name:?}, which is not a joint that turns or slides"));
            };
            if seen_from[next] == Some(start) {
                return joint.fault("is in a loop of joints that mimic one another");
            }
            let [multiplier, offset] = [
                joint.number("mimic multiplier")?.unwrap_or(1.0),
                joint.number("mimic offset")?.unwrap_or(0.0),
            ]
            .map(T::of);
            if !(multiplier + offset).is_finite() {
                return joint.fault("has a `mimic` that is not finite");
            }
            mimics.push(Mimic { own, leader, multiplier, offset });
            index = next;
        }
        mimics[placed..].reverse();
    }
    Ok(mimics)
}
