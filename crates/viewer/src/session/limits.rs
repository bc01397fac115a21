//! A session's edits of joints' limits and stiffness.

use ik::Limit;
use toml_edit::Value;

use super::Session;
use crate::document::{Place, limits};

impl Session {
    /// Sets a joint's entry in `[limits]` or `[stiffness]`, however the file spells its name.
    pub fn set_for_joint(&mut self, table: &'static str, joint: usize, value: Value) {
        let key = self.key_for(table, joint);
        self.set(Place::Top(table), &key, value);
    }

    fn key_for(&self, table: &'static str, joint: usize) -> String {
        let names_it = |key: &&str| self.document.scene().find_joint(key) == Some(joint);
        let key = self.document.draft().keys(Place::Top(table)).find(names_it);
        key.unwrap_or(self.stage.info.name(joint)).into()
    }

    /// Writes a limit for each joint that the fit covers, as one edit.
    pub fn fit_limits(&mut self, fit: limits::Fit) {
        let limits = match limits::fit(self.document.scene(), fit) {
            Ok(limits) => limits,
            Err(why) => return self.notice = Some(Err(why.into())),
        };
        let limits: Vec<_> =
            limits.into_iter().map(|(joint, it)| (self.key_for("limits", joint), it)).collect();
        let news = format!(
            "Fitted {}. Undo takes them away",
            crate::theme::counted(limits.len(), "limit")
        );
        if self.edit(|draft, _| {
            limits.into_iter().for_each(|(key, it)| draft.set(Place::Top("limits"), &key, it))
        }) {
            self.notice = Some(Ok(news));
        }
    }

    pub fn set_limit(&mut self, joint: usize, limit: &Limit<f64>) {
        match ik_scene_file::write_limit(limit, &self.stage.info.skeleton).parse() {
            Ok(value) => self.set_for_joint("limits", joint, value),
            Err(_) => self.notice = Some(Err("a limit's numbers must be finite".into())),
        }
    }
}
