//! The open document, its stage, and what the user has picked. Every edit goes through here.

mod limits;

use std::path::Path;

use ik::{SolverKind, nalgebra::Point3};
use toml_edit::Value;

use crate::{
    document::{Document, Draft, Place, chains, draft::number, drive, holds, limbs, replay},
    driving::Driving,
    stage::{Anatomy, GoalId, GoalState, Stage},
};

pub struct Session {
    pub document: Document,
    pub stage: Stage,
    pub anatomy: Anatomy,
    /// The revision that `anatomy` is of.
    advised: u64,
    /// Whether a rig file was opened, and no scene has been saved for it.
    is_bare: bool,
    /// Seconds since the first frame.
    pub time: f64,
    pub playing: bool,
    pub speed: f64,
    /// While there is one, the stage is ahead of the document. Whatever edits or seeks ends it first.
    pub driving: Option<Driving>,
    pub joint: Option<usize>,
    /// The goal that the panels explain, if the scene has any.
    pub goal: GoalId,
    /// The part of that goal that has the gizmo.
    pub grip: Option<Handle>,
    pub making: Option<Making>,
    /// Of a climb: the limb whose reach is shown, and the hold that is picked.
    pub limb: usize,
    pub hold: Option<usize>,
    /// What the last action came to: news, or why it was refused.
    pub notice: Option<Result<String, String>>,
    pub dragging: Dragging,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle {
    Goal,
    Pole,
}

/// In a scene of one frame, a drag is tracked, so that the limb does not pop under the pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dragging {
    No,
    Held,
    /// The limb is on its way to the pose that the scene has by itself.
    LetGo,
}

/// Which click a new chain is waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Making {
    Root,
    Tip { root: usize },
}

/// Everything that an explanation of the picked goal depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subject {
    pub revision: u64,
    pub frame: usize,
    /// Whether the frame is only a preview.
    pub is_preview: bool,
    pub goal: GoalId,
}

impl Session {
    pub fn open(source: &Path) -> Result<Self, String> {
        let document = Document::open(source)?;
        let stage = Stage::new(document.scene(), 0.0);
        let mut session = Self {
            anatomy: Anatomy::of(document.scene()),
            advised: 0,
            is_bare: ik_formats::is_rig_file(source),
            time: 0.0,
            playing: false,
            speed: 1.0,
            driving: None,
            joint: None,
            goal: GoalId::default(),
            grip: None,
            making: None,
            limb: 0,
            hold: None,
            notice: None,
            dragging: Dragging::No,
            document,
            stage,
        };
        if session.is_bare {
            let info = session.stage.info.clone();
            session.set_clip(
                info.clip_names.first().filter(|_| session.anatomy.needs_clip).map(String::as_str),
            );
        }
        session.pick_worst_goal();
        let info = &session.stage.info;
        let is_empty = session.grip.is_none()
            && info.walk.is_none()
            && info.layers.is_none()
            && info.climb.is_none()
            && session.stage.moment.parts.is_empty()
            && info.replay.is_none();
        session.making = is_empty.then_some(Making::Root);
        Ok(session)
    }

    /// One that is missed, or else one with a weak pole, or else the last.
    pub fn pick_worst_goal(&mut self) {
        let goals = || self.stage.moment.goals.iter();
        let worst = goals()
            .find(|it| it.miss.is_some())
            .or(goals().find(|it| it.weak_pole))
            .or(goals().last());
        (self.goal, self.grip) =
            (worst.map(|it| it.id).unwrap_or_default(), worst.map(|_| Handle::Goal));
    }

    /// Whether it is a rig file that the user has not yet made into a scene.
    pub fn is_untouched_rig(&self) -> bool {
        self.is_bare && !self.document.can_undo() && !self.document.can_redo()
    }

    /// Checks the rig again, if it has changed.
    pub fn advise(&mut self) {
        if std::mem::replace(&mut self.advised, self.document.revision()) != self.advised {
            self.anatomy = Anatomy::of(self.document.scene());
        }
    }

    pub fn picked_goal(&self) -> Option<&GoalState> {
        self.stage.moment.goal(self.goal)
    }

    /// Whether goals, poles and holds can be taken hold of.
    pub fn has_handles(&self) -> bool {
        self.making.is_none() && self.driving.is_none()
    }

    pub fn subject(&self) -> Subject {
        Subject {
            revision: self.document.revision(),
            frame: self.stage.moment.index,
            is_preview: !self.stage.is_at(self.stage.moment.index),
            goal: self.goal,
        }
    }

    /// The frame that should be on show.
    pub fn frame(&self) -> usize {
        ((self.time * self.stage.info.fps).round() as usize).min(self.stage.info.frames - 1)
    }

    pub fn go_to(&mut self, frame: usize) {
        self.stop_driving();
        self.time = frame.min(self.stage.info.frames - 1) as f64 / self.stage.info.fps;
        self.playing = false;
        self.stage.show(frame);
    }

    pub fn is_moving(&self) -> bool {
        self.playing || self.dragging != Dragging::No
    }

    /// Lets `dt` seconds pass.
    pub fn advance(&mut self, dt: f64) {
        if self.dragging == Dragging::LetGo {
            self.stage.let_go();
        }
        if self.dragging != Dragging::No
            && !self.stage.follow_drag(None, dt)
            && self.dragging == Dragging::LetGo
        {
            self.restage();
        }
        if self.playing && self.stage.moment.index == self.frame() {
            self.time += dt * self.speed;
            if self.driving.is_none() {
                self.time %= self.stage.info.frames as f64 / self.stage.info.fps;
            }
        }
        let frame = self.frame();
        match &mut self.driving {
            Some(driving) => {
                if driving.play_to(&mut self.stage, frame).is_err()
                    || frame + 1 == self.stage.info.frames
                {
                    self.stop_driving();
                }
            }
            None => _ = self.stage.show(frame),
        }
    }

    pub fn start_driving(&mut self) {
        let fps = self.stage.info.fps;
        match Driving::begin(&self.document, self.frame(), fps) {
            Ok((driving, mut stage)) => {
                stage.set_ik(self.stage.has_ik());
                (self.time, self.playing) = (driving.first as f64 / fps, true);
                (self.stage, self.driving) = (stage, Some(driving));
                (self.making, self.notice) = (None, None);
            }
            Err(why) => self.notice = Some(Err(why)),
        }
    }

    /// Pauses, and makes the drive one edit of the scene, unless the stick was never pushed.
    pub fn stop_driving(&mut self) {
        let Some(Driving { keys, first, has_moved, .. }) = self.driving.take() else { return };
        let (last, fps) = (self.stage.moment.index, self.stage.info.fps);
        (self.time, self.playing) = (if has_moved { last } else { first } as f64 / fps, false);
        if !has_moved {
            return drop(self.restage());
        }
        let mut draft = self.document.draft().clone();
        drive::set(&mut draft, &keys, last, fps);
        self.document.end_gesture();
        self.notice = self.document.edit(draft).err().map(Err);
        self.document.end_gesture();
        match self.notice {
            // The stage has played these very keys, so it only needs to learn where the scene ends.
            None => self.stage.info = Stage::new(self.document.scene(), 0.0).info,
            Some(_) => _ = self.restage(),
        }
    }

    /// Runs anything that may change the document, and follows it. Says whether it succeeded.
    pub fn change(&mut self, change: impl FnOnce(&mut Document) -> Result<(), String>) -> bool {
        self.stop_driving();
        let revision = self.document.revision();
        let refusal = change(&mut self.document).err();
        let done = refusal.is_none();
        if !done || revision != self.document.revision() {
            self.notice = refusal.map(Err);
        }
        if revision != self.document.revision() {
            self.restage();
        }
        done
    }

    /// Makes one move of a drag.
    pub fn drag_to(&mut self, draft: Draft) {
        self.stop_driving();
        let revision = self.document.revision();
        self.notice = self.document.edit(draft).err().map(Err);
        if revision != self.document.revision() {
            let earlier = self.restage();
            if self.stage.info.frames == 1 {
                self.stage.follow_drag(Some(&earlier), 0.0);
                self.dragging = Dragging::Held;
            } else {
                self.stage.preview(&earlier);
            }
        }
    }

    pub fn end_drag(&mut self) {
        self.document.end_gesture();
        if self.dragging == Dragging::Held {
            self.dragging = Dragging::LetGo;
        }
    }

    /// It gives the stage that it has replaced.
    fn restage(&mut self) -> Stage {
        self.dragging = Dragging::No;
        let joint = self.joint.map(|joint| self.stage.info.name(joint).to_owned());
        let tip = self.picked_goal().map(|goal| goal.joint);
        let has_ik = self.stage.has_ik();
        let earlier =
            std::mem::replace(&mut self.stage, Stage::new(self.document.scene(), self.time));
        self.stage.set_ik(has_ik);
        self.joint = joint.and_then(|name| self.stage.info.skeleton.find(&name));
        self.making = self.making.map(|_| Making::Root);
        let climb = self.stage.info.climb.as_ref();
        self.limb = climb.map_or(0, |climb| self.limb.min(climb.limbs.len() - 1));
        self.hold = self.hold.filter(|&hold| climb.is_some_and(|climb| hold < climb.holds.len()));
        if self.picked_goal().map(|goal| goal.joint) != tip {
            let goals = &self.stage.moment.goals;
            let same = goals.iter().find(|goal| Some(goal.joint) == tip).or(goals.first());
            self.goal = same.map(|goal| goal.id).unwrap_or_default();
        }
        earlier
    }

    pub fn edit(&mut self, edit: impl FnOnce(&mut Draft, &Stage)) -> bool {
        self.stop_driving();
        let mut draft = self.document.draft().clone();
        edit(&mut draft, &self.stage);
        self.change(|document| document.edit(draft))
    }

    pub fn set(&mut self, place: Place, key: &str, value: impl Into<Value>) {
        self.edit(|draft, _| draft.set(place, key, value));
    }

    /// Sets a number that leaves the scene's joints and solves as they are. The frame stays on show while it is played up to again.
    pub fn slide(&mut self, place: Place, key: &str, value: f64) {
        self.stop_driving();
        let mut draft = self.document.draft().clone();
        draft.set(place, key, number(value));
        self.drag_to(draft);
    }

    /// `None` is the rest pose. An untouched rig's goals are made anew to suit it.
    pub fn set_clip(&mut self, clip: Option<&str>) -> bool {
        let is_untouched = self.is_untouched_rig();
        let is_set = self.edit(|draft, _| {
            match clip {
                Some(name) => {
                    draft.set(Place::Top("rig"), "clip", name);
                    draft.table_mut(Place::Top("play"));
                }
                None => draft.unset(Place::Top("rig"), "clip"),
            }
            if is_untouched {
                draft.rearrange(Vec::clear);
            }
        });
        if is_set && is_untouched {
            let body = self.anatomy.body.clone();
            self.edit(|draft, stage| limbs::add_solves(draft, stage, &body));
            self.document.start_afresh();
        }
        is_set
    }

    /// Plays another character of the recording, at about the same time.
    pub fn set_character(&mut self, name: &str) -> bool {
        let (seconds, is_untouched) =
            (self.stage.info.time_of(self.frame()), !self.document.can_undo());
        let mut draft = replay::of_character(self.document.draft(), name);
        let is_set = self.change(|document| {
            let scene = document.preview(&draft)?;
            replay::name_every_solve(&mut draft, &scene);
            document.edit(draft)
        });
        if is_set {
            if is_untouched && !self.document.owns_its_file() {
                self.document.start_afresh();
            }
            self.go_to(self.stage.info.nearest_frame(seconds, 0..=self.stage.info.frames - 1));
        }
        is_set
    }

    /// Clears the notice, and gives it after the scene's title if it was a refusal.
    pub fn take_refusal(&mut self) -> Result<(), String> {
        let notice = self.notice.take().transpose();
        notice.map(drop).map_err(|why| format!("{}: {why}", self.document.title()))
    }

    pub fn switch_solver(&mut self, kind: SolverKind) {
        let (solve, mut news) = (self.goal.solve, None);
        if self.edit(|draft, stage| news = chains::switch_solver(draft, stage, solve, kind)) {
            self.notice = news.map(Ok);
        }
    }

    pub fn remove_goal(&mut self) {
        match self.picked_goal().map(|goal| goal.id) {
            Some(id) if replay::is_recorded(self.document.draft(), id) => {
                self.notice = Some(Err("a recorded goal stays: set its weight to 0".into()));
            }
            Some(id) => _ = self.edit(|draft, _| chains::remove_goal(draft, id)),
            None => {}
        }
    }

    pub fn add_hold(&mut self, at: Point3<f64>) {
        if self.edit(|draft, stage| _ = holds::add(draft, at, stage.info.size)) {
            self.pick_hold(self.stage.info.climb.as_ref().map_or(0, |climb| climb.holds.len() - 1));
        }
    }

    pub fn pick_hold(&mut self, hold: usize) {
        (self.hold, self.grip) = (Some(hold), None);
    }

    /// Removes the picked hold, or whichever of a goal and its pole has the gizmo.
    pub fn remove_picked(&mut self) {
        if let Some(hold) = self.hold.take().filter(|_| self.stage.info.has_own_holds()) {
            let mut draft = self.document.draft().clone();
            self.change(|document| {
                holds::remove(&mut draft, hold).and_then(|()| document.edit(draft))
            });
        }

        let place = Place::Goal(self.goal);
        match self.grip.take() {
            Some(Handle::Goal) => self.remove_goal(),
            Some(Handle::Pole) => {
                _ = self.edit(|draft, _| {
                    chains::POLE_KEYS.iter().for_each(|key| draft.unset(place, key))
                })
            }
            None => {}
        }
    }

    pub fn pick_goal(&mut self, id: GoalId, grip: Handle) {
        (self.goal, self.grip, self.hold) = (id, Some(grip), None);
    }

    /// A click on a joint, in the view or in the tree.
    pub fn pick_joint(&mut self, joint: usize) {
        self.joint = Some(joint);
        let skeleton = &self.stage.info.skeleton;
        let limbs = self.stage.info.climb.iter().flat_map(|climb| climb.limbs.iter().enumerate());
        let mut below = limbs.filter(|(_, tip)| skeleton.lineage(**tip).any(|it| it == joint));
        if let (Some((limb, _)), None) = (below.next(), below.next()) {
            self.limb = limb;
        }
        match self.making {
            None => self.grip = None,
            Some(Making::Tip { root }) if root != joint => self.finish_chain(root, joint),
            Some(_) => self.making = Some(Making::Tip { root: joint }),
        }
    }

    fn finish_chain(&mut self, first: usize, second: usize) {
        let info = self.stage.info.clone();
        let Some(chain) = info.chain_between(first, second).or(info.chain_between(second, first))
        else {
            let (first, name) = (info.name(first), info.name(second));
            self.notice = Some(Err(format!("{name} is not below {first}, so it is the root now")));
            self.making = Some(Making::Tip { root: second });
            return;
        };
        if self.edit(|draft, stage| chains::add_chain(draft, stage, &chain)) {
            self.making = None;
            self.pick_goal(GoalId { solve: info.solves.len(), goal: 0 }, Handle::Goal);
        }
    }

    pub fn reload_if_changed(&mut self) {
        let was_edited = self.document.is_edited();
        if self.driving.is_none() && self.document.reload_if_changed() {
            self.restage();
            let lost = was_edited && !self.document.is_edited();
            let news =
                if lost { "Reloaded. Undo brings back your unsaved edits" } else { "Reloaded" };
            self.notice = Some(Ok(news.into()));
        }
    }

    pub fn save(&mut self, path: &Path) -> Result<(), String> {
        self.stop_driving();
        self.document.save(path)?;
        self.is_bare = false;
        // A recording may have been read anew. Any other scene is as it was, and would be slow to play up to here.
        if self.stage.info.replay.is_some() {
            self.restage();
        }
        self.notice = Some(Ok(format!("Saved {}", path.display())));
        Ok(())
    }
}
