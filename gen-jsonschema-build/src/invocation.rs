//! Finds out where and how Cargo was run, which it does not tell a build script.

use crate::cargo::Invocation;
use std::env;
use std::path::{Path, PathBuf};

/// The Cargo process that started us, as far as the system shows it.
#[derive(Default)]
struct Parent {
    folder: Option<PathBuf>,
    arguments: Vec<String>,
}

/// As for a command that is run in `root`.
pub fn in_folder(root: &Path) -> Invocation {
    let default_home = || env::home_dir().map(|home| home.join(".cargo"));
    Invocation {
        folders: vec![root.to_owned()],
        current_folder: Some(root.to_owned()),
        cargo_home: env::var_os("CARGO_HOME")
            .map(PathBuf::from)
            .or_else(default_home),
        ..Invocation::default()
    }
}

/// That of the build whose script we are.
pub fn of_build(root: &Path, out_dir: &Path, is_copy: bool) -> Invocation {
    let parent = Parent::find();
    let is_install = parent.has("install");
    let mut folders = Vec::new();
    // `cargo package` builds its copy with the lock file that it has just put there.
    if is_copy
        && root
            .parent()
            .is_some_and(|parent| parent.ends_with("package"))
    {
        folders.push(root.to_owned());
    }
    if let Some(folder) = &parent.folder {
        let manifest = parent.values_of("--manifest-path").pop();
        match manifest.or(parent
            .values_of("--path")
            .pop()
            .map(|path| format!("{path}/Cargo.toml")))
        {
            Some(manifest) => folders.push(folder.join(manifest).with_file_name("")),
            None if is_install => folders.push(root.to_owned()),
            None => folders.push(folder.clone()),
        }
    }
    if !is_install {
        // The target folder is most often in the workspace, and a shell leaves its folder in `PWD`.
        folders.push(out_dir.to_owned());
        folders.extend(env::var_os("PWD").map(PathBuf::from));
    }
    if !is_copy {
        folders.push(root.to_owned());
    }

    let lists = [parent.values_of("--features"), parent.values_of("-F")].concat();
    let features = lists.iter().flat_map(|list| list.split([',', ' ']));
    Invocation {
        folders,
        current_folder: parent
            .folder
            .clone()
            .or(env::var_os("PWD").map(PathBuf::from)),
        is_unlocked: is_install && !parent.has("--locked") && !parent.has("--frozen"),
        features: features
            .filter(|feature| feature.contains('/'))
            .map(String::from)
            .collect(),
        out_dir: Some(out_dir.to_owned()),
        ..in_folder(root)
    }
}

impl Parent {
    #[cfg(target_os = "linux")]
    fn find() -> Self {
        let process = Path::new("/proc").join(std::os::unix::process::parent_id().to_string());
        let line = std::fs::read(process.join("cmdline")).unwrap_or_default();
        let arguments: Vec<_> = String::from_utf8_lossy(&line)
            .split('\0')
            .map(String::from)
            .collect();
        if !arguments[0].contains("cargo") {
            return Parent::default();
        }
        Parent {
            folder: std::fs::read_link(process.join("cwd")).ok(),
            arguments,
        }
    }

    #[cfg(not(target_os = "linux"))]
    fn find() -> Self {
        Parent::default()
    }

    /// Cargo's own arguments. Those after `--` are for the program that it runs.
    fn own_arguments(&self) -> &[String] {
        self.arguments
            .split(|argument| argument == "--")
            .next()
            .unwrap_or_default()
    }

    fn has(&self, word: &str) -> bool {
        self.own_arguments().iter().any(|argument| argument == word)
    }

    /// Each value that is given as `--flag value` or `--flag=value`.
    fn values_of(&self, flag: &str) -> Vec<String> {
        let mut values = Vec::new();
        for pair in self.own_arguments().windows(2) {
            if pair[0] == flag {
                values.push(pair[1].clone());
            } else if let Some(value) = pair[1]
                .strip_prefix(flag)
                .and_then(|rest| rest.strip_prefix('='))
            {
                values.push(value.to_owned());
            }
        }
        values
    }
}
