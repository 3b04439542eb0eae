//! The fault test's points, with power cuts that lose what was not synced.
//!
//! `POWER_CUTS=N` sets their number. `FAULT_SEED` and `FAULT_POINTS` work as in `faults`.

use crate::faults::{Bench, points};
use crate::support::{Board, Fault};

const CUTS: usize = 20;

#[test]
#[ignore = "heavy tier"]
fn each_converges_and_reverts() {
    let count = std::env::var("POWER_CUTS").map_or(CUTS, |count| count.parse().unwrap());
    let bench = Bench::on(Board::boot_emulated(&[]), "nsight-compute-2024.3.1");
    let board = &bench.board;
    board.sh("sync");

    // What a run has reported as done must be on the disk.
    let durations = bench.timed_apply(false);
    board.lab("power-cut", &[]);
    bench.check_and_revert(false);
    board.lab("power-cut", &[]);
    bench.first.assert_holds(board);

    for mut point in points(&durations, count) {
        point.fault = Fault::PowerCut;
        #[expect(clippy::print_stderr, reason = "a failure must name its point")]
        {
            eprintln!("{point:?}");
        }
        bench.interrupt(point, false);
        bench.converge(false);
    }
}

#[test]
#[ignore = "heavy tier"]
fn what_a_command_wrote_outlasts_a_cut_after_the_run() {
    let board = Board::boot_emulated(&[]);
    let recipe = board.recipe("steps: [run: {command: echo made >/srv/made, creates: /srv/made}]");
    board.jsetup(&["apply", &recipe, "--yes"]).success();
    board.lab("power-cut", &[]);
    assert_eq!(board.sh("cat /srv/made"), "made");
}
