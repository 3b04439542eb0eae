//! The controller's side of a test: the recipe's folder, and answers to its tasks without a network.

use std::any::Any;
use std::collections::BTreeMap;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::rc::Rc;

use secrecy::SecretString;
use tempfile::TempDir;

use super::{Deb, FakeBoard};
use crate::artifact::fetch::apt::Index;
use crate::artifact::fetch::simple::Link;
use crate::artifact::fetch::{Download, Fetched, FileType};
use crate::artifact::wheel::{self, WheelInfo};
use crate::base::digest::sha256_hex;
use crate::jetpack::catalog::{Wheel, catalog};
use crate::recipe::{self, RecipeFile};
use crate::transport::KeyPair;

#[derive(Clone)]
pub struct Controller {
    folder: Rc<TempDir>,
    /// The content that the fake web serves, by URL. Any other URL serves the text of the URL
    /// itself.
    pub web: BTreeMap<String, String>,
    /// What NVIDIA's repository for workstations offers.
    pub host_index: Vec<Deb>,
}

impl Default for Controller {
    fn default() -> Self {
        Self {
            folder: Rc::new(TempDir::new().unwrap()),
            web: BTreeMap::new(),
            host_index: Vec::new(),
        }
    }
}

impl Controller {
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Writes a file beside the recipe.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.folder().join(name), content).unwrap();
    }

    pub fn chmod(&self, name: &str, mode: u32) {
        let permissions = std::fs::Permissions::from_mode(mode);
        std::fs::set_permissions(self.folder().join(name), permissions).unwrap();
    }

    pub fn load(&self, recipe: &str) -> RecipeFile {
        self.write("recipe.yaml", recipe);
        recipe::load(&self.folder().join("recipe.yaml")).unwrap_or_else(|error| panic!("{error}"))
    }

    pub(super) fn body(&self, url: &str) -> Vec<u8> {
        self.web.get(url).map_or(url, |body| body).into()
    }
}

impl FakeBoard {
    /// Returns a task's output, given its unique key: its type's name, a space and its own key.
    pub(super) fn controller_task(&self, unique_key: &str) -> Box<dyn Any> {
        let (type_name, key) = unique_key.split_once(' ').unwrap();
        let local = || match key.strip_prefix("/cache") {
            Some(name) => {
                let mut urls = self.controller.web.keys();
                self.controller
                    .body(urls.find(|url| url.ends_with(name)).unwrap())
            }
            None => std::fs::read(key).unwrap(),
        };
        // The key of a task with a URL is its debug form, in which the URL is quoted first.
        let url = key.split('"').nth(1).unwrap_or_default();
        match type_name.rsplit("::").next().unwrap() {
            "ReadFile" => Box::new(local()),
            "ScanFolder" => Box::new(super::copies::scan(key)),
            "PackFolder" => Box::new(super::copies::pack(key)),
            "StatFile" => Box::new(std::fs::metadata(key).unwrap()),
            "HashFile" => Box::new((sha256_hex(&local()), local().len() as u64)),
            "Download" => Box::new(Fetched {
                path: Path::new("/cache").join(url.rsplit('/').next().unwrap()),
                sha256: sha256_hex(&self.controller.body(url)),
                size: self.controller.body(url).len() as u64,
                ..Fetched::default()
            }),
            "Inspect" => Box::new(self.inspect(key.rsplit('/').next().unwrap())),
            "Pages" => Box::new(BTreeMap::from([("torch".to_owned(), self.torch_links())])),
            "WorkstationRepository" => {
                let paragraphs = self.controller.host_index.iter().map(Deb::paragraph);
                Box::new(Index::of(paragraphs, url))
            }
            "NvidiaKey" => Box::new("NVIDIA's key\n".to_owned()),
            "UsualKey" => Box::new(None::<KeyPair>),
            "Choose" => Box::new(Some(SecretString::from("chosen at the prompt"))),
            _ => panic!("the fake controller cannot run the task {unique_key}"),
        }
    }

    fn wheels(&self) -> Vec<&'static Wheel> {
        catalog().wheels(self.facts.l4t.as_ref().unwrap(), None)
    }

    /// Returns the catalog's build of torch whose file or download has this name.
    pub(super) fn listed_wheel(&self, name: &str) -> &'static Wheel {
        let is_it = |it: &&Wheel| it.file == name || it.url.iter().any(|url| url.ends_with(name));
        let found = self.wheels().into_iter().find(is_it);
        found.unwrap_or_else(|| panic!("the fake controller knows no wheel {name}"))
    }

    fn torch_links(&self) -> Vec<Link> {
        let link = |wheel: &Wheel| Link {
            file: wheel.file.clone(),
            requires_python: None,
            is_yanked: false,
            download: Download {
                url: format!("https://pypi.org/files/{}", wheel.file),
                sha256: None,
                kind: FileType::Zip,
            },
        };
        self.wheels().into_iter().map(link).collect()
    }

    /// Builds a small wheel with the torch, Python and CUDA versions of the catalog's wheel `name`,
    /// and returns what inspecting it finds.
    fn inspect(&self, name: &str) -> WheelInfo {
        let Wheel {
            version,
            python,
            cuda,
            ..
        } = self.listed_wheel(name);
        let path = self.controller.folder().join("inspected.whl");
        let mut zip = zip::ZipWriter::new(std::fs::File::create(&path).unwrap());
        for (name, text) in [
            (
                "t.dist-info/METADATA",
                format!("Name: torch\nVersion: {version}\n"),
            ),
            (
                "t.dist-info/WHEEL",
                format!("Tag: {python}-{python}-linux_aarch64\n"),
            ),
            ("torch/version.py", format!("cuda = '{cuda}'\n")),
        ] {
            let options = zip::write::SimpleFileOptions::default();
            zip.start_file(name, options).unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
        zip.finish().unwrap();
        wheel::inspect(&path).unwrap()
    }
}
