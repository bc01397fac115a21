//! The `[climb]` table.

use ik::{
    Body, Doubt, Pose, Real,
    climb::{Climber, Heading, Hold, Move},
    nalgebra::{Point3, UnitVector3, Vector3},
    whole_body::Obstacle,
};
use ik_formats::Rig;
use ik_scene_file::{
    Names, Problem, checked, choose, share,
    tables::{File, Numbers, Whole, climb},
};
use ik_smooth::Track;
use toml::Spanned;

use super::{direction, finite, ground::route, rotation, solve::span};
use crate::{Climb, Face, inputs::Inputs};

/// The number is bounded because each obstacle is looked at in every step of a solve.
const MOST_OBSTACLES: usize = 256;

type Vector = Vector3<f64>;

fn point(value: &Spanned<Numbers<3>>, key: &str) -> Result<Point3<f64>, Problem> {
    Ok(finite(&Some(value.clone()), key)?.unwrap_or_default().into())
}

fn normal(value: &Spanned<Numbers<3>>) -> Result<UnitVector3<f64>, Problem> {
    Ok(UnitVector3::new_normalize(direction(&Some(value.clone()), "normal")?.unwrap_or_default()))
}

fn refusal(table: &Spanned<climb::Climb>, error: &ik::Error) -> Problem {
    Problem::at(table, format!("in [climb], {error}"))
}

/// `pose` is the input pose before the clip.
pub(super) fn climb<T: Real>(
    file: &File,
    rig: &Rig<T>,
    pose: &Pose<T>,
    names: &Names,
    inputs: &mut Inputs,
) -> Result<Option<Climb<T>>, Problem> {
    let Some(table) = &file.climb else { return Ok(None) };
    if file.feet.is_some() {
        return Err(Problem::at(table, "a scene may have [feet] or [climb], and not both"));
    }
    let keys = table.get_ref();
    let (place, normal) = (point(&keys.wall.point, "point")?, normal(&keys.wall.normal)?);
    let body = body(rig, -*normal).map_err(|error| refusal(table, &error))?;
    inputs.add_body(&body, &rig.skeleton);
    // A rig of many legs may stand on the wall already, and then its own up says nothing.
    let own = body.up().map(T::widen);
    let is_on_the_wall = body.legs().len() > 2 && own.dot(&normal).abs() > 0.7;
    let standing = if is_on_the_wall { Vector::y() } else { own };
    let climber = climber(table, rig, &body, names)?;
    let up = UnitVector3::new_normalize(direction(&keys.up, "up")?.unwrap_or(standing));
    let face = Face { point: place, normal, up, obstacles: Vec::new() };
    let mut climb =
        Climb { climber, face, holds: Vec::new(), paths: Vec::new(), moves: Vec::new() };
    for written in keys.holds.get_ref() {
        let (hold, path) = hold(written)?;
        climb.paths.extend(path.map(|path| (climb.holds.len(), path)));
        climb.holds.push(hold);
    }
    if let Some(extra) = keys.obstacles.get(MOST_OBSTACLES) {
        return Err(Problem::at(extra, format!("the limit is {MOST_OBSTACLES} obstacles")));
    }
    keys.obstacles.iter().try_for_each(|it| add_obstacle(&mut climb, it))?;
    let is_behind = |hold: &Hold| {
        (hold.position() - place).dot(&normal) < -1e-6 * (hold.position() - place).norm()
    };
    if !climb.holds.is_empty() && climb.holds.iter().all(is_behind) {
        return Err(Problem::at(
            &keys.wall.normal,
            "every hold is behind the wall: its `normal` should point out, to the climber",
        ));
    }
    if climb.face.up.cross(&normal).norm() < 1e-3 {
        let message = "this wall is level: give [climb] an `up` along it, for the head to point";
        return Err(Problem::at(&keys.wall.normal, message));
    }
    let heading = heading(keys, &mut climb, names)?;

    let (mut climber, wall) = (climb.climber.clone(), climb.face.wall(&climb.holds));
    climber.set_heading(heading);
    match &keys.start {
        Some(start) => {
            let holds = start.get_ref().iter().map(|it| hold_index(it, &climb.holds));
            let started = climber.start(&wall, &holds.collect::<Result<Vec<_>, _>>()?);
            started.map_err(|error| Problem::at(start, format!("in `start`, {error}")))?;
        }
        None => climber.start_near(&wall, pose).map_err(|error| {
            Problem::at(&keys.holds, format!("{error}: add some, or give `start`"))
        })?,
    }
    Ok(Some(Climb { climber, ..climb }))
}

/// A body that cannot tell its front from its back faces the wall.
fn body<T: Real>(rig: &Rig<T>, toward_wall: Vector) -> Result<Body<T>, ik::Error> {
    let body = rig.body()?;
    if !body.doubts().contains(&Doubt::Forward) {
        return Ok(body);
    }
    let mut rig = rig.clone();
    rig.hints = rig.hints.forward(toward_wall);
    rig.body()
}

fn climber<T: Real>(
    table: &Spanned<climb::Climb>,
    rig: &Rig<T>,
    body: &Body<T>,
    names: &Names,
) -> Result<Climber<T>, Problem> {
    let (keys, skeleton) = (table.get_ref(), &rig.skeleton);
    let limbs = match keys.limbs.as_ref().filter(|limbs| !limbs.get_ref().is_empty()) {
        Some(limbs) => {
            limbs.get_ref().iter().map(|name| names.find(name)).collect::<Result<_, _>>()?
        }
        None if body.legs().len() + body.arms().len() < 2 => {
            let message = "no limbs were found to climb with: give [climb] its `limbs`";
            return Err(Problem::at(table, message));
        }
        None => Climber::limbs_of(skeleton, body),
    };
    let root = keys.root.as_ref().map(|name| names.find(name)).transpose()?;
    let mut climber = Climber::with_limbs(skeleton, body, root, &limbs)
        .map_err(|error| refusal(table, &error))?;
    let seconds = checked(&keys.move_seconds, "move_seconds", "from 0.1 to 60", |it| {
        (0.1..=60.0).contains(&it)
    })?;
    seconds.into_iter().for_each(|seconds| climber.set_seconds_per_move(T::of(seconds)));
    climber.set_weight(T::of(share(&keys.weight, "weight")?.unwrap_or(1.0)));
    Ok(climber)
}

fn hold(written: &Spanned<climb::Hold>) -> Result<(Hold, Option<Track<Vector>>), Problem> {
    let table = match written.get_ref() {
        climb::Hold::Place(at) => {
            let at = point(&Spanned::new(written.span(), *at), "holds")?;
            return Ok((Hold::at::<f64>(at), None));
        }
        climb::Hold::Table(table) => table,
    };
    let path = route(written, "hold", &table.position, &table.path)?;
    let mut hold = Hold::at::<f64>(path.sample(0.0));
    if let Some(turn) = &table.rotation {
        hold = hold.turned::<f64>(rotation(turn, "a hold")?);
    }
    if let Some(only) = &table.only {
        let kinds = [("hands", hold.hands_only()), ("feet", hold.feet_only())];
        hold = choose("kind of limb", only, &kinds)?;
    }
    Ok((hold, table.path.is_some().then_some(path)))
}

fn hold_index(index: &Spanned<Whole>, holds: &[Hold]) -> Result<usize, Problem> {
    let (given, count) = (index.get_ref().0, holds.len());
    let message = || format!("there is no hold {given}: the wall has {count}, counting from 0");
    usize::try_from(given)
        .ok()
        .filter(|&it| it < count)
        .ok_or_else(|| Problem::at(index, message()))
}

fn add_obstacle<T: Real>(
    climb: &mut Climb<T>,
    table: &Spanned<climb::Obstacle>,
) -> Result<(), Problem> {
    let keys = table.get_ref();
    let (from, to) = (point(&keys.point, "point")?, finite(&keys.to, "to")?);
    let radius = checked(&keys.radius, "radius", "above 0", |it| it > 0.0 && it.is_finite())?;
    let obstacle = match (&keys.normal, radius) {
        (Some(way), None) if to.is_none() => Obstacle::half_space::<f64>(from, *normal(way)?),
        (None, Some(radius)) => Obstacle::capsule(from, to.map_or(from, Point3::from), radius),
        _ => {
            let message = "an obstacle needs a `normal` alone, or a `radius` with or without `to`";
            return Err(Problem::at(table, message));
        }
    };
    climb.face.obstacles.push(obstacle);
    Ok(())
}

/// Fills in the climb's own moves too.
fn heading<T: Real>(
    keys: &climb::Climb,
    climb: &mut Climb<T>,
    names: &Names,
) -> Result<Heading, Problem> {
    let spans = [span(&keys.to), span(&keys.along), span(&keys.moves)];
    if let Some(second) = spans.into_iter().flatten().nth(1) {
        return Err(Problem::within(second, "give at most one of `to`, `along` and `moves`"));
    }
    if let Some(moves) = &keys.moves {
        for step in moves.get_ref() {
            let joint = names.find(&step.limb)?;
            let limb = climb.limbs().iter().position(|&it| it == joint);
            let limb = limb
                .ok_or_else(|| Problem::at(&step.limb, "this joint is not one of the `limbs`"))?;
            climb.moves.push(Move { limb, hold: hold_index(&step.hold, &climb.holds)? });
        }
        return Ok(Heading::default());
    }
    if let Some(way) = direction(&keys.along, "along")? {
        return Ok(Heading::along(way));
    }
    let height = |hold: usize| climb.holds[hold].position().coords.dot(&climb.face.up);
    let highest = (0..climb.holds.len()).max_by(|&a, &b| height(a).total_cmp(&height(b)));
    let hold = keys.to.as_ref().map(|to| hold_index(to, &climb.holds)).transpose()?.or(highest);
    Ok(hold.map(Heading::to_hold).unwrap_or_default())
}
