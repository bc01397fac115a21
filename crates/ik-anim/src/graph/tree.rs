//! Blend trees, and the names that they refer to things by.

use crate::{BlendLine, BlendPlane, Error, error::require};

const DEEPEST: usize = 64;

/// Something that is written as a name, and found when the graph is built.
#[derive(Clone, Debug)]
pub(super) struct Named {
    name: String,
    pub index: usize,
}

impl Named {
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), index: 0 }
    }

    pub fn find(&mut self, among: &Choices) -> Result<(), Error> {
        let Choices { kind, indices } = among;
        let index = indices.get(&*self.name).ok_or_else(|| {
            let some: Vec<_> = indices.keys().take(12).collect();
            Error(format!("there is no {kind} {:?} among {some:?}", self.name))
        })?;
        self.index = index.ok_or_else(|| among.repeated(&self.name))?;
        Ok(())
    }
}

/// The names of one kind of thing.
pub(super) struct Choices {
    kind: &'static str,
    /// `None` for a name that several have.
    indices: std::collections::BTreeMap<String, Option<usize>>,
}

impl Choices {
    pub fn new<'a>(
        kind: &'static str,
        names: impl Iterator<Item = &'a str>,
    ) -> Result<Self, Error> {
        let choices = Self::with_repeats(kind, names);
        match choices.indices.iter().find(|(_, index)| index.is_none()) {
            Some((name, _)) => Err(choices.repeated(name)),
            None => Ok(choices),
        }
    }

    /// A name that several have is an error only where it is used.
    pub fn with_repeats<'a>(kind: &'static str, names: impl Iterator<Item = &'a str>) -> Self {
        let mut choices = Self { kind, indices: Default::default() };
        for (index, name) in names.enumerate() {
            choices.indices.entry(name.into()).and_modify(|it| *it = None).or_insert(Some(index));
        }
        choices
    }

    fn repeated(&self, name: &str) -> Error {
        Error(format!("two {}s are named {name:?}", self.kind))
    }
}

/// A number, or the name of the parameter that gives it. Both convert into this.
#[derive(Clone, Debug)]
pub struct Input(Source);

#[derive(Clone, Debug)]
enum Source {
    Number(f64),
    Parameter(Named),
}

impl From<f64> for Input {
    fn from(number: f64) -> Self {
        Self(Source::Number(number))
    }
}

impl From<&str> for Input {
    fn from(parameter: &str) -> Self {
        Self(Source::Parameter(Named::new(parameter)))
    }
}

impl Input {
    pub(super) fn find(&mut self, parameters: &Choices) -> Result<(), Error> {
        match &mut self.0 {
            Source::Number(number) => require!(number.is_finite(), "{number} is not finite"),
            Source::Parameter(name) => name.find(parameters)?,
        }
        Ok(())
    }

    pub(super) fn get(&self, parameters: &[f64]) -> f64 {
        match &self.0 {
            Source::Number(number) => *number,
            Source::Parameter(name) => parameters[name.index],
        }
    }
}

/// A blend tree: a clip, or a blend of other trees by parameters. It may be 64 deep.
///
/// Its clips keep step. Those that walk do so by their [feet](crate::Cadence), if the graph knows of
/// [any](super::GraphBuilder::feet), and the others by the share of each that has played.
#[derive(Clone, Debug)]
#[must_use]
pub struct Tree {
    node: Node,
    children: Vec<Tree>,
}

#[derive(Clone, Debug)]
enum Node {
    Clip(Named, f64),
    Line(Named, BlendLine),
    Plane([Named; 2], BlendPlane),
    Mix(Vec<Input>),
}

impl Tree {
    /// The clip of this name.
    pub fn clip(name: &str) -> Self {
        Self::clip_at_speed(name, 1.0)
    }

    /// The same as if it had been made so many times as fast, which must be above 0.
    pub fn clip_at_speed(name: &str, speed: f64) -> Self {
        Self { node: Node::Clip(Named::new(name), speed), children: Vec::new() }
    }

    /// A [`BlendLine`] along a parameter, with a tree at each point.
    ///
    /// # Errors
    /// As for [`BlendLine::new`].
    pub fn line(
        parameter: &str,
        points: impl IntoIterator<Item = (f64, Self)>,
    ) -> Result<Self, Error> {
        let (points, children): (Vec<_>, _) = points.into_iter().unzip();
        Ok(Self { node: Node::Line(Named::new(parameter), BlendLine::new(points)?), children })
    }

    /// A [`BlendPlane`] of two parameters.
    ///
    /// # Errors
    /// As for [`BlendPlane::new`].
    pub fn plane(
        parameters: [&str; 2],
        points: impl IntoIterator<Item = ([f64; 2], Self)>,
    ) -> Result<Self, Error> {
        let (points, children): (Vec<_>, _) = points.into_iter().unzip();
        let node = Node::Plane(parameters.map(Named::new), BlendPlane::new(points)?);
        Ok(Self { node, children })
    }

    /// Any number of trees, each with a weight of its own. The weights are scaled to add up to 1, and if
    /// none is above 0, the first tree plays.
    pub fn mix(parts: impl IntoIterator<Item = (Input, Self)>) -> Self {
        let (weights, children) = parts.into_iter().unzip();
        Self { node: Node::Mix(weights), children }
    }

    /// Finds its names, and adds the index of each leaf's clip to `leaves`.
    pub(super) fn find(
        &mut self,
        [clips, parameters]: [&Choices; 2],
        depth: usize,
        leaves: &mut Vec<usize>,
    ) -> Result<(), Error> {
        require!(depth < DEEPEST, "a tree passes the limit of {DEEPEST} deep");
        match &mut self.node {
            Node::Clip(clip, speed) => {
                require!(speed.is_normal() && *speed > 0.0, "a clip's speed should be above 0");
                clip.find(clips)?;
                leaves.push(clip.index);
            }
            Node::Line(axis, _) => axis.find(parameters)?,
            Node::Plane(axes, _) => axes.iter_mut().try_for_each(|it| it.find(parameters))?,
            Node::Mix(weights) => {
                require!(!weights.is_empty(), "a mix needs something to mix");
                weights.iter_mut().try_for_each(|it| it.find(parameters))?;
            }
        }
        self.children.iter_mut().try_for_each(|it| it.find([clips, parameters], depth + 1, leaves))
    }

    /// Shares `weight` among the clips, and shows each that gets some, with its speed and its share.
    pub(super) fn weigh(
        &self,
        parameters: &[f64],
        weight: f64,
        each: &mut impl FnMut(usize, f64, f64),
    ) {
        let mut descend = |(child, share): (usize, f64)| {
            if share > 0.0 {
                self.children[child].weigh(parameters, weight * share, each);
            }
        };
        match &self.node {
            Node::Clip(clip, speed) => each(clip.index, *speed, weight),
            Node::Line(axis, line) => {
                line.weights(parameters[axis.index]).into_iter().for_each(descend);
            }
            Node::Plane([x, y], plane) => {
                let at = [parameters[x.index], parameters[y.index]];
                plane.weights(at).into_iter().for_each(descend);
            }
            Node::Mix(weights) => {
                let weights = weights.iter().map(|it| it.get(parameters).clamp(0.0, 1e30));
                match weights.clone().sum::<f64>() {
                    0.0 => descend((0, 1.0)),
                    total => weights.map(|it| it / total).enumerate().for_each(descend),
                }
            }
        }
    }
}
