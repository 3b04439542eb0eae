//! Tests how the `mount`, `swap` and `user` steps are read.

use super::*;

#[test]
fn mistakes_are_refused_when_the_recipe_is_read() {
    for (step, words) in [
        ("mount: {path: /ssd}", "needs `device`"),
        ("mount: {path: /, device: /dev/sda}", "cannot be used here"),
        (
            "mount: {path: /ssd, device: /dev/sda, label: a}",
            "only one of",
        ),
        (
            "mount: {path: /ssd, label: a, format: if-blank}",
            "`format` needs `device`",
        ),
        (
            "mount: {path: /ssd, label: a, options: [noauto]}",
            "not an option",
        ),
        ("swap: 8", "not the size"),
        ("swap: -1G", "not the size"),
        ("swap: {path: /swap, zram: false}", "needs `size`"),
        ("user: {name: ci, sudo: hunter2}", "`sudo` must be"),
        ("user: 1000", "not a user's name"),
    ] {
        let said = refusal(Folder::new().load(format!("steps: [{step}]")));
        assert_says(&said, &[words]);
    }
}

#[test]
fn sizes_and_paths_have_one_normal_form() {
    let recipe = "steps: [swap: 1.5 GB, swap: 8192MiB, swap: {size: 1g, path: //ssd/./swap}]";
    let recipe = on(&loaded(recipe), "t234").unwrap();
    let steps = Vec::from_iter(recipe.steps.iter().map(|step| step.action.to_json()));
    let last = json!({"size": "1G", "path": "/ssd/swap"});
    assert_eq!(
        steps,
        [json!({"size": "1536M"}), json!({"size": "8G"}), last]
    );
}
