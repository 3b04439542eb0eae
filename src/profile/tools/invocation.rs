//! A profiler's command line, in which each flag is either required or one that a build may refuse.

use std::sync::LazyLock;

use regex::Regex;

use crate::analysis::read::rows;

static LONG_FLAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?:^|[\s'"`(])(--[a-zA-Z][\w-]*)"#).expect("a valid pattern"));

/// A flag that jsetup adds, and that a run can do without.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OptionalFlag {
    /// The flag and its value. The long name comes first, because the tools print that name when they
    /// refuse the flag.
    words: Vec<String>,
    /// A clause that says what the user loses without the flag.
    consequence: &'static str,
}

impl OptionalFlag {
    pub fn name(&self) -> &str {
        self.words[0].split('=').next().unwrap_or_default()
    }

    /// Returns the note that says that `tool` ran without this flag.
    pub fn note(&self, tool: &str) -> String {
        // A path in the scratch folder would mean nothing to the user.
        let shown = self.words.iter().filter(|word| !word.starts_with('/'));
        let flag = shown.cloned().collect::<Vec<_>>().join(" ");
        let consequence = self.consequence;
        format!("this build of {tool} refuses {flag}, so it ran without that flag; {consequence}")
    }
}

/// The arguments of one run of a profiler, in the order of these fields.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Invocation {
    pub required: Vec<String>,
    pub optional: Vec<OptionalFlag>,
    /// The user's own flags, which are never dropped.
    pub user: Vec<String>,
    /// The program to profile, or the report to read. Older ncu takes no `--` before it.
    pub operands: Vec<String>,
}

impl Invocation {
    pub fn new(required: &[&str], operands: &[&str]) -> Self {
        Self {
            required: words(required),
            operands: words(operands),
            ..Self::default()
        }
    }

    pub fn add_optional(&mut self, flag: &[&str], consequence: &'static str) {
        let words = words(flag);
        self.optional.push(OptionalFlag { words, consequence });
    }

    pub fn arguments(&self) -> Vec<String> {
        let optional = self.optional.iter().flat_map(|flag| &flag.words);
        let ours = self.required.iter().chain(optional);
        let all = ours.chain(&self.user).chain(&self.operands);
        all.cloned().collect()
    }

    /// Returns the optional flag that the profiler seems to refuse in `output`, if any.
    ///
    /// Refusals are worded in many ways, so this takes the first long flag that is named outside a
    /// warning. The profiled program could print such a line too, so a refusal must be confirmed
    /// before that program is run again.
    pub fn refused(&self, output: &str) -> Option<OptionalFlag> {
        let mut lines = rows::lines(output).filter(|line| !is_advice(line));
        let name = lines.find_map(flag_named_in)?;
        let mut flags = self.optional.iter();
        flags.find(|flag| flag.name() == name).cloned()
    }

    pub fn remove(&mut self, flag: &OptionalFlag) {
        self.optional.retain(|other| other != flag);
    }

    /// Leaves out the user's flags, and the optional flags that `other` no longer has.
    pub fn restricted_to(mut self, other: &Self) -> Self {
        let is_kept = |name: &str| other.optional.iter().any(|flag| flag.name() == name);
        self.optional.retain(|flag| is_kept(flag.name()));
        self.user.clear();
        self
    }
}

/// Returns the part of `--flag=value` before the equals sign.
pub fn flag_name(word: &str) -> &str {
    word.split('=').next().unwrap_or(word)
}

/// Turns borrowed words into an owned command line.
pub fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}

/// Whether a line is a warning or a hint. Such lines name flags too, and nsys prints some of them
/// before it has read every flag.
fn is_advice(line: &str) -> bool {
    line.to_lowercase().contains("warning") || line.contains("nsys status")
}

fn flag_named_in(line: &str) -> Option<&str> {
    // This is the one refusal of `nsys stats` that names only the value.
    if line.contains("Unknown format name") {
        return Some("--format");
    }
    Some(LONG_FLAG.captures(line)?.get(1)?.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    const USAGE: &str =
        "\n\nusage: nsys profile [<args>]\nTry 'nsys profile --help' for more information.";

    fn invocation() -> Invocation {
        let mut invocation = Invocation::new(&["profile", "--output=r"], &["app", "--sample"]);
        invocation.user = words(&["--mine=1"]);
        for flag in ["--sample=none", "--cpuctxsw=none", "--format=csv"] {
            invocation.add_optional(&[flag], "something is lost");
        }
        invocation.add_optional(&["--launch-count", "3"], "something is lost");
        invocation
    }

    fn refused(output: &str) -> Option<String> {
        let flag = invocation().refused(&format!("{output}{USAGE}"))?;
        Some(flag.name().to_owned())
    }

    #[test]
    fn a_refusal_is_recognised_in_each_tools_words() {
        for (output, flag) in [
            ("unrecognised option '--cpuctxsw=none'", "--cpuctxsw"),
            (
                "WARNING: --sample is not available.\n\
                 Try the 'nsys status --environment' command to learn more.\n\
                 Illegal --cpuctxsw argument: none.\n\
                 Possible --cpuctxsw values are 'process-tree'.",
                "--cpuctxsw",
            ),
            ("Illegal --sample option-argument 'none'.", "--sample"),
            ("ERROR: Unknown format name csv", "--format"),
            (
                "==ERROR== the argument ('3') for option '--launch-count' is invalid. \
                 Use --help for further details.",
                "--launch-count",
            ),
            (
                "======== Error: Encountered invalid option : --launch-count",
                "--launch-count",
            ),
        ] {
            assert_eq!(refused(output).as_deref(), Some(flag), "{output}");
        }
    }

    #[test]
    fn a_complaint_about_another_flag_drops_nothing() {
        for output in [
            "",
            "unrecognised option '--mine=1'",
            "unrecognised option '--output=r'",
            "unrecognised option '--sample-rate=9'",
            "option '--c=1' is ambiguous and matches '--cpuctxsw', and '--cudabacktrace'",
            "The --mine option is only allowed when --sample option-argument is not 'none'.",
            "==WARNING== Profiling needs the --launch-count option.",
        ] {
            assert_eq!(refused(output), None, "{output}");
        }
    }

    #[test]
    fn flags_go_one_at_a_time_and_the_users_words_stay() {
        let mut invocation = invocation();
        for name in ["--launch-count", "--sample", "--format"] {
            let output = format!("unrecognised option '{name}'");
            invocation.remove(&invocation.refused(&output).unwrap());
            assert_eq!(invocation.refused(&output), None);
        }
        assert_eq!(
            invocation.arguments().join(" "),
            "profile --output=r --cpuctxsw=none --mine=1 app --sample"
        );
        let trial = self::invocation().restricted_to(&invocation);
        assert_eq!(
            trial.arguments().join(" "),
            "profile --output=r --cpuctxsw=none app --sample"
        );
    }
}
