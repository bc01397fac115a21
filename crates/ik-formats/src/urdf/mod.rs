//! The Unified Robot Description Format. Each joint stands at its child link's frame, and the root
//! link is a fixed joint of its own.

mod elements;
mod joint;
mod mimics;
mod shapes;

use std::collections::HashMap;

use ik::{Joint, Limit, Real, Skeleton, Transform, nalgebra::Vector3};

use crate::{Rig, names};
use elements::{Element, Robot};
use joint::Motion;
use mimics::Parsed;

const MOST_JOINTS: usize = 100_000;
/// A tag or an attribute takes some hundred bytes once it is read.
const MOST_PARTS: usize = 5_000_000;

fn parse(bytes: &[u8]) -> Result<Robot, String> {
    let text = crate::read::text(bytes)?;
    if text.matches(['<', '=']).count() > MOST_PARTS {
        return Err(format!("it passes the limit of {MOST_PARTS} tags and attributes"));
    }
    let robot = elements::read(&text)?;
    let count = robot.links.len().max(robot.joints.len());
    if robot.links.is_empty() || count > MOST_JOINTS {
        return Err(format!("it has {count} links, and a robot needs 1 to {MOST_JOINTS}"));
    }
    Ok(robot)
}

pub(crate) fn read_surfaces(
    bytes: &[u8],
    path: &std::path::Path,
) -> Result<crate::Surfaces, String> {
    let robot = parse(bytes)?;
    let mut joint_of_link = vec![0; robot.links.len()];
    tree(&robot)?.iter().enumerate().for_each(|(joint, it)| joint_of_link[it.link] = joint);
    Ok(shapes::read(&robot, &joint_of_link, path))
}

pub(crate) fn read<T: Real>(bytes: &[u8]) -> Result<Rig<T>, String> {
    let robot = parse(bytes)?;
    let by_name = index(&robot.joints)?;
    let order = tree(&robot)?;
    // Joints have first claim on a name.
    let claims = robot.joints.iter().chain(&robot.links).map(|element| element.get("name"));
    let names = names::unique(claims.enumerate(), "link");

    let mut places = vec![0; robot.joints.len()];
    for (place, placed) in order.iter().enumerate() {
        placed.joint.into_iter().for_each(|index| places[index] = place);
    }
    let mut warnings = Vec::new();
    let parse = |(element, joint)| {
        let (rest, motion) = joint::read(element, robot.version.as_deref(), &mut warnings)?;
        Ok(Parsed { joint, rest, motion })
    };
    let mut parsed: Vec<_> =
        robot.joints.iter().zip(places).map(parse).collect::<Result<_, String>>()?;
    mimics::gear(&robot.joints, &by_name, &mut parsed, &mut warnings)?;

    let joint = |&Placed { link, joint, parent }: &Placed| match joint {
        None => Joint::new(&*names[robot.joints.len() + link], None, Transform::identity())
            .with_limit(Limit::Fixed),
        Some(index) => Joint::new(&*names[index], parent, parsed[index].rest).with_limit(
            match parsed[index].motion {
                Motion::Single(single) => single.limit(),
                Motion::Other(limit) => limit,
            },
        ),
    };
    let joints: Vec<_> = order.iter().map(joint).collect();
    let mut roots = joints.iter().filter(|joint| joint.parent().is_none()).map(Joint::name);
    if let (Some(first), Some(second)) = (roots.next(), roots.next()) {
        warnings.push(format!(
            "it has more than one root, as {first:?} and {second:?} are joined to nothing above"
        ));
    }
    let skeleton = Skeleton::new(joints).and_then(|skeleton| skeleton.cast());
    let mut rig = Rig { warnings, ..skeleton.map_err(|error| error.to_string())?.into() };
    let link_name = |it: &Placed| robot.links[it.link].get("name").unwrap_or_default().into();
    rig.links = order.iter().map(link_name).collect();
    // Exporters write 0 for a speed that was never given.
    let top_speed = |(place, it): (usize, &Placed)| {
        let speed = robot.joints[it.joint?].number("limit velocity").ok()??;
        (speed > 0.0).then_some((place, speed))
    };
    rig.top_speeds = order.iter().enumerate().filter_map(top_speed).collect();
    rig.set_axes(Some(Vector3::z()), 1.0);
    Ok(rig)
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
            let line = robot.joints[other].line;
            return joint.fault(format!("has the same child as the joint on line {line}"));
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
