//! The scripts that search, edit and compare the lines of the fake board's files.

use base64::prelude::*;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::files::Files;
use crate::base::digest::sha256_hex;
use crate::plan::undo::lines::split_end;
use crate::resource::linux::edit::Pattern;

impl Files {
    fn lines(&self, path: &str) -> Vec<&[u8]> {
        let bytes = self.read(path).unwrap_or_default();
        bytes.split_inclusive(|byte| *byte == b'\n').collect()
    }

    /// Returns the output of `resource/find-lines.sh`.
    pub(super) fn find_lines(&self, path: &str, limit: usize, filter: &str) -> Vec<u8> {
        let mut printed = self.content(path, limit);
        if printed == b"L" {
            let (bytes, lines) = (self.read(path).unwrap(), self.lines(path));
            printed.extend(bytes[..4096].iter().chain(bytes.last()));
            printed.extend(format!("{}\n", lines.len()).bytes());
            let filter = Pattern::new(filter).unwrap();
            for (number, line) in (1..).zip(lines) {
                if filter.matches(split_end(line).0) {
                    printed.extend([format!("{number}\n").as_bytes(), line].concat());
                }
            }
        }
        printed
    }

    /// Edits a file as `resource/edit-file.sh` does.
    pub(super) fn splice(&mut self, path: &str, sha256: &str, appended: &str, splices: &[&str]) {
        assert_eq!(self.read(path).map(sha256_hex).unwrap_or_default(), sha256);
        let mut lines = vec![Vec::new()];
        lines.extend(self.lines(path).into_iter().map(<[u8]>::to_vec));
        for splice in splices {
            let [number, verb, inserted] = Vec::from_iter(splice.split(':'))[..] else {
                panic!("{splice} is not a splice");
            };
            let line = &mut lines[number.parse::<usize>().unwrap()];
            match verb {
                "remove" => line.clear(),
                _ if line.last().is_some_and(|byte| *byte != b'\n') => line.push(b'\n'),
                _ => {}
            }
            line.extend(BASE64_STANDARD.decode(inserted).unwrap());
        }
        lines.push(BASE64_STANDARD.decode(appended).unwrap());
        self.write(path, lines.concat());
    }

    /// Returns the output of `diff -U0`, without the names of the files.
    pub(super) fn diff(&self, old: &str, new: &str) -> Vec<u8> {
        let (old, new, mut printed) = (self.lines(old), self.lines(new), Vec::new());
        let mut done = [0, 0];
        for op in capture_diff_slices(Algorithm::Myers, &old, &new) {
            let (tag, from, to) = op.as_tag_tuple();
            let range = |done: usize, length: usize| format!("{},{length}", done + length.min(1));
            let [left, right] = [range(done[0], from.len()), range(done[1], to.len())];
            done = [done[0] + from.len(), done[1] + to.len()];
            if tag == DiffTag::Equal {
                continue;
            }
            printed.extend(format!("@@ -{left} +{right} @@\n").bytes());
            for (sign, lines) in [(b'-', &old[from]), (b'+', &new[to])] {
                for line in lines {
                    printed.push(sign);
                    printed.extend(*line);
                    if !line.ends_with(b"\n") {
                        printed.extend(b"\n\\ No newline at end of file\n");
                    }
                }
            }
        }
        printed
    }
}
