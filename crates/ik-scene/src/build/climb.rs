//! The `[climb]` table.

use std::path::Path;

use ik::{
    Body, Doubt, Pose, Real,
    climb::{Climber, Heading, Hold, Move},
    ground::Rock,
    nalgebra::{Point3, UnitVector3, Vector3},
    whole_body::Obstacle,
};
use ik_formats::Rig;
use ik_scene_file::{
    Names, Problem, checked, choose, share,
    tables::{File, Maybe, Numbers, Whole, climb},
};
use ik_smooth::Track;
use toml::Spanned;

use super::{
    direction, finite,
    ground::{boxes, mesh, route},
    rotation,
    solve::span,
};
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
    (folder, inputs): (&Path, &mut Inputs),
) -> Result<Option<Climb<T>>, Problem> {
    let Some(table) = &file.climb else { return Ok(None) };
    if file.feet.is_some() {
        return Err(Problem::at(table, "a scene may have [feet] or [climb], and not both"));
    }
    let keys = table.get_ref();
    let mut face = face(table, folder, inputs)?;
    let body = match face.is_crag {
        true => rig.body(),
        false => body(rig, -*face.normal),
    };
    let body = body.map_err(|error| refusal(table, &error))?;
    inputs.add_body(&body, &rig.skeleton);
    // A rig of many legs may stand on the wall already, and then its own up says nothing.
    let own = body.up().map(T::widen);
    let is_on_the_wall =
        !face.is_crag && body.legs().len() > 2 && own.dot(&face.normal).abs() > 0.7;
    let standing = if is_on_the_wall { Vector::y() } else { own };
    face.up = UnitVector3::new_normalize(direction(&keys.up, "up")?.unwrap_or(standing));
    if face.is_crag {
        face.normal = UnitVector3::new_normalize(-body.forward().map(T::widen));
    }
    let climber = climber(table, rig, &body, names)?;
    let mut climb =
        Climb { climber, face, holds: Vec::new(), paths: Vec::new(), orders: Default::default() };
    for written in keys.holds.iter().flat_map(Spanned::get_ref) {
        let (hold, path) = hold(written)?;
        climb.paths.extend(path.map(|path| (climb.holds.len(), path)));
        climb.holds.push(hold);
    }
    keys.wall.iter().try_for_each(|wall| check_wall(&climb, wall))?;
    let heading = heading(keys, &mut climb, names)?;
    climb.climber.set_heading(heading);
    climb.orders.mounts = is_set(&keys.mount);
    start(table, &mut climb, pose)?;
    Ok(Some(climb))
}

/// The wall or the rock, whose up is still to be set.
fn face(
    table: &Spanned<climb::Climb>,
    folder: &Path,
    inputs: &mut Inputs,
) -> Result<Face, Problem> {
    let (keys, up) = (table.get_ref(), Vector::y_axis());
    let mut face = Face {
        point: Point3::origin(),
        normal: up,
        up,
        obstacles: Vec::new(),
        is_crag: true,
        mesh: None,
    };
    match (&keys.wall, &keys.mesh, &keys.boxes) {
        (Some(wall), None, None) => {
            (face.point, face.normal, face.is_crag) =
                (point(&wall.point, "point")?, normal(&wall.normal)?, false);
        }
        (None, Some(name), None) => face.mesh = Some(mesh(name, folder, inputs)?.into()),
        (None, None, Some(corners)) => face.mesh = Some(boxes(corners)?.into()),
        _ => return Err(Problem::at(table, "give [climb] one of `wall`, `mesh` and `boxes`")),
    }
    if let Some(first) = keys.obstacles.first().filter(|_| face.is_crag) {
        return Err(Problem::at(first, "`obstacles` go with a `wall`: make them part of the rock"));
    } else if let Some(extra) = keys.obstacles.get(MOST_OBSTACLES) {
        return Err(Problem::at(extra, format!("the limit is {MOST_OBSTACLES} obstacles")));
    } else if let Some(flag) = keys.top_out.as_ref().filter(|it| *it.get_ref() && !face.is_crag) {
        return Err(Problem::at(flag, "a `wall` has no top: `top_out` needs a `mesh` or `boxes`"));
    }
    face.obstacles = keys.obstacles.iter().map(obstacle).collect::<Result<_, _>>()?;
    Ok(face)
}

fn check_wall<T: Real>(
    Climb { face, holds, .. }: &Climb<T>,
    wall: &climb::Plane,
) -> Result<(), Problem> {
    let is_behind = |hold: &Hold| {
        let way = hold.position() - face.point;
        way.dot(&face.normal) < -1e-6 * way.norm()
    };
    let message = if !holds.is_empty() && holds.iter().all(is_behind) {
        "every hold is behind the wall: its `normal` should point out, to the climber"
    } else if face.up.cross(&face.normal).norm() < 1e-3 {
        "this wall is level: give [climb] an `up` along it, for the head to point"
    } else {
        return Ok(());
    };
    Err(Problem::at(&wall.normal, message))
}

fn is_set(flag: &Maybe<bool>) -> bool {
    flag.as_ref().is_some_and(|it| *it.get_ref())
}

/// Puts the climber on its first holds, or makes sure that it can get on.
fn start<T: Real>(
    table: &Spanned<climb::Climb>,
    climb: &mut Climb<T>,
    pose: &Pose<T>,
) -> Result<(), Problem> {
    let (keys, Climb { climber, face, holds, .. }) = (table.get_ref(), climb);
    if let Some(mut mesh) = face.mesh.as_deref() {
        let body = climber.centre_of_mass().map(T::widen);
        if mesh
            .nearest(body, f64::MAX)
            .is_some_and(|it| (body - it.point()).dot(&it.normal()) < 0.0)
            && keys.start.is_none()
        {
            return Err(Problem::at(
                table,
                "the character starts inside the rock, or the rock's faces point inward",
            ));
        }
    }
    let place = span(&keys.holds).unwrap_or(table.span());
    match (&keys.start, is_set(&keys.mount)) {
        (Some(start), true) => Err(Problem::at(start, "give `start` or `mount`, and not both")),
        (Some(start), false) => {
            let indices = start
                .get_ref()
                .iter()
                .map(|it| hold_index(it, holds))
                .collect::<Result<Vec<_>, _>>()?;
            let started = face.with_holds(holds, |crag| climber.start(crag, &indices));
            started.map_err(|error| Problem::at(start, format!("in `start`, {error}")))
        }
        (None, true) => face
            .with_holds(holds, |crag| climber.clone().get_on(crag, pose, Vector::zeros()))
            .map_err(|error| Problem::within(place, format!("in `mount`, {error}"))),
        (None, false) => {
            face.with_holds(holds, |crag| climber.start_near(crag, pose)).map_err(|error| {
                Problem::within(
                    place,
                    format!("{error}: bring the character nearer, or give `start`"),
                )
            })
        }
    }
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
    let speed = checked(&keys.speed, "speed", "above 0", |it| it > 0.0 && it.is_finite())?;
    climber.set_speed(speed.map(T::of));
    climber.set_gets_off(is_set(&keys.top_out));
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
    let from = path.sample(0.0);
    let mut hold = Hold::edge::<f64>(from, finite(&table.to, "to")?.unwrap_or(from));
    if let Some(normal) = direction(&table.normal, "normal")? {
        hold = hold.with_normal(normal);
    }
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

fn obstacle(table: &Spanned<climb::Obstacle>) -> Result<Obstacle, Problem> {
    let keys = table.get_ref();
    let (from, to) = (point(&keys.point, "point")?, finite(&keys.to, "to")?);
    let radius = checked(&keys.radius, "radius", "above 0", |it| it > 0.0 && it.is_finite())?;
    Ok(match (&keys.normal, radius) {
        (Some(way), None) if to.is_none() => Obstacle::half_space::<f64>(from, *normal(way)?),
        (None, Some(radius)) => Obstacle::capsule(from, to.map_or(from, Point3::from), radius),
        _ => {
            let message = "an obstacle needs a `normal` alone, or a `radius` with or without `to`";
            return Err(Problem::at(table, message));
        }
    })
}

/// Fills in the climb's orders too.
fn heading<T: Real>(
    keys: &climb::Climb,
    climb: &mut Climb<T>,
    names: &Names,
) -> Result<Heading, Problem> {
    let spans = [span(&keys.to), span(&keys.along), span(&keys.moves), span(&keys.stick)];
    if let Some(second) = spans.into_iter().flatten().nth(1) {
        return Err(Problem::within(
            second,
            "give at most one of `to`, `along`, `moves` and `stick`",
        ));
    }
    if let Some(moves) = &keys.moves {
        for step in moves.get_ref() {
            let joint = names.find(&step.limb)?;
            let limb = climb.limbs().iter().position(|&it| it == joint);
            let limb = limb
                .ok_or_else(|| Problem::at(&step.limb, "this joint is not one of the `limbs`"))?;
            climb.orders.moves.push(Move { limb, hold: hold_index(&step.hold, &climb.holds)? });
        }
        return Ok(Heading::default());
    }
    if let Some(stick) = &keys.stick {
        climb.orders.stick = Some(Vec::new());
        for key in stick.get_ref() {
            climb.orders.steer(key.get_ref().0).map_err(|error| Problem::at(key, error))?;
        }
        return Ok(Heading::default());
    }
    climb.orders.tops_out = is_set(&keys.top_out);
    if let Some(way) = direction(&keys.along, "along")? {
        return Ok(Heading::along(way));
    }
    let height = |hold: usize| climb.holds[hold].position().coords.dot(&climb.face.up);
    let highest = (0..climb.holds.len()).max_by(|&a, &b| height(a).total_cmp(&height(b)));
    let hold = keys.to.as_ref().map(|to| hold_index(to, &climb.holds)).transpose()?.or(highest);
    Ok(hold.map_or(Heading::along(*climb.face.up), Heading::to_hold))
}
