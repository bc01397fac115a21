//! The `[parameters]`, `[[layer]]` and `[[event]]` tables.

use std::ops::RangeInclusive;

use ik::{Body, Real};
use ik_anim::{
    Event, Mask,
    graph::{Condition, Fade, Graph, Input, Layer, Parameter, State, Transition, Tree},
};
use ik_formats::Rig;
use ik_scene_file::{
    Names, Problem, checked, choose, non_negative, share,
    tables::{File, Maybe, Numbers, Text, layers as keys},
};
use ik_smooth::{Easing, Track};
use toml::Spanned;

use super::{clip_names, solve::span};
use crate::Blending;

const MOST_LAYERS: usize = 256;

type Comparison = fn(&str, f64) -> Condition;

/// Operators of two characters come first, so that ">=" is not read as ">".
const COMPARISONS: [(&str, Comparison); 7] = [
    (">=", Condition::at_least),
    ("<=", Condition::at_most),
    ("==", Condition::equals),
    ("!=", Condition::differs),
    (">", Condition::above),
    ("<", Condition::below),
    ("=", Condition::equals),
];

/// Gives the rig's clips the scene's events.
pub(super) fn add_events<T: Real>(file: &File, rig: &mut Rig<T>) -> Result<(), Problem> {
    let Some(first) = file.event.first() else { return Ok(()) };
    if file.layer.is_empty() {
        return Err(Problem::at(&first.clip, "an event needs a [[layer]] that plays its clip"));
    }
    let (names, mut events) = (clip_names(rig), vec![Vec::new(); rig.clips.len()]);
    for keys::Event { name, clip, time } in &file.event {
        let index = names.find(clip)?;
        let end = rig.clips[index].duration().widen();
        let should_be = format!("from 0 to the clip's end, at {end:.3}");
        checked(time, "time", &should_be, |it| (0.0..=end + 1e-3).contains(&it))?;
        events[index].push(Event::new(name, *time.get_ref()));
    }
    rig.clips =
        rig.clips.iter().zip(events).map(|(clip, it)| clip.clone().with_events(it)).collect();
    Ok(())
}

/// `feet` is the body that the scene's `[feet]` table plants.
pub(super) fn blending<T: Real>(
    file: &File,
    (rig, joints): (&Rig<T>, &Names),
    feet: Option<&Body<T>>,
) -> Result<Option<Blending<T>>, Problem> {
    let Some(first) = file.layer.first() else {
        let unused =
            |name| Err(Problem::at(name, "there is a parameter, and no [[layer]] to use it"));
        return file.parameters.keys().next().map_or(Ok(None), unused);
    };
    if let Some(key) = span(&file.rig.clip).or(span(&file.rig.time)) {
        let message = "the layers give the pose, so [rig] takes no `clip` or `time`";
        return Err(Problem::within(key, message));
    }
    if let Some(extra) = file.layer.get(MOST_LAYERS) {
        return Err(Problem::at(extra, format!("the limit is {MOST_LAYERS} layers")));
    }
    let mut tables: Vec<_> = file.parameters.iter().collect();
    tables.sort_by_key(|(name, _)| name.span().start);
    let reader = Reader {
        parameters: Names::new("parameter", tables.iter().map(|(name, _)| name.get_ref().as_str())),
        clips: clip_names(rig),
        joints,
        rig,
    };
    let mut graph = Graph::builder(&rig.skeleton, rig.clips.clone()).morphs(&rig.morphs);
    let mut parameters = Vec::new();
    for (name, table) in tables {
        let (track, range) = parameter(name, table)?;
        let smooth_time = non_negative(&table.smooth_time, "smooth_time")?.unwrap_or(0.0);
        graph = graph
            .parameter(Parameter::new(name.get_ref(), track.sample(0.0)).smooth_time(smooth_time));
        parameters.push((track, range));
    }
    for (index, table) in file.layer.iter().enumerate() {
        graph = graph.layer(reader.layer(index, table)?);
    }
    if let Some(body) = feet {
        graph = graph.feet(body);
    }
    Ok(Some(Blending {
        graph: graph.build().map_err(|why| Problem::at(first, why))?,
        parameters,
        drive: None,
    }))
}

fn parameter(
    name: &Text,
    table: &keys::Parameter,
) -> Result<(Track<f64>, RangeInclusive<f64>), Problem> {
    let value = checked(&table.value, "value", "finite", f64::is_finite)?;
    let keys: Vec<_> = match (&table.keys, value) {
        (Some(keys), None) => keys.get_ref().iter().map(|key| (key.0[0], key.0[1])).collect(),
        (None, value) => vec![(0.0, value.unwrap_or(0.0))],
        (Some(keys), Some(_)) => {
            return Err(Problem::at(keys, "give only one of `value` and `keys`"));
        }
    };
    if keys.iter().any(|(_, value)| !(value * 2.0).is_finite()) {
        return Err(Problem::at(name, "a value in `keys` is not finite"));
    }
    let is_range = |Numbers([low, high]): Numbers<2>| low < high && (high - low).is_finite();
    let around =
        keys.iter().fold([0.0_f64, 1.0], |[low, high], key| [low.min(key.1), high.max(key.1)]);
    let [low, high] = checked(&table.range, "range", "a number and a higher one", is_range)?
        .map_or(around, |it| it.0);
    let track =
        Track::linear(keys).map_err(|why| Problem::at(name, format!("in `keys`, {why}")))?;
    Ok((track, low..=high))
}

/// Turns names as they were typed into those that the graph knows.
struct Reader<'a, T: Real> {
    parameters: Names,
    clips: Names,
    joints: &'a Names,
    rig: &'a Rig<T>,
}

/// Where a tree stands.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    State,
    Point,
    Part,
}

impl<T: Real> Reader<'_, T> {
    fn parameter<V>(&self, name: &str, place: &Spanned<V>) -> Result<&str, Problem> {
        if self.parameters.is_empty() {
            let message = format!("there is no parameter {name:?}: add it to [parameters]");
            return Err(Problem::at(place, message));
        }
        Ok(self.parameters.name(self.parameters.find_at(name, place)?))
    }

    fn clip(&self, name: &Text) -> Result<&str, Problem> {
        Ok(self.clips.name(self.clips.find(name)?))
    }

    fn input(&self, value: &Maybe<keys::Input>) -> Result<Input, Problem> {
        let Some(value) = value else { return Ok(1.0.into()) };
        match value.get_ref() {
            keys::Input::Number(number) if number.is_finite() => Ok((*number).into()),
            keys::Input::Number(_) => Err(Problem::at(value, "this number should be finite")),
            keys::Input::Parameter(name) => Ok(self.parameter(name, value)?.into()),
        }
    }

    fn layer(&self, index: usize, table: &Spanned<keys::Layer>) -> Result<Layer, Problem> {
        let keys::Layer { name, weight, mask, additive, state, transition } = table.get_ref();
        if state.is_empty() {
            return Err(Problem::at(table, "a layer needs a [[layer.state]]"));
        }
        let name = name.as_ref().map_or(format!("layer {index}"), |name| name.get_ref().clone());
        if let (Some(place), None) = (weight, additive)
            && matches!(place.get_ref(), keys::Input::Number(it) if !(0.0..=1.0).contains(it))
        {
            let message = "`weight` should be from 0 to 1, unless the layer is `additive`";
            return Err(Problem::at(place, message));
        }
        let mut layer = Layer::new(&name).weight(self.input(weight)?);
        if let Some(reference) = additive {
            layer = layer.additive(self.clip(reference)?);
        }
        if let Some(mask) = mask {
            let entry = |(joint, weight): (&Text, &Spanned<f64>)| {
                let (top, weight) = (self.joints.find(joint)?, Some(weight.clone()));
                Ok((top, share(&weight, joint.get_ref())?.unwrap_or(1.0)))
            };
            // Parents come first, so a branch's own entry wins over that of one above it.
            let entries: std::collections::BTreeMap<_, _> =
                mask.iter().map(entry).collect::<Result<_, Problem>>()?;
            let branch = |mask: Mask, (top, weight): (usize, f64)| {
                mask.with_branch(&self.rig.skeleton, top, weight as f32)
            };
            layer = layer.mask(entries.into_iter().fold(Mask::none(), branch));
        }
        let mut seen = std::collections::HashSet::new();
        for table in state {
            let own = table.get_ref();
            let name = own.name.as_ref().or(own.clip.as_ref()).map_or(&name, Spanned::get_ref);
            if !seen.insert(name) {
                let message = format!("two states are named {name:?}: give each its own `name`");
                return Err(Problem::at(table, message));
            }
            let state =
                State::new(name, self.tree(table, Role::State)?).speed(self.input(&own.speed)?);
            let is_once = own.looped.as_ref().is_some_and(|it| !it.get_ref());
            layer = layer.state(if is_once { state.once() } else { state });
        }
        let states = Names::new("state", layer.states().iter().map(State::name));
        transition
            .iter()
            .try_fold(layer, |layer, table| Ok(layer.transition(self.transition(table, &states)?)))
    }

    fn tree(&self, table: &Spanned<keys::Tree>, role: Role) -> Result<Tree, Problem> {
        let keys::Tree { name, looped, at, weight, speed, clip, blend, points, mix } =
            table.get_ref();
        let owners = [
            (name.is_some(), Role::State, "only a state has a `name`"),
            (looped.is_some(), Role::State, "only a state has a `loop`"),
            (at.is_some(), Role::Point, "only one of a blend's `points` has an `at`"),
            (weight.is_some(), Role::Part, "only a layer, or a part of a `mix`, has a `weight`"),
        ];
        if let Some((.., why)) =
            owners.into_iter().find(|&(is_given, owner, _)| is_given && owner != role)
        {
            return Err(Problem::at(table, why));
        }
        let own_speed = match speed.as_ref().filter(|_| role != Role::State) {
            None => 1.0,
            Some(place) => match *place.get_ref() {
                keys::Input::Number(it) if clip.is_some() && it > 0.0 && it.is_normal() => it,
                _ => {
                    let message = "inside a blend, `speed` is a clip's own, and a number above 0";
                    return Err(Problem::at(place, message));
                }
            },
        };
        match (clip, blend.as_ref().zip(points.as_ref()), mix) {
            _ if blend.is_some() != points.is_some() => {
                Err(Problem::at(table, "`blend` and `points` go together"))
            }
            (Some(clip), None, None) => Ok(Tree::clip_at_speed(self.clip(clip)?, own_speed)),
            (None, Some((axes, points)), None) => self.space(axes, points),
            (None, None, Some(parts)) if !parts.get_ref().is_empty() => {
                let part = |it: &Spanned<keys::Tree>| {
                    Ok((self.input(&it.get_ref().weight)?, self.tree(it, Role::Part)?))
                };
                Ok(Tree::mix(
                    parts.get_ref().iter().map(part).collect::<Result<Vec<_>, Problem>>()?,
                ))
            }
            _ => Err(Problem::at(
                table,
                "give one of a `clip`, a `blend` with its `points`, and a `mix` of some parts",
            )),
        }
    }

    fn space(
        &self,
        axes: &Spanned<keys::OneOrMore<String>>,
        points: &Spanned<Vec<Spanned<keys::Tree>>>,
    ) -> Result<Tree, Problem> {
        let names = axes.get_ref().all().iter().map(|name| self.parameter(name, axes));
        let names: Vec<_> = names.collect::<Result<_, _>>()?;
        if !(1..=2).contains(&names.len()) {
            return Err(Problem::at(axes, "`blend` takes one parameter, or a list of two"));
        }
        let point = |table: &Spanned<keys::Tree>| {
            let at = table.get_ref().at.as_ref().map(|at| at.get_ref().all());
            let message = "a point needs an `at`, with a number for each parameter of `blend`";
            let at = at.filter(|at| at.len() == names.len()).ok_or(Problem::at(table, message))?;
            Ok::<_, Problem>(([at[0], at[at.len() - 1]], self.tree(table, Role::Point)?))
        };
        let trees: Vec<_> = points.get_ref().iter().map(point).collect::<Result<_, _>>()?;
        let tree = match names[..] {
            [x, y] => Tree::plane([x, y], trees),
            _ => Tree::line(names[0], trees.into_iter().map(|([at, _], tree)| (at, tree))),
        };
        tree.map_err(|why| Problem::at(points, why))
    }

    fn transition(&self, table: &keys::Transition, states: &Names) -> Result<Transition, Problem> {
        let keys::Transition { from, to, when, played, seconds, curve, fade, interruptible } =
            table;
        let (to, seconds) =
            (states.name(states.find(to)?), non_negative(seconds, "seconds")?.unwrap_or(0.25));
        let mut transition = match from {
            Some(from) => Transition::new(states.name(states.find(from)?), to, seconds),
            None => Transition::from_any(to, seconds),
        };
        for (text, place) in
            when.iter().flat_map(|it| it.get_ref().all().iter().map(move |text| (text, it)))
        {
            transition = transition.when(self.condition(text, place)?);
        }
        if let Some(times) = non_negative(played, "played")? {
            transition = transition.when(Condition::played(times));
        }
        if let Some(curve) = curve {
            let easings: Vec<_> =
                Easing::ALL.iter().map(|&easing| (easing.name(), easing)).collect();
            transition = transition.easing(choose("curve", curve, &easings)?);
        }
        if let Some(fade) = fade {
            let fades = [
                ("smooth", Fade::Smooth),
                ("frozen", Fade::Frozen),
                ("inertialized", Fade::Inertialized),
            ];
            transition = transition.fade(choose("fade", fade, &fades)?);
        }
        Ok(transition.interruptible(interruptible.unwrap_or(true)))
    }

    fn condition<V>(&self, text: &str, place: &Spanned<V>) -> Result<Condition, Problem> {
        if ["&&", "||", " and ", " or "].iter().any(|word| text.contains(word)) {
            let advice = "list conditions that must all hold, as in [\"a > 0\", \"b < 1\"], or give each alternative its own transition";
            return Err(Problem::at(place, advice));
        }
        let split =
            |(sign, comparison): (&str, Comparison)| Some((text.rsplit_once(sign)?, comparison));
        let parts = COMPARISONS.into_iter().find_map(split);
        let number = parts
            .and_then(|((_, number), _)| number.trim().parse::<f64>().ok())
            .filter(|it| it.is_finite());
        match parts.zip(number) {
            Some((((name, _), comparison), number)) => {
                Ok(comparison(self.parameter(name.trim(), place)?, number))
            }
            None => Err(Problem::at(
                place,
                format!(
                    "{text:?} should be a parameter, one of > >= < <= == !=, and a number, as in \"speed > 0.1\""
                ),
            )),
        }
    }
}
