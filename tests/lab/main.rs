//! Tests on practice boards, one module for each topic. docs/lab.md describes the boards.

// Each topic uses its own part of the harness.
#[allow(dead_code)]
mod support;

mod access;
mod boards;
mod ci;
mod closing_login;
mod command_line;
mod compare;
mod doctor;
mod downloads;
mod emulated;
mod faults;
mod files;
mod first_day;
mod fleet;
mod guard;
mod host;
mod install;
mod interruption;
mod journal;
mod kept_packages;
mod libraries;
mod links;
mod lock;
mod logins;
mod manual;
mod offline;
mod orin;
mod output;
mod packages;
mod pip;
mod pip_jetson;
mod pip_kept;
mod pip_power_cut;
mod platforms;
mod power;
mod preflight;
mod profile;
mod proofs;
mod pytorch;
mod pytorch_supply;
mod real_torch;
mod recovery;
mod round_trips;
mod same_board;
mod secrets;
mod sequences;
mod services;
mod sshd_editor;
mod stand_ins;
mod steps;
mod tx2;
mod wizard;
mod xavier;
