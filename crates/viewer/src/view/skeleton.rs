//! Draws a solved frame, from the lines and faces of `ik::debug`.

use egui::{Color32, Stroke};
use ik::{
    debug::{Drawing, Face, Kind, Line, Standing},
    nalgebra::Vector3,
};

use super::canvas::Canvas;
use crate::{
    stage::{GoalState, Stage},
    theme::{self, color},
};

/// A goal marker's radius in a large view, in points.
const MARKER: f64 = 11.0;
/// Beyond this many, labels would hide what they name.
const MOST_LABELS: usize = 12;

/// What the user has chosen to see.
#[derive(Clone, Copy, Debug)]
pub struct Layers {
    /// Over a mesh, the bones are thin lines, and can be hidden.
    pub mesh: bool,
    pub bones: bool,
    pub ghost: bool,
    pub limits: bool,
    pub reach: bool,
    pub labels: bool,
    pub probes: bool,
    pub trails: bool,
}

pub struct SkeletonDrawing<'a> {
    pub stage: &'a Stage,
    pub layers: Layers,
    pub goal: Option<&'a GoalState>,
    /// The picked joint, and the one under the pointer.
    pub joints: [Option<usize>; 2],
    /// Whether something else is drawn in place of the picked goal's solve.
    pub is_backdrop: bool,
}

impl<'a> SkeletonDrawing<'a> {
    /// With no joint picked, and no mesh under it.
    pub fn new(stage: &'a Stage, layers: Layers, goal: Option<&'a GoalState>) -> Self {
        Self {
            stage,
            layers: Layers { mesh: false, ..layers },
            goal,
            joints: [None; 2],
            is_backdrop: false,
        }
    }
    pub fn paint(&self, canvas: &mut Canvas) {
        let (skeleton, moment) = (&self.stage.info.skeleton, &self.stage.moment);
        let marker = (f64::from(canvas.lens.rect.size().min_elem()) / 45.0).clamp(6.0, MARKER);
        let [mut behind, mut bones, mut before] =
            [(); 3].map(|()| Drawing::new(canvas.lens.length_of(marker)));
        if let Some(goal) = self.goal {
            if self.layers.reach && goal.aim.is_none() {
                behind.reach(goal.root, &goal.reach, canvas.lens.eye);
            }

            let path = &self.stage.info.solves[goal.id.solve].paths[goal.id.goal];
            path.windows(2).for_each(|part| {
                canvas.line(part[0], part[1], 1.5, color(Kind::Goal).gamma_multiply(0.75))
            });
        }
        let is_moved = self.goal.is_some() || self.stage.info.walk.is_some() && self.stage.has_ik();
        if self.layers.ghost && is_moved {
            behind.ghost(skeleton, &moment.input);
        }
        if self.layers.limits && !self.is_backdrop {
            let chain = self.goal.map_or(&[][..], |goal| self.stage.info.chain(goal.id));
            let picked = self.joints[0].filter(|it| !chain.contains(it));
            behind.limits(skeleton, &moment.solved, chain.iter().copied().chain(picked));
        }
        for face in behind.faces() {
            canvas.triangle(face.corners, color(face.kind).gamma_multiply(0.11));
        }
        lines(canvas, &behind, |line| line.kind != Kind::Needle);
        bones.bones(skeleton, &moment.solved);
        match (self.layers.mesh, self.layers.bones) {
            (false, _) => self.solid_bones(canvas, bones.faces()),
            (true, true) => self.thin_bones(canvas),
            (true, false) => {}
        }
        if !self.is_backdrop && (self.layers.bones || !self.layers.mesh) {
            self.joint_marks(canvas);
            lines(canvas, &behind, |line| line.kind == Kind::Needle);
            let stopped =
                |line: &Line<f64>| line.joint.is_some_and(|joint| !self.stage.info.is_idle(joint));
            lines(canvas, &bones, |line| {
                line.kind == Kind::Outside || line.kind == Kind::Stop && stopped(line)
            });
        }
        moment.goals.iter().for_each(|goal| self.goal_marks(canvas, &mut before, goal));
        lines(canvas, &before, |_| true);
        self.labels(canvas);
    }

    fn thin_bones(&self, canvas: &mut Canvas) {
        let (info, moment) = (&self.stage.info, &self.stage.moment);
        for (child, joint) in info.skeleton.joints().iter().enumerate() {
            let Some(parent) = joint.parent().filter(|&it| !info.is_stand[it]) else { continue };
            let (width, opacity) =
                if info.is_idle(parent) || info.is_idle(child) { (1.0, 0.45) } else { (2.0, 1.0) };
            // The dark edge shows it on a pale mesh.
            canvas.line(
                moment.at(parent),
                moment.at(child),
                width + 1.5,
                theme::BACKDROP.gamma_multiply(0.6 * opacity),
            );
            canvas.line(
                moment.at(parent),
                moment.at(child),
                width,
                theme::TEXT.gamma_multiply(opacity),
            );
        }
    }

    /// Far faces first. Each is outlined, which also smooths its edges.
    fn solid_bones(&self, canvas: &mut Canvas, faces: &[Face<f64>]) {
        let (lens, light) = (canvas.lens, Vector3::new(-0.45, 0.6, 0.66));
        let (info, moment) = (&self.stage.info, &self.stage.moment);
        for (child, joint) in info.skeleton.joints().iter().enumerate() {
            if let Some(stand) =
                joint.parent().filter(|&parent| info.is_stand[parent] && info.climb.is_none())
            {
                let ink = color(Kind::Bone).gamma_multiply(0.4);
                canvas.line(moment.at(stand), moment.at(child), 1.0, ink);
            }
        }
        let body = faces.iter().filter(|face| face.joint.is_none_or(|joint| !info.is_stand[joint]));
        let facing = body.filter_map(|face| {
            let [a, b, c] = face.corners;
            let normal = (b - a)
                .cross(&(c - a))
                .try_normalize(0.0)
                .filter(|it| it.dot(&(lens.eye - a)) > 0.0)?;
            let depth = lens.depth(a) + lens.depth(b) + lens.depth(c);
            let lit = lens.turned(normal).dot(&light) as f32;
            Some((depth, canvas.flatten(face.corners)?, lit, face))
        });
        let mut facing: Vec<_> = facing.collect();
        facing.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, [a, b, c], lit, face) in facing {
            let mut base = color(face.kind);
            if self.is_backdrop || face.joint.is_some_and(|joint| self.stage.info.is_idle(joint)) {
                base =
                    base.lerp_to_gamma(theme::BACKDROP, if self.is_backdrop { 0.74 } else { 0.36 });
            }
            if face.joint == self.joints[0] && !self.is_backdrop {
                base = color(face.kind).lerp_to_gamma(Color32::WHITE, 0.6);
            }
            let shade = |brightness: f32| theme::BACKDROP.lerp_to_gamma(base, brightness);
            canvas.flat_triangle([a, b, c], shade(0.62 + 0.36 * lit));
            [[a, b], [b, c], [c, a]]
                .into_iter()
                .for_each(|edge| canvas.flat_line(edge, 1.0, shade(0.72 + 0.28 * lit)));
        }
    }

    fn joint_marks(&self, canvas: &mut Canvas) {
        let moment = &self.stage.moment;
        for (index, joint) in self.stage.info.skeleton.joints().iter().enumerate() {
            // Dots as large as a finger's bones would hide them.
            let bone = joint
                .parent()
                .map_or(f64::INFINITY, |parent| (moment.at(index) - moment.at(parent)).norm());
            let radius = (bone / canvas.lens.length_of(6.0))
                .clamp(1.5, if self.stage.info.is_idle(index) { 2.5 } else { 3.5 })
                as f32;
            let radius = if self.layers.mesh { 0.7 * radius } else { radius };
            let fill = match self.stage.standing(index) {
                Standing::OnStop => color(Kind::Stop),
                Standing::Outside => color(Kind::Outside),
                _ if self.stage.info.is_idle(index) => theme::FAINT,
                _ => color(Kind::Joint),
            };
            canvas.circle(moment.at(index), radius, fill, Stroke::NONE);
        }
        for joint in self.joints.into_iter().flatten() {
            canvas.circle(moment.at(joint), 8.0, Color32::TRANSPARENT, (2.0, theme::ACCENT));
        }
    }

    fn goal_marks(&self, canvas: &mut Canvas, drawing: &mut Drawing<f64>, goal: &GoalState) {
        let (at, tip) = (goal.place(), if self.is_backdrop { goal.place() } else { goal.tip });
        match goal.aim {
            Some(aim) => {
                let sight = goal.tip + aim * (at - goal.tip).norm();
                canvas.line(goal.tip, sight, 1.0, color(Kind::Goal));
                drawing.goal(sight, at, goal.miss.is_none());
            }
            None => drawing.goal(tip, at, goal.miss.is_none()),
        }
        canvas.keep_clear(at, 12.0);
        goal.rotation.into_iter().for_each(|rotation| drawing.axes(at, rotation));
        if let Some(lead) = goal.unsmoothed.filter(|&lead| lead != at) {
            canvas.line(at, lead, 1.0, color(Kind::Goal).gamma_multiply(0.5));
            canvas.circle(lead, 6.0, Color32::TRANSPARENT, (1.5, color(Kind::Goal)));
        }
        match goal.pole {
            Some(pole) if self.goal.is_some_and(|picked| picked.id == goal.id) => {
                drawing.pole(goal.pivot, at, pole.at)
            }
            Some(pole) => drawing.pole(pole.at, pole.at, pole.at),
            None => {}
        }
    }

    fn labels(&self, canvas: &mut Canvas) {
        let (info, moment) = (&self.stage.info, &self.stage.moment);
        let stands = |joint| self.stage.standing(joint);
        let mut named: Vec<usize> = self.joints.into_iter().flatten().collect();
        if let Some(goal) = self.goal.filter(|_| self.layers.labels && !self.is_backdrop) {
            let stopped = goal.culprit.into_iter().chain(info.chain(goal.id).iter().copied());
            named.extend(stopped.filter(|&joint| stands(joint) != Standing::Inside).take(3));
        }
        for (_, &joint) in
            named.iter().enumerate().filter(|(place, joint)| !named[..*place].contains(joint))
        {
            let (state, ink) = match stands(joint) {
                Standing::OnStop => (" on its stop", color(Kind::Stop)),
                Standing::Outside => (" outside its limit", color(Kind::Outside)),
                _ => ("", theme::TEXT),
            };
            canvas.label(moment.at(joint), format!("{}{state}", info.label(joint)), ink);
        }
        if !self.layers.labels {
            return;
        }
        for goal in moment.goals.iter().take(MOST_LABELS) {
            let (state, kind) =
                if goal.miss.is_some() { ("missed", Kind::Miss) } else { ("goal", Kind::Goal) };
            canvas.label(goal.place(), format!("{} {state}", info.label(goal.joint)), color(kind));
        }
        if let Some((goal, pole)) = self.goal.and_then(|goal| Some((goal, goal.pole?))) {
            let state = if goal.weak_pole {
                "weak pole"
            } else if goal.blocked_pole {
                "blocked pole"
            } else {
                "pole"
            };
            canvas.label(pole.at, state, color(Kind::Pole));
        }
    }
}

fn lines(canvas: &mut Canvas, drawing: &Drawing<f64>, wanted: impl Fn(&Line<f64>) -> bool) {
    for line in drawing.lines().iter().filter(|line| wanted(line)) {
        let (width, opacity) = match line.kind {
            Kind::Reach | Kind::BlindZone => (1.2, 0.65),
            Kind::Limit => (1.2, 0.8),
            Kind::Ghost | Kind::Pole => (1.4, 0.9),
            Kind::Stop | Kind::Outside => (1.5, 1.0),
            _ => (2.0, 1.0),
        };
        canvas.line(line.from, line.to, width, color(line.kind).gamma_multiply(opacity));
    }
}
