//! Tests of the checks for what people set up after a flash: Docker, pip, TensorRT's bindings, jtop.

use super::tests::{board, brief_of, context, run_with_probes};
use super::*;
use crate::base::cause::Cause;
use crate::jetpack::facts::Facts;
use crate::transport::Output;

fn orin() -> Facts {
    Facts {
        user: Some("ada".to_owned()),
        home: Some("/home/ada".to_owned()),
        ..board("36.4.3", "t234", "3.10")
    }
}

/// Runs a check against canned probe output. Each script gets the reply of the first pair in
/// `replies` whose key occurs in the script's text.
fn seen(
    check: fn(&CheckContext) -> Planned<CheckResult>,
    facts: &Facts,
    replies: &[(&str, &str)],
) -> CheckResult {
    let reply = |script: &str| {
        let found = replies.iter().find(|(key, _)| script.contains(key));
        found.map_or(String::new(), |(_, reply)| (*reply).to_owned())
    };
    run_with_probes(|answers| check(&context(facts, answers)), reply)
}

const LOGIN: &str = "jsetup-login-environment";

#[test]
fn docker_is_checked_by_the_modules_of_the_kernel() {
    let (legacy, nft) = ("/usr/sbin/iptables-legacy", "/usr/sbin/iptables-nft");
    let mended = "docker-iptables -> steps: [{docker: true}]";
    for (version, iptables, rest, expected) in [
        ("", legacy, "modules listed", "does not apply"),
        ("5:27.5.1-1~ubuntu", legacy, "modules listed", ""),
        (
            "5:28.0.1-1~ubuntu",
            legacy,
            "modules listed",
            "docker-iptables",
        ),
        (
            "28.2.2-0ubuntu1",
            legacy,
            "modules listed\nmodule iptable_raw",
            "",
        ),
        ("28.2.2-0ubuntu1", legacy, "modules listed\nwithout raw", ""),
        ("28.2.2-0ubuntu1", legacy, "without iptables", ""),
        ("28.2.2-0ubuntu1", legacy, "", "unchecked"),
        ("24.0.5-0ubuntu1", nft, "modules listed", mended),
        ("28.2.2-0ubuntu1", legacy, "modules listed", mended),
        (
            "29.1.3-0ubuntu1",
            nft,
            "modules listed\nmodule nft_compat",
            "",
        ),
    ] {
        let told = format!("version \nversion {version}\niptables {iptables}\n{rest}\n");
        let seen = seen(docker::network, &orin(), &[("", &told)]);
        assert_eq!(brief_of(seen), expected, "{told}");
    }
}

#[test]
fn a_gpu_has_failed_only_if_the_kernel_says_so() {
    let failed = "nvgpu: 17000000.gpu [ERR] ACR bootstrap failed";
    let waiting = "/dev/nvmap\n/dev/nvidiactl\n/dev/nvgpu/igpu0/power";
    for (soc, nodes, log, expected) in [
        ("t234", "/dev/nvgpu/igpu0/ctrl", failed, "does not apply"),
        ("t234", waiting, failed, "!gpu-not-started"),
        ("t234", waiting, "nvgpu: GPU probed", "unchecked"),
        ("t234", "/dev/nvmap\n/dev/nvidiactl", "", "!gpu-not-started"),
        ("t264", "/dev/nvmap\n/dev/nvidiactl", "", "does not apply"),
        ("t264", "", "", "!gpu-not-started"),
    ] {
        let check =
            |it: &CheckContext| Ok(gpu::not_started(it)?.unwrap_or(CheckResult::DoesNotApply));
        let facts = board("39.2.0", soc, "");
        let seen = seen(check, &facts, &[("dmesg", log), ("", nodes)]);
        assert_eq!(brief_of(seen), expected, "{soc}: {nodes}");
    }
}

#[test]
fn a_gpu_that_may_be_unused_does_not_hide_a_user_who_cannot_open_it() {
    let facts = board("35.4.1", "t234", "");
    let devices = ("state=closed", "closed root /dev/nvmap");
    let replies = [devices, ("dmesg", ""), ("", "/dev/nvgpu/igpu0/power")];
    let seen = seen(access::gpu, &facts, &replies);
    assert_eq!(brief_of(seen), "!gpu-access-denied");
}

#[test]
fn a_numpy_in_the_users_own_site_gets_no_recipe_that_would_leave_it_there() {
    let mut facts = board("32.7.1", "t210", "3.6");
    facts.home = Some("/home/ann".to_owned());
    let check = |it: &CheckContext| {
        let problem = Problem::blocker(Cause::NumpyMismatch, "");
        CheckResult::problem(pytorch::numpy_remedy(problem, "==1.19.4", None, it)?)
    };
    let own = "/home/ann/.local/lib/python3.6/site-packages/numpy";
    let brief = |found| brief_of(seen(check, &facts, &[(".local", found), ("", "")]));
    assert_eq!(brief(own), "!numpy-mismatch");
    assert!(brief("").contains("pip: [numpy==1.19.4]"));
}

#[test]
fn a_retired_index_is_found_where_pip_would_use_it() {
    let gone = "pip-index-gone";
    for (config, variable, expected) in [
        ("", "", ""),
        (
            "[global]\nindex-url = https://pypi.jetson-ai-lab.io/jp6/cu126",
            "",
            "",
        ),
        (
            "[global]\nindex_url: http://jetson.webredirect.org/jp6/cu122",
            "",
            gone,
        ),
        (
            "[global]\nextra-index-url =\n    https://pypi.ngc.nvidia.com",
            "",
            gone,
        ),
        (
            "[global]\n# index-url = https://pypi.ngc.nvidia.com",
            "",
            "",
        ),
        (
            "[global]\nindex-url = x\ntrusted-host =\n  pypi.ngc.nvidia.com",
            "",
            "",
        ),
        (
            "",
            "PIP_INDEX_URL=https://me:secret@pypi.jetson-ai-lab.dev/jp6",
            gone,
        ),
        ("", "PIP_TRUSTED_HOST=pypi.jetson-ai-lab.dev", ""),
    ] {
        let login = format!("{LOGIN}VIRTUAL_ENV=/opt/v\0{variable}\0");
        let replies = [(LOGIN, &*login), ("/home/ada/.pip/pip.conf", config)];
        let seen = seen(pip_index::check, &orin(), &replies);
        if let CheckResult::Checked(_, problems) = &seen {
            let findings = Vec::from_iter(problems.iter().map(|problem| &problem.finding));
            assert!(!format!("{findings:?}").contains("secret"));
        }
        assert_eq!(brief_of(seen), expected, "{config}{variable}");
    }
}

#[test]
fn tensorrt_bindings_are_missed_only_by_who_would_use_them() {
    let alias = "AttributeError: module 'numpy' has no attribute 'bool'.";
    let dla = "ImportError: libnvdla_compiler.so: cannot open shared object file";
    let install = "tensorrt-python-missing -> steps: [{apt: [python3-libnvinfer]}]";
    let pin = "numpy-mismatch -> steps: [{pip: [numpy==1.23.5]}]";
    for (told, on_system, said, expected) in [
        ("tensorrt 10.3.0", true, "", ""),
        ("absent ", false, "", ""),
        ("absent ", true, "", "tensorrt-python-missing"),
        ("absent torch2trt", false, "", install),
        ("tensorrt 8.5.2.2", true, alias, pin),
        ("", true, dla, "tensorrt-library-missing"),
        ("", true, "KeyError: 7", "unchecked"),
    ] {
        let output = Output {
            status: i32::from(!said.is_empty()),
            stdout: format!("jsetup {told}\n").into_bytes(),
            stderr: said.to_owned(),
            ..Output::default()
        };
        let facts = orin();
        let seen = run_with_probes(
            |answers| tensorrt::evaluate(&output, on_system, None, &context(&facts, answers)),
            |_| String::new(),
        );
        assert_eq!(brief_of(seen), expected, "{told}: {said}");
        if expected == pin {
            let seen = run_with_probes(
                |answers| tensorrt::evaluate(&output, on_system, None, &context(&facts, answers)),
                |script| match script.contains("/etc/jsetup-constraints.txt") {
                    true => "torch==2.1.0\nnumpy==1.24.4\n".to_owned(),
                    false => String::new(),
                },
            );
            assert_eq!(brief_of(seen), "numpy-mismatch -> pytorch: kineto");
        }
    }
}

#[test]
fn jtop_is_checked_by_its_socket() {
    let installed = "/usr/local/bin/jtop\n/etc/systemd/system/jtop.service";
    let join = "jtop-service -> steps: [{group: {name: jtop, members: [ada]}}]";
    for (files, socket, expected) in [
        ("", "", "does not apply"),
        (installed, "open jtop /run/jtop.sock", ""),
        (installed, "closed jtop /run/jtop.sock", join),
        (installed, "", "jtop-service"),
        ("/home/ada/.local/bin/jtop", "", "jtop-service"),
    ] {
        let seen = seen(
            session::jtop,
            &orin(),
            &[("jtop.sock", socket), ("", files)],
        );
        assert_eq!(brief_of(seen), expected, "{files}: {socket}");
    }
}

#[test]
fn only_a_display_that_leads_nowhere_is_a_problem() {
    for (variable, sockets, expected) in [
        ("", "", ""),
        ("DISPLAY=localhost:10.0", "", ""),
        ("DISPLAY=:1.0", "/tmp/.X11-unix/X1", ""),
        ("DISPLAY=:0", "/tmp/.X11-unix/X1", "no-display"),
        ("DISPLAY=:0", "", "no-display"),
    ] {
        let login = format!("{LOGIN}{variable}\0");
        let seen = seen(session::display, &orin(), &[(LOGIN, &login), ("", sockets)]);
        assert_eq!(brief_of(seen), expected, "{variable}: {sockets}");
    }
}

#[test]
fn a_profilers_missing_library_is_told_once_with_its_package() {
    let nano = board("32.7.1", "t210", "3.6");
    let nvprof = "/usr/local/cuda-10.2/bin/nvprof";
    let fixes = |failure: &str, loader: &str| {
        let reply = |script: &str| {
            if script.contains("--version") && script.contains("nvprof") {
                [nvprof, nvprof, "127", failure, ""].join("\0")
            } else if script.contains("LD_TRACE_LOADED_OBJECTS") && script.contains("nvprof") {
                format!("\u{1d}{nvprof}\n{loader}\n")
            } else {
                String::new()
            }
        };
        let both = |answers: &_| {
            let context = context(&nano, answers);
            let checks = [libraries::check(&context), profilers::check(&context)];
            combine(["libraries", "profilers"].into_iter().zip(checks))
        };
        let findings = run_with_probes(both, reply)
            .problems
            .into_iter()
            .map(|it| it.finding);
        let about_nvprof = findings.filter(|found| found.summary.starts_with("nvprof"));
        Vec::from_iter(about_nvprof.map(|found| found.fix.to_string()))
    };

    let told = fixes(
        "nvprof: error while loading shared libraries: libcupti.so.10.2: cannot open shared object file",
        "\tlibcupti.so.10.2 => not found",
    );
    assert_eq!(told.len(), 1, "{told:?}");
    assert!(told[0].contains("apt install cuda-cupti-10-2"), "{told:?}");

    // A copy that fails although its libraries resolve is still this check's to report.
    let told = fixes("nvprof: cannot execute binary file", "");
    assert_eq!(told.len(), 1, "{told:?}");
    assert!(told[0].starts_with("remove this copy"), "{told:?}");
}
