//! Hands kiss3d's events to egui.
//!
//! kiss3d can do that itself, but it gives every event the pointer and the modifiers as they are at
//! the end of the frame. A quick drag would begin where it ends, and a quick Ctrl+Z be a plain Z.

use egui::{
    Context, Event, Key, MouseWheelUnit, Plugin, PointerButton, Pos2, RawInput, TouchPhase, pos2,
    vec2,
};
use kiss3d::event::{Action, Modifiers, MouseButton, WindowEvent};

#[derive(Default)]
pub struct Input {
    events: Vec<Event>,
    pointer: Pos2,
    held: egui::Modifiers,
    focus_is_moving: bool,
    /// On X11, what has been copied lasts only as long as this does.
    clipboard: Option<arboard::Clipboard>,
}

impl Plugin for Input {
    fn debug_name(&self) -> &'static str {
        "window input"
    }

    fn output_hook(&mut self, _: &Context, output: &mut egui::FullOutput) {
        for command in &output.platform_output.commands {
            if let (egui::OutputCommand::CopyText(text), Some(clipboard)) =
                (command, &mut self.clipboard)
            {
                _ = clipboard.set_text(text);
            }
        }
    }

    fn input_hook(&mut self, _: &Context, input: &mut RawInput) {
        if std::mem::take(&mut self.focus_is_moving) {
            return;
        }
        // egui moves the focus between frames, so a key that moves it gets a frame of its own.
        let moves_focus = |event: &Event| {
            matches!(event, Event::Key { key: Key::Tab | Key::Enter, pressed: true, .. })
        };
        let first = self.events.iter().position(moves_focus);
        self.focus_is_moving = first == Some(0);
        let due: Vec<_> =
            self.events.drain(..first.map_or(self.events.len(), |first| first.max(1))).collect();
        input.events.extend(due.into_iter().filter_map(|event| self.for_clipboard(event)));
    }
}

impl Input {
    pub fn new() -> Self {
        Self { clipboard: arboard::Clipboard::new().ok(), ..Self::default() }
    }

    /// egui takes the clipboard's shortcuts as events of their own.
    fn for_clipboard(&mut self, event: Event) -> Option<Event> {
        match event {
            Event::Key { key, pressed: true, modifiers, .. }
                if modifiers.command && !modifiers.alt =>
            {
                match key {
                    Key::C => Some(Event::Copy),
                    Key::X => Some(Event::Cut),
                    Key::V => Some(Event::Paste(self.clipboard.as_mut()?.get_text().ok()?)),
                    _ => Some(event),
                }
            }
            _ => Some(event),
        }
    }

    /// Says whether it is an event that this takes. `scale` is pixels per point.
    pub fn take(&mut self, event: WindowEvent, scale: f64) -> bool {
        let event = match event {
            WindowEvent::CursorPos(x, y, held) => {
                self.hold(held);
                self.pointer = pos2((x / scale) as f32, (y / scale) as f32);
                Some(Event::PointerMoved(self.pointer))
            }
            WindowEvent::MouseButton(button, action, held) => {
                let (pos, pressed, modifiers) =
                    (self.pointer, action == Action::Press, self.hold(held));
                pointer_button(button).map(|button| Event::PointerButton {
                    pos,
                    button,
                    pressed,
                    modifiers,
                })
            }
            WindowEvent::Scroll(x, y, held) => {
                // kiss3d counts ten for each line.
                let (delta, modifiers) = (vec2(x as f32, y as f32) / 10.0, self.hold(held));
                Some(Event::MouseWheel {
                    unit: MouseWheelUnit::Line,
                    delta,
                    phase: TouchPhase::Move,
                    modifiers,
                })
            }
            WindowEvent::Key(key, action, mut held) => {
                // Shift's own event comes with the modifiers as they were before it.
                if matches!(key, kiss3d::event::Key::LShift | kiss3d::event::Key::RShift) {
                    held.set(Modifiers::Shift, action == Action::Press);
                }
                let (pressed, modifiers) = (action == Action::Press, self.hold(held));
                let key = if key == kiss3d::event::Key::Back {
                    Some(Key::Backspace)
                } else {
                    Key::from_name(&format!("{key:?}"))
                };
                key.map(|key| Event::Key {
                    key,
                    physical_key: Some(key),
                    pressed,
                    repeat: false,
                    modifiers,
                })
            }
            WindowEvent::Char(typed) => {
                self.follow_layout(typed);
                // AltGr counts as Ctrl and Alt on Windows.
                (!typed.is_control() && (!self.held.command || self.held.alt))
                    .then(|| Event::Text(typed.into()))
            }
            _ => return false,
        };
        self.events.extend(event);
        true
    }

    pub fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    fn hold(&mut self, held: Modifiers) -> egui::Modifiers {
        let [alt, ctrl, shift, logo] =
            [Modifiers::Alt, Modifiers::Control, Modifiers::Shift, Modifiers::Super]
                .map(|it| held.contains(it));
        let is_mac = cfg!(target_os = "macos");
        let held = egui::Modifiers {
            alt,
            ctrl,
            shift,
            mac_cmd: is_mac && logo,
            command: if is_mac { logo } else { ctrl },
        };
        if std::mem::replace(&mut self.held, held) != held {
            self.events.push(Event::ModifiersChanged(held));
        }
        held
    }

    /// kiss3d names a key by its place on a US keyboard, and then says what it typed.
    fn follow_layout(&mut self, typed: char) {
        let letter =
            typed.is_ascii_alphabetic().then(|| Key::from_name(&typed.to_string())).flatten();
        if let (Some(letter), Some(Event::Key { key, pressed: true, .. })) =
            (letter, self.events.last_mut())
        {
            *key = letter;
        }
    }
}

fn pointer_button(button: MouseButton) -> Option<PointerButton> {
    match button {
        MouseButton::Button1 => Some(PointerButton::Primary),
        MouseButton::Button2 => Some(PointerButton::Secondary),
        MouseButton::Button3 => Some(PointerButton::Middle),
        _ => None,
    }
}
