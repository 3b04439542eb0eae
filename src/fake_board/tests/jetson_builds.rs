//! Tests of the `pip` step's Jetson builds, of TensorRT in a venv, and of `state: absent`.

use super::Scenario;
use crate::fake_board::{Deb, FakeBoard};

fn with_pip(l4t: &str, soc: &str) -> FakeBoard {
    let mut board = FakeBoard::jetson(l4t, soc);
    board.install(&["python3-pip", "python3-venv"]);
    board
}

#[test]
fn pip_jetson_build() {
    let on = |l4t, soc| move |it: &mut FakeBoard| *it = with_pip(l4t, soc);
    Scenario::new(
        with_pip("36.4.3", "t234"),
        "steps: [pip: [onnxruntime-gpu, tqdm]]",
    )
    .case("JetPack 4.6", on("32.7.1", "t210"))
    .case("JetPack 5.1.2", on("35.4.1", "t234"))
    .case("JetPack 6.0", on("36.3.0", "t234"))
    .case("another build, installed by hand", |it| {
        it.python.add("system", "onnxruntime-gpu", "1.20.0");
    })
    .applied("absent")
    .present()
    .drifted("the plain package is there too", |it| {
        it.python.add("system", "onnxruntime", "1.23.2");
        it.python.add("~nvidia", "onnxruntime", "1.19.0");
    })
    .recipe("steps: [pip: [onnxruntime-gpu, 'numpy>=2']]")
    .planned()
    .recipe("steps: [pip: [onnxruntime-gpu==1.4.0]]")
    .planned()
    .recipe("steps: [pip: [tensorflow]]")
    .planned()
    .recipe("version: 2\nsteps: [pip: [tensorflow]]")
    .planned()
    .check("pip_jetson_build");
}

#[test]
fn pip_tensorrt() {
    let recipe = "steps: [pip: {packages: [tensorrt, tqdm], venv: /opt/v}]";
    Scenario::new(with_pip("36.4.3", "t234"), recipe)
        .given(|it| {
            it.apt
                .offer(Deb::nvidia("python3-libnvinfer", "10.3.0.30-1"))
        })
        .applied("absent")
        .given(|it| it.python.add("system", "tensorrt", "10.3.0").is_foreign = true)
        .present()
        .recipe("steps: [pip: [tensorrt==10.3.0.30]]")
        .present()
        .recipe("steps: [pip: [tensorrt==8.6.1]]")
        .planned()
        .check("pip_tensorrt");
}

#[test]
fn pip_absent() {
    Scenario::on_orin("steps: [pip: {packages: [Typing_Extensions], state: absent}]")
        .present()
        .case("apt's", |it| {
            it.python.add("system", "typing-extensions", "3").is_foreign = true
        })
        .drifted("in two sites", |it| {
            it.python
                .add("system", "typing-extensions", "4.1")
                .needed_by = vec!["torch".into()];
            it.python.add("~nvidia", "typing-extensions", "4.2");
        })
        .reverted()
        .check("pip_absent");
}
