//! The fake board's users and groups.

use std::collections::BTreeMap;

#[derive(Clone)]
pub struct User {
    /// The uid, which is also the gid of the user's primary group.
    pub id: u32,
    pub home: String,
    pub shell: String,
    /// What `account/show.sh` says of the password: `set`, `none` or `unrecorded`.
    pub password: &'static str,
}

#[derive(Clone)]
pub struct Group {
    pub id: u32,
    pub members: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Accounts {
    pub users: BTreeMap<String, User>,
    pub groups: BTreeMap<String, Group>,
    pub root_password: Option<String>,
}

impl Accounts {
    pub fn add_user(&mut self, name: &str, id: u32, home: &str) {
        let (home, members) = (home.to_owned(), Vec::new());
        let user = User {
            id,
            home,
            shell: "/bin/bash".to_owned(),
            password: "set",
        };
        self.users.insert(name.to_owned(), user);
        self.groups.insert(name.to_owned(), Group { id, members });
    }

    pub fn add_group(&mut self, name: &str, members: &[&str]) {
        let id = 100 + self.groups.len() as u32;
        let members = members.iter().map(|&name| name.to_owned()).collect();
        self.groups.insert(name.to_owned(), Group { id, members });
    }

    #[track_caller]
    pub fn members(&mut self, group: &str) -> &mut Vec<String> {
        let group = self.groups.get_mut(group);
        &mut group.expect("the group exists").members
    }

    /// Returns the line of `passwd` or `group`, which is empty for an unknown name or id.
    pub(super) fn getent(&self, database: &str, key: &str) -> String {
        let [name, _] = &match (database, key.parse()) {
            ("passwd", Ok(id)) => self.user(id),
            (_, Ok(id)) => self.group(id),
            (_, Err(_)) => [key.to_owned(), String::new()],
        };
        let line = match database {
            "passwd" => (self.users.get(name)).map(
                |User {
                     id, home, shell, ..
                 }| format!("{name}:x:{id}:{id}::{home}:{shell}\n"),
            ),
            _ => (self.groups.get(name))
                .map(|Group { id, members }| format!("{name}:x:{id}:{}\n", members.join(","))),
        };
        line.unwrap_or_default()
    }

    /// Returns the name and number of the user with this uid, as `stat` prints them.
    pub(super) fn user(&self, id: u32) -> [String; 2] {
        let found = self.users.iter().find(|(_, user)| user.id == id);
        let name = found.map_or("UNKNOWN", |(name, _)| name);
        [name.to_owned(), id.to_string()]
    }

    pub(super) fn group(&self, id: u32) -> [String; 2] {
        let found = self.groups.iter().find(|(_, group)| group.id == id);
        let name = found.map_or("UNKNOWN", |(name, _)| name);
        [name.to_owned(), id.to_string()]
    }
}
