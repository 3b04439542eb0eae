//! Chooses the environment variables that the user's program gets. A profiler's report stores them
//! in clear text, so only known harmless ones pass, such as those that locate Python, CUDA and
//! libraries.

use std::collections::BTreeMap;

use crate::base::text::without_url_passwords;
use crate::profile::tools::invocation::flag_name;

const NAMES: &[&str] = &[
    "PATH",
    "HOME",
    "USER",
    "LOGNAME",
    "LANG",
    "TZ",
    "DISPLAY",
    "XAUTHORITY",
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "CONDA_DEFAULT_ENV",
    "HF_HOME",
    "CPATH",
    "LIBRARY_PATH",
    "CMAKE_PREFIX_PATH",
    "GI_TYPELIB_PATH",
    // This is the path of a folder, and no key.
    "ROS_SECURITY_KEYSTORE",
    "USE_NEW_NVSTREAMMUX",
];
const PREFIXES: &[&str] = &[
    "PYTHON",
    "PYENV_",
    "LD_",
    "LC_",
    "XDG_",
    "CUDA_",
    "CUDNN_",
    "CUBLAS_",
    "OPENBLAS_",
    "OMP_",
    "TORCH_",
    "PYTORCH_",
    "GST_",
    "ROS_",
    "RMW_",
    "AMENT_",
    "COLCON_",
    "RCL_",
    "RCUTILS_",
    "ISAAC_ROS_",
    "CYCLONEDDS_",
    "FASTRTPS_",
    "FASTDDS_",
    "NDDS",
    "ZENOH_",
    "NVDS_",
    "NVSTREAMMUX_",
    "DEEPSTREAM_",
];
const SECRET_WORDS: &[&str] = &["KEY", "TOKEN", "SECRET", "PASS", "CRED", "AUTH", "COOKIE"];
/// The prefixes of variables that every login has and no program needs. They are left out without a
/// note.
const ROUTINE: &[&str] = &[
    "_",
    "SHELL",
    "SHLVL",
    "SSH_",
    "SUDO_",
    "JSETUP_",
    "PWD",
    "OLDPWD",
    "TERM",
    "LS_",
    "LESS",
    "MAIL",
    "MOTD_",
    "DBUS_",
    "TMPDIR",
    "HIST",
    "EDITOR",
    "VISUAL",
    "PAGER",
    "LANGUAGE",
    "COLORTERM",
    "TMUX",
    "VSCODE_",
    "VTE_",
    "GNOME_",
    "GTK_",
    "GDM",
    "DESKTOP_SESSION",
    "SESSION_MANAGER",
];

/// The variables that the user's workload gets, and the names of those that it does not.
#[derive(Debug, Default)]
pub struct WorkloadEnvironment {
    passed: BTreeMap<String, String>,
    /// The names of the user's own variables that were left out.
    pub withheld: Vec<String>,
}

impl WorkloadEnvironment {
    /// Builds the workload's environment from the defaults `PYTHONUNBUFFERED=1` and `LANG=C.UTF-8`,
    /// the harmless variables in `all`, and those in `asked`. Each of `asked` is `NAME=VALUE`, or
    /// the `NAME` of a variable to let through. The other names go into `withheld`, except for
    /// those that every login has.
    pub fn select(all: impl IntoIterator<Item = (String, String)>, asked: &[String]) -> Self {
        let mut chosen = Self::default();
        // Python holds its output back when that is not a terminal.
        chosen.set("PYTHONUNBUFFERED", "1");
        chosen.set("LANG", "C.UTF-8");
        for (name, value) in all.into_iter().filter(|(name, _)| is_name(name)) {
            if asked.contains(&name) || is_harmless(&name, &value) {
                chosen.set(&name, &value);
            } else if !ROUTINE.iter().any(|start| name.starts_with(start)) {
                chosen.withheld.push(name);
            }
        }
        for (name, value) in asked.iter().filter_map(|word| word.split_once('=')) {
            chosen.set(name, value);
        }
        chosen
            .withheld
            .retain(|name| !chosen.passed.contains_key(name));
        chosen.withheld.sort();
        chosen
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.passed.get(name).map(String::as_str)
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.passed.insert(name.to_owned(), value.to_owned());
    }

    pub fn assignments(&self) -> impl Iterator<Item = String> {
        self.passed
            .iter()
            .map(|(name, value)| format!("{name}={value}"))
    }

    /// Returns the assignments of only those variables that `--env` names in `asked`.
    pub fn assignments_of(&self, asked: &[String]) -> Vec<String> {
        let is_asked = |it: &String| asked.iter().any(|word| flag_name(word) == flag_name(it));
        self.assignments().filter(is_asked).collect()
    }
}

/// Whether a shell can export a variable of this name.
pub fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

pub fn is_named_like_a_secret(name: &str) -> bool {
    let upper = name.to_uppercase();
    SECRET_WORDS.iter().any(|word| upper.contains(word))
}

fn is_harmless(name: &str, value: &str) -> bool {
    // The DDS libraries take their settings inline too, passwords included.
    let has_secret_setting = value.contains(['<', '=']) && is_named_like_a_secret(value);
    let is_dds = name.contains("DDS") || name.starts_with("ZENOH_");
    let in_a_family = PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        && !is_named_like_a_secret(name)
        && !(is_dds && has_secret_setting);
    (NAMES.contains(&name) || in_a_family) && without_url_passwords(value) == value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ros_dds_and_deepstream_get_their_settings_but_for_passwords() {
        let all = [
            ("ROS_DOMAIN_ID", "7"),
            ("CYCLONEDDS_URI", "file:///etc/dds.xml"),
            ("FASTRTPS_DEFAULT_PROFILES_FILE", "/etc/dds.xml"),
            ("NVDS_ENABLE_LATENCY_MEASUREMENT", "1"),
            ("ZENOH_CONFIG_OVERRIDE", "transport/auth/usrpwd/password=x"),
        ];
        let chosen = WorkloadEnvironment::select(all.map(|(n, v)| (n.into(), v.into())), &[]);
        assert_eq!(chosen.withheld, ["ZENOH_CONFIG_OVERRIDE"]);
    }

    #[test]
    fn python_is_kept_and_whatever_may_be_secret_is_not() {
        let all = [
            ("PYTHONPATH", "/a"),
            ("VIRTUAL_ENV", "/v"),
            ("HF_TOKEN", "x"),
            ("DB", "x"),
            ("TORCH_HUB_api_key", "x"),
            ("ROS_MASTER_URI", "http://me:x@master"),
            ("SSH_AUTH_SOCK", "x"),
            ("LD_f%%", "() { x }"),
            ("WANTED", "yes"),
            ("BATCH", "1"),
        ];
        let asked = ["WANTED".to_owned(), "BATCH=2=3".to_owned()];
        let chosen = WorkloadEnvironment::select(all.map(|(n, v)| (n.into(), v.into())), &asked);
        assert_eq!(
            chosen.assignments().collect::<Vec<_>>().join(" "),
            "BATCH=2=3 LANG=C.UTF-8 PYTHONPATH=/a PYTHONUNBUFFERED=1 VIRTUAL_ENV=/v WANTED=yes"
        );
        assert_eq!(
            chosen.withheld,
            ["DB", "HF_TOKEN", "ROS_MASTER_URI", "TORCH_HUB_api_key"]
        );
    }
}
