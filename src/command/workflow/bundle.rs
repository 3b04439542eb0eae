//! `bundle`: fetches all that a lock names, and packs it.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use crate::artifact::fetch::{Fetcher, mirror_for};
use crate::artifact::lock::{self, Lock, LockedUrl, write_bundle};
use crate::base::cause::Cause;
use crate::base::disk::blocking;
use crate::base::error::Result;
use crate::base::operator::Observer;
use crate::recipe::RecipeFile;

/// Downloads every file that the lock names, and writes the bundle. Returns the number of files and
/// their total size.
pub async fn bundle(
    recipe: &RecipeFile,
    lock: Lock,
    output: &Path,
    fetcher: &Fetcher,
    observer: &dyn Observer,
) -> Result<(usize, u64)> {
    let rendered = recipe.rendered_downloads().into_iter();
    let forms = rendered.map(|step| step.action.to_json());
    let form = Value::from_iter(forms.chain([recipe.normal_form()]));
    let (mut files, mut bytes) = (BTreeMap::new(), 0);
    for item in lock.items() {
        if files.contains_key(item.sha256) {
            continue;
        }
        if !item.place.starts_with("http") && fetcher.cached(item.sha256).await?.is_none() {
            let what = format!(
                "{} is at {} on the target's own disk",
                item.what, item.place
            );
            return Err(crate::base::error::Error::new(
                Cause::CannotLock,
                format!("{what}, which a bundle cannot hold"),
            )
            .help("serve that repository over HTTP, and lock again"));
        }
        observer.activity(&format!("fetching {}", item.what));
        let progress = |done, total| observer.transfer(done, total);
        let urls = urls(&item.place, recipe, &form);
        let fetched = fetcher.download_any(&urls, item.sha256, &progress).await;
        let fetched = fetched.map_err(|error| lock::explained(&item.what, error))?;
        bytes += fetched.size;
        files.insert(fetched.sha256, fetched.path);
    }
    observer.activity("packing");
    let (number, output) = (files.len(), output.to_owned());
    blocking(move || write_bundle(&output, &lock, &files)).await?;
    Ok((number, bytes))
}

/// Returns the URLs from which a locked file can be downloaded. A lock stores no credentials, so
/// the recipe's own form of the URL is preferred. The origin is used only if no mirror replaces it.
fn urls(place: &str, recipe: &RecipeFile, form: &Value) -> Vec<String> {
    let spelt = texts(form).into_iter();
    let spelt = spelt.filter(|text| text.starts_with("http"));
    let mut spelt = spelt
        .filter(|url| (recipe.all_mirrors()).any(|mirrors| LockedUrl::of(url, mirrors) == place));
    let url = spelt
        .next()
        .map_or_else(|| LockedUrl::url(place, &[]), Into::into);
    let mirrored = (recipe.all_mirrors()).filter_map(|mirrors| mirror_for(&url, mirrors));
    let mut urls: Vec<_> = mirrored.map(|(url, _)| url).collect();
    urls.dedup();
    if urls.is_empty() { vec![url] } else { urls }
}

fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(map) => map.values().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}
