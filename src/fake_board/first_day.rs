//! The fake board's running host name, desktop and fan.

use super::FakeBoard;

#[derive(Clone, Default)]
pub struct FirstDay {
    pub hostname: String,
    /// The users who are logged in to a desktop.
    pub desktop_users: Vec<&'static str>,
    /// The profile that the fan follows.
    pub fan: String,
}

impl FakeBoard {
    /// Returns the output of `resource/default-target.sh`.
    pub(super) fn default_target(&self) -> String {
        let link = self.files.kind("/etc/systemd/system/default.target");
        let target = link.trim_end_matches('\0').rsplit_once('/');
        let has_manager = !self.systemd.unit("display-manager").file.is_empty();
        let manager = if has_manager { "gdm" } else { "" };
        format!(
            "{}\n{manager}\n",
            target.map_or("graphical.target", |it| it.1)
        )
    }

    /// Returns the output of `resource/desktop-sessions.sh`.
    pub(super) fn desktop_sessions(&self) -> String {
        match self.systemd.unit("display-manager").activity {
            "active" => [&["running"], &self.first_day.desktop_users[..]]
                .concat()
                .join("\n"),
            _ => String::new(),
        }
    }

    /// Returns the output of `resource/fan-state.sh`.
    pub(super) fn fan_state(&self) -> String {
        let (profile, daemon) = (&self.first_day.fan, self.systemd.unit("nvfancontrol"));
        match self.files.get("/etc/nvfancontrol.conf") {
            Some(_) => format!("nvfancontrol\n{profile}\n{}\n", daemon.activity),
            None => format!("nvpmodel\n{profile}\n"),
        }
    }
}
