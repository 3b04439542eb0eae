//! The undo kind for removed packages. Its state has a line for each package that is installed,
//! with its name, its version, and `auto` or `manual`.

use crate::base::text::count;
use crate::plan::undo::{LaterWork, UndoDescription, UndoKind};
use crate::resource::apt::check;
use crate::resource::package_undo;
use crate::transport::shell;

pub const UNDO: UndoKind = UndoKind {
    describe_undo: |_, before, now| describe_undo(before, now),
    // A package that somebody has installed again stays as it is.
    later_work: LaterWork::SparedExcept(|_, _, _| None),
    ..package_undo::kind("apt-removal", || {
        shell!(
            "lib/fail.sh",
            "lib/dpkg.sh",
            "packages/no-sources.sh",
            "packages/listing.sh",
            "packages/owned.sh",
            "packages/evidence.sh",
            "packages/removal.sh",
            "packages/repack.sh",
            "undo/apt-removal.sh"
        )
        .arg(check::script())
    })
};

fn describe_undo(before: &str, now: &str) -> Option<UndoDescription> {
    let (mut gone, mut unmarked) = (Vec::new(), Vec::new());
    for (package, mark) in before.lines().filter_map(|line| line.rsplit_once(' ')) {
        let name = package.split(' ').next()?;
        match now.lines().find(|it| it.split(' ').next() == Some(name)) {
            None => gone.push(package),
            Some(line) if mark == "auto" && line == format!("{package} manual") => {
                unmarked.push(name);
            }
            Some(_) => {}
        }
    }
    match gone.len() {
        0 if unmarked.is_empty() => None,
        0 => UndoDescription::by(format!("mark {} as automatic", unmarked.join(", "))),
        1..=3 => UndoDescription::by(format!("install {} again", gone.join(", "))),
        many => Some(UndoDescription {
            summary: format!("install {} again", count(many, "package")),
            details: vec![gone.join(", ")],
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::describe_undo;

    #[test]
    fn only_what_is_still_gone_or_has_lost_its_mark_is_undone() {
        let words = |now| describe_undo("a 1 manual\nab 2 auto", now).map(|it| it.summary);
        assert_eq!(words("ab 2 auto").unwrap(), "install a 1 again");
        assert_eq!(
            words("a 1 auto\nab 2 manual").unwrap(),
            "mark ab as automatic"
        );
        assert_eq!(words("a 5 manual\nab 3 manual"), None);
    }
}
