//! The one way in for input. It remembers all that was read, for Cargo to watch and for the cache to compare.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

pub trait FileSystem {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
    /// The names in a folder, or none if there is no such folder.
    fn list(&self, folder: &Path) -> Vec<String>;
    /// One path for each file, however it is reached.
    fn identify(&self, path: &Path) -> PathBuf {
        normalize(path)
    }
}

pub struct Disk;

impl FileSystem for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        std::fs::read(path)
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let mut names: Vec<_> = entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect();
        names.sort();
        names
    }

    fn identify(&self, path: &Path) -> PathBuf {
        canonical(path).unwrap_or_else(|_| normalize(path))
    }
}

pub struct File {
    pub path: PathBuf,
    /// The path as messages show it.
    pub shown: String,
    /// As rustc sees it: no byte order mark, and no CRLF.
    pub text: String,
}

pub struct Files {
    identified: RefCell<Vec<PathBuf>>,
    system: Box<dyn FileSystem>,
    /// The folder of the package that schemas are made for.
    pub root: PathBuf,
    read: RefCell<BTreeMap<PathBuf, Result<Rc<File>, io::ErrorKind>>>,
    as_text: RefCell<BTreeSet<PathBuf>>,
    listed: RefCell<BTreeMap<PathBuf, Vec<String>>>,
}

impl Files {
    pub fn new(system: impl FileSystem + 'static, root: &Path) -> Self {
        let (read, as_text, listed) = Default::default();
        Files {
            identified: RefCell::default(),
            system: Box::new(system),
            root: root.to_owned(),
            read,
            as_text,
            listed,
        }
    }

    /// A file of which every byte may matter.
    pub fn read(&self, path: &Path) -> io::Result<Rc<File>> {
        self.as_text.borrow_mut().insert(path.to_owned());
        self.read_source(path)
    }

    pub fn is_read_as_text(&self, path: &Path) -> bool {
        self.as_text.borrow().contains(path)
    }

    /// A file of which only the Rust declarations matter.
    pub fn read_source(&self, path: &Path) -> io::Result<Rc<File>> {
        let read = || {
            let text = String::from_utf8(self.system.read(path)?)
                .map_err(|_| io::ErrorKind::InvalidData)?;
            io::Result::Ok(Rc::new(File {
                path: path.to_owned(),
                shown: self.show(path),
                text: clean(text),
            }))
        };
        let mut files = self.read.borrow_mut();
        files
            .entry(path.to_owned())
            .or_insert_with(|| read().map_err(|error| error.kind()))
            .clone()
            .map_err(|kind| {
                if kind == io::ErrorKind::InvalidData {
                    io::Error::new(kind, "it is not UTF-8")
                } else {
                    kind.into()
                }
            })
    }

    /// A file that never changes, and so need not be remembered: an archive in Cargo's cache.
    pub fn read_immutable(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.system.read(path)
    }

    pub fn exists(&self, path: &Path) -> bool {
        !self
            .read_source(path)
            .is_err_and(|error| error.kind() != io::ErrorKind::InvalidData)
    }

    pub fn list(&self, folder: &Path) -> Vec<String> {
        self.listed
            .borrow_mut()
            .entry(folder.to_owned())
            .or_insert_with(|| self.system.list(folder))
            .clone()
    }

    pub fn identify(&self, path: &Path) -> PathBuf {
        self.identified.borrow_mut().push(path.to_owned());
        self.system.identify(path)
    }

    /// The paths that were given to [`identify`](Self::identify), as they were spelt. Links may lie on their way.
    pub fn paths_identified(&self) -> Vec<PathBuf> {
        self.identified.borrow().clone()
    }

    /// A path relative to the package, with forward slashes.
    pub fn show(&self, path: &Path) -> String {
        let (path, root) = (normalize(path), normalize(&self.root));
        let shared = path
            .components()
            .zip(root.components())
            .take_while(|(a, b)| a == b)
            .count();
        let up = root.components().skip(shared).map(|_| "..".into());
        let down = path
            .components()
            .skip(shared)
            .map(|part| part.as_os_str().to_string_lossy());
        up.chain(down).collect::<Vec<_>>().join("/")
    }

    /// Each file that was asked for, and its content if it could be read.
    pub fn files_read(&self) -> Vec<(PathBuf, Option<Rc<File>>)> {
        self.read
            .borrow()
            .iter()
            .map(|(path, file)| (path.clone(), file.clone().ok()))
            .collect()
    }

    pub fn folders_listed(&self) -> Vec<(PathBuf, Vec<String>)> {
        self.listed.borrow().clone().into_iter().collect()
    }
}

/// Text without a byte order mark or CRLF.
pub fn clean(text: String) -> String {
    if text.starts_with('\u{feff}') || text.as_bytes().contains(&b'\r') {
        text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
    } else {
        text
    }
}

/// Resolves `.` and `..` without looking at the disk.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => {
                normal.pop();
            }
            part => normal.push(part),
        }
    }
    normal
}

/// A digest as `sha256sum` and Cargo write it.
pub fn hex(digest: &[u8]) -> String {
    let (halves, _) = digest.as_chunks();
    let half = |bytes: &[u8; 16]| format!("{:032x}", u128::from_be_bytes(*bytes));
    halves.iter().map(half).collect()
}

/// `Path::canonicalize`, without the `\\?\` that Windows puts before a drive letter and that no user would write.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    let path = path.canonicalize()?;
    let plain = path
        .to_str()
        .and_then(|path| path.strip_prefix(r"\\?\"))
        .filter(|plain| plain.get(1..2) == Some(":"));
    Ok(plain.map_or(path.clone(), PathBuf::from))
}
