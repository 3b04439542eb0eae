//! The scripts with which the `user` step looks at the fake board, and changes it.

use super::FakeBoard;

impl FakeBoard {
    /// Returns what a script about users prints, or `None` if it is another script.
    pub(super) fn ask_about_users(&self, script: &str, arguments: &[&str]) -> Option<String> {
        let accounts = &self.accounts;
        Some(match (script, arguments) {
            ("account/show.sh", names @ [name, ..]) => {
                let line = |name: &&str| format!("group {}\n", accounts.getent("group", name));
                let mut text = String::from_iter(names.iter().map(line));
                if let Some(user) = accounts.users.get(*name) {
                    let account = accounts.getent("passwd", name);
                    text += &format!("user {account}password {}\n", user.password);
                    text.extend(self.files.get(&user.home).map(|_| "home yes\n"));
                }
                text
            }
            ("account/free-id.sh", []) => {
                let homes = self.files.matching("/home/*").into_iter();
                let ids = homes.filter_map(|home| Some(self.files.get(home)?.uid));
                let last = ids.chain(accounts.users.values().map(|it| it.id)).max();
                (last.unwrap_or_default().max(999) + 1).to_string()
            }
            ("account/check-sudo.sh", [_]) => {
                let is_included = self.files.text("/etc/sudoers").contains("includedir");
                if is_included { "" } else { "not-included" }.to_owned()
            }
            ("undo/user.sh", ["observe", _, _, name]) => {
                let user = accounts.users.get(*name).map(|it| it.id);
                let ids = [user, accounts.groups.get(*name).map(|it| it.id)];
                (ids.map(|id| id.map_or("-".to_owned(), |id| id.to_string()))).join(" ")
            }
            ("undo/login-shell.sh", ["observe", _, _, name]) => {
                format!("shell {}", accounts.users[*name].shell)
            }
            ("undo/home.sh", ["observe", _, _, path]) => match self.files.get(path) {
                Some(node) => format!("present {}:{}", node.uid, node.gid),
                None => "absent".to_owned(),
            },
            _ => return None,
        })
    }

    /// Runs a script that changes users, or returns false if it is another script.
    pub(super) fn change_users(&mut self, script: &str, arguments: &[&str]) -> bool {
        let accounts = &mut self.accounts;
        match (script, arguments) {
            ("groupadd-for-user", [name, gid]) => {
                accounts.add_group(name, &[]);
                accounts.groups.get_mut(*name).unwrap().id = gid.parse().unwrap();
            }
            ("account/make-home.sh", [path, owner]) => {
                let (uid, _) = owner.split_once(':').unwrap();
                self.files
                    .mkdir(path)
                    .mode(0o750)
                    .owner(uid.parse().unwrap());
            }
            ("useradd", [name, uid, _, home, shell]) => {
                accounts.add_user(name, uid.parse().unwrap(), home);
                let user = accounts.users.get_mut(*name).unwrap();
                (user.shell, user.password) = (shell.to_string(), "none");
            }
            ("usermod-shell", [name, shell]) => {
                accounts.users.get_mut(*name).unwrap().shell = shell.to_string();
            }
            ("usermod-password", [name]) => {
                accounts.users.get_mut(*name).unwrap().password = "none"
            }
            ("account/remove.sh", [name]) => {
                accounts.users.remove(*name);
                accounts.groups.remove(*name);
                for group in accounts.groups.values_mut() {
                    group.members.retain(|member| member != name);
                }
            }
            ("sync-etc", []) => {}
            _ => return false,
        }
        true
    }
}
