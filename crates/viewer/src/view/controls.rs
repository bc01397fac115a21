//! What the pointer does in the view. Events are taken one by one, since a slow frame can hold a
//! whole drag.

use egui::{Event, PointerButton, Pos2, Rect};
use ik::nalgebra::Point3;

use super::{
    camera::{Camera, Lens},
    drag::Drag,
    gizmo::{Change, Gizmo, Tool},
    pick,
};
use crate::{
    document::{Draft, holds},
    session::{Handle, Session},
};

/// A press that strays less than this, in points, is a click.
const CLICK_RADIUS: f32 = 4.0;

#[derive(Default)]
pub struct Controls {
    pub camera: Camera,
    /// Whether the user has placed the camera, which is then left alone.
    pub camera_is_placed: bool,
    pub tool: Tool,
    pub gizmo: Gizmo,
    /// Where the pointer was last seen.
    pointer: Pos2,
    gesture: Option<Gesture>,
}

struct Gesture {
    button: PointerButton,
    start: Pos2,
    lens: Lens,
    /// Whether it has become more than a click.
    has_moved: bool,
    action: Action,
}

enum Action {
    Orbit,
    Pan,
    /// Moves a handle across the screen, at this depth.
    Carry(Drag, f64),
    Gizmo(Drag),
    /// Slides a hold over the wall, from the scene and the place that it began in.
    Slide(Draft, usize, Point3<f64>),
    AddHold,
}

impl Controls {
    pub fn is_dragging_handle(&self) -> bool {
        self.gesture.as_ref().is_some_and(|it| {
            matches!(it.action, Action::Carry(..) | Action::Gizmo(_) | Action::Slide(..))
        })
    }

    pub fn is_idle(&self) -> bool {
        self.gesture.is_none()
    }

    /// Puts the gizmo on the picked handle, and says whether there is one.
    pub fn place_gizmo(&mut self, session: &Session, lens: &Lens, pixels_per_point: f32) -> bool {
        if self.gesture.as_ref().is_some_and(|it| matches!(it.action, Action::Gizmo(_))) {
            return true;
        }
        let Some((goal, grip)) =
            session.picked_goal().zip(session.grip).filter(|_| session.has_handles())
        else {
            return false;
        };
        let Some(at) = pick::handle_place(goal, grip).filter(|&at| lens.project(at).is_some())
        else {
            return false;
        };
        let turns = grip == Handle::Goal
            && goal.rotation.is_some()
            && (self.tool == Tool::Rotate || goal.position.is_none());
        self.gizmo.place(lens, at, if turns { Tool::Rotate } else { Tool::Move }, pixels_per_point);
        true
    }

    /// `pane_at` gives the view under a point, unless something covers it. A view that is one of
    /// several has no gizmo.
    pub fn handle(
        &mut self,
        event: &Event,
        session: &mut Session,
        pane_at: impl Fn(Pos2) -> Option<Rect>,
        has_gizmo: bool,
    ) {
        match *event {
            Event::PointerMoved(to) => self.move_to(to, session),
            Event::PointerButton { pos, button, pressed: true, modifiers } if self.is_idle() => {
                self.pointer = pos;
                if let Some(lens) = pane_at(pos).map(|rect| self.camera.lens(rect)) {
                    let pans = button != PointerButton::Primary || modifiers.shift;
                    let action = if pans {
                        Action::Pan
                    } else if modifiers.command && session.stage.info.has_own_holds() {
                        Action::AddHold
                    } else {
                        self.take_hold(session, &lens, has_gizmo).unwrap_or(Action::Orbit)
                    };
                    self.gesture =
                        Some(Gesture { button, start: pos, lens, has_moved: false, action });
                }
            }
            Event::PointerButton { pos, button, pressed: false, .. } => {
                self.move_to(pos, session);
                if let Some(gesture) = self.gesture.take_if(|gesture| gesture.button == button) {
                    self.gizmo.hover(None);
                    session.end_drag();
                    if !gesture.has_moved && button == PointerButton::Primary {
                        click(&gesture, session);
                    }
                }
            }
            Event::MouseWheel { delta, .. } if self.is_idle() => {
                if let Some(rect) = pane_at(self.pointer) {
                    let factor = 1.12_f64.powf(delta.y.clamp(-4.0, 4.0).into());
                    self.camera.zoom(factor, self.pointer, rect, session.stage.info.size);
                    self.camera_is_placed = true;
                }
            }
            _ => {}
        }
    }

    fn take_hold(&mut self, session: &mut Session, lens: &Lens, has_gizmo: bool) -> Option<Action> {
        if let Some((id, grip)) =
            pick::handle(&session.stage, lens, self.pointer).filter(|_| session.has_handles())
        {
            session.pick_goal(id, grip);
            let depth = lens.depth(pick::handle_place(session.picked_goal()?, grip)?);
            return Some(Action::Carry(Drag::begin(session)?, depth));
        }
        if let Some(hold) =
            pick::hold(&session.stage, lens, self.pointer).filter(|_| session.has_handles())
        {
            session.pick_hold(hold);
            let at = session.stage.moment.climb.as_ref()?.holds[hold];
            let slides = session.stage.info.has_own_holds();
            return Some(if slides {
                Action::Slide(session.document.draft().clone(), hold, at)
            } else {
                Action::Pan
            });
        }
        let held =
            has_gizmo && self.place_gizmo(session, lens, 1.0) && self.gizmo.press(self.pointer);
        held.then(|| Drag::begin(session).map(Action::Gizmo))?
    }

    fn move_to(&mut self, to: Pos2, session: &mut Session) {
        let from = std::mem::replace(&mut self.pointer, to);
        let Some(gesture) = self.gesture.as_mut().filter(|_| from != to) else { return };
        let step = to - if gesture.has_moved { from } else { gesture.start };
        gesture.has_moved |= to.distance(gesture.start) > CLICK_RADIUS;
        if !gesture.has_moved {
            return;
        }
        let draft = match &gesture.action {
            Action::Orbit | Action::Pan => {
                match gesture.action {
                    Action::Orbit => self.camera.orbit(step),
                    _ => self.camera.pan(step, gesture.lens.rect),
                }
                return self.camera_is_placed = true;
            }
            Action::Carry(drag, depth) => {
                drag.moved(gesture.lens.shift(to - gesture.start, *depth))
            }
            Action::AddHold => return,
            Action::Slide(draft, hold, at) => {
                let [from, to] = [gesture.start, to]
                    .map(|it| pick::on_wall(&session.stage, &gesture.lens, it, *at));
                let (Some((from, to)), mut draft) = (from.zip(to), draft.clone()) else { return };
                let shift = (to - from).map(|it| if it.abs() < 1e-9 { 0.0 } else { it });
                holds::shift(&mut draft, *hold, shift, session.stage.info.size);
                draft
            }
            Action::Gizmo(drag) => match self.gizmo.drag(to) {
                Some(Change::Moved(shift)) => drag.moved(shift),
                Some(Change::Rotated(turn)) => drag.turned(turn),
                None => return,
            },
        };
        session.drag_to(draft);
    }
}

fn click(gesture: &Gesture, session: &mut Session) {
    match (&gesture.action, pick::joint(&session.stage, &gesture.lens, gesture.start)) {
        (Action::Orbit | Action::Gizmo(_), Some(joint)) => session.pick_joint(joint),
        (Action::Orbit, None) => (session.joint, session.grip, session.hold) = (None, None, None),
        (Action::AddHold, _) => {
            let stage = &session.stage;
            let held = stage.moment.climb.as_ref().and_then(|climb| {
                Some(climb.holds[climb.limbs.iter().find_map(|limb| limb.hold)?])
            });
            let at = held.and_then(|like| pick::on_wall(stage, &gesture.lens, gesture.start, like));
            at.into_iter().for_each(|at| session.add_hold(at));
        }
        _ => {}
    }
}
