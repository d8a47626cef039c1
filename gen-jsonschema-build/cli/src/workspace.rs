//! Which packages a command is about.

use crate::Failure;
use gen_jsonschema_build::tooling::canonical;
use std::path::{Path, PathBuf};
use toml_edit::{DocumentMut, Item};

pub const BUILD_CRATE: &str = "gen-jsonschema-build";

pub struct Workspace {
    /// Of the nearest `Cargo.toml`.
    pub folder: PathBuf,
    pub manifest: DocumentMut,
    /// That package, and each member if it is a workspace's root.
    members: Vec<(PathBuf, DocumentMut)>,
}

impl Workspace {
    pub fn find(start: &Path) -> Result<Self, Failure> {
        let start = canonical(start).map_err(|error| {
            Failure::misuse(format!("cannot open {}: {error}", start.display()))
        })?;
        let folder = start
            .ancestors()
            .find(|folder| folder.join("Cargo.toml").is_file());
        let folder = folder.ok_or_else(|| {
            Failure::misuse(format!(
                "there is no Cargo.toml in or above {}",
                start.display()
            ))
        })?;
        let mut this = Workspace {
            folder: folder.to_owned(),
            manifest: read_manifest(folder)?,
            members: Vec::new(),
        };
        this.add_members()?;
        Ok(this)
    }

    /// As for Cargo, the members are those listed and the path dependencies below the root.
    fn add_members(&mut self) -> Result<(), Failure> {
        let workspace = self.manifest.get("workspace");
        let listed = |key| {
            workspace
                .and_then(|workspace| workspace.get(key)?.as_array())
                .into_iter()
                .flatten()
                .filter_map(|path| path.as_str())
        };
        let mut pending = vec![self.folder.clone()];
        for pattern in listed("members") {
            let pattern = format!(
                "{}/{pattern}",
                glob::Pattern::escape(&self.folder.to_string_lossy())
            );
            pending.extend(glob::glob(&pattern).map_err(Failure::invalid)?.flatten());
        }
        let is_excluded = |folder: &Path| {
            listed("exclude").any(|path| folder.starts_with(self.folder.join(path)))
                && !listed("members").any(|path| folder == self.folder.join(path))
        };
        while let Some(folder) = pending.pop() {
            let Some(folder) = canonical(&folder)
                .ok()
                .filter(|folder| folder.join("Cargo.toml").is_file())
            else {
                continue;
            };
            if is_excluded(&folder) || self.members.iter().any(|(known, _)| *known == folder) {
                continue;
            }
            let manifest = read_manifest(&folder)?;
            let tables = ["dependencies", "dev-dependencies", "build-dependencies"]
                .into_iter()
                .flat_map(|table| entries(manifest.as_item(), table));
            let inherited = manifest
                .get("workspace")
                .into_iter()
                .flat_map(|workspace| entries(workspace, "dependencies"));
            let paths = tables.chain(inherited).filter_map(|(_, entry)| {
                canonical(&folder.join(entry.get("path")?.as_str()?)).ok()
            });
            pending
                .extend(paths.filter(|path| workspace.is_some() && path.starts_with(&self.folder)));
            self.members.push((folder, manifest));
        }
        self.members
            .retain(|(_, manifest)| manifest.contains_key("package"));
        self.members.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(())
    }

    pub fn packages(&self) -> Vec<&Path> {
        self.members.iter().map(|(folder, _)| &**folder).collect()
    }

    /// The packages that use gen-jsonschema. One that stands alone is taken to.
    pub fn users(&self) -> Result<Vec<&Path>, Failure> {
        let uses = |manifest: &DocumentMut| {
            let has_settings = manifest["package"]
                .get("metadata")
                .is_some_and(|metadata| metadata.get("jsonschema").is_some());
            has_settings
                || self
                    .key_of(manifest, "build-dependencies", BUILD_CRATE)
                    .is_some()
        };
        let stands_alone = matches!(&self.members[..], [(only, _)] if *only == self.folder);
        let users: Vec<&Path> = self
            .members
            .iter()
            .filter(|(_, manifest)| stands_alone || uses(manifest))
            .map(|(folder, _)| &**folder)
            .collect();
        if users.is_empty() {
            Err(Failure::misuse(
                "no member of this workspace uses gen-jsonschema; run `gen-jsonschema new` in one",
            ))
        } else {
            Ok(users)
        }
    }

    /// The key under which `manifest` lists `package` in `table`.
    pub fn key_of<'a>(
        &self,
        manifest: &'a DocumentMut,
        table: &'a str,
        package: &str,
    ) -> Option<&'a str> {
        let root = self.root().map(|(_, root)| root);
        let is_wanted = |(key, entry): &(&str, &Item)| {
            let inherited = root
                .as_ref()
                .filter(|_| entry.get("workspace").is_some())
                .and_then(|root| root["workspace"].get("dependencies")?.get(key));
            inherited
                .unwrap_or(entry)
                .get("package")
                .and_then(Item::as_str)
                .unwrap_or(key)
                == package
        };
        entries(manifest.as_item(), table)
            .find(is_wanted)
            .map(|(key, _)| key)
    }

    /// The folder and the manifest of the workspace that this belongs to.
    pub fn root(&self) -> Option<(&Path, DocumentMut)> {
        self.folder.ancestors().find_map(|folder| {
            Some((
                folder,
                read_manifest(folder)
                    .ok()
                    .filter(|manifest| manifest.contains_key("workspace"))?,
            ))
        })
    }

    /// Where hand-edited schemas are copied, in place of a build's `OUT_DIR`.
    pub fn backups(&self) -> PathBuf {
        let default = || {
            self.root()
                .map_or(&*self.folder, |(folder, _)| folder)
                .join("target")
        };
        std::env::var_os("CARGO_TARGET_DIR")
            .map_or_else(default, PathBuf::from)
            .join("jsonschema-backup")
    }
}

fn read_manifest(folder: &Path) -> Result<DocumentMut, Failure> {
    let path = folder.join("Cargo.toml");
    let unreadable = |error: &dyn std::fmt::Display| {
        Failure::invalid(format!("cannot read {}: {error}", path.display()))
    };
    std::fs::read_to_string(&path)
        .map_err(|error| unreadable(&error))?
        .parse()
        .map_err(|error| unreadable(&error))
}

fn entries<'a>(
    parent: &'a Item,
    table: &str,
) -> impl Iterator<Item = (&'a str, &'a Item)> + use<'a> {
    parent
        .get(spelling(parent, table))
        .and_then(Item::as_table_like)
        .into_iter()
        .flat_map(|table| table.iter())
}

/// The key under which `parent` has `table`. Before edition 2024, Cargo also reads `[build_dependencies]`.
pub fn spelling(parent: &Item, table: &str) -> String {
    let older = table.replace('-', "_");
    if parent.get(table).is_none() && parent.get(&older).is_some() {
        older
    } else {
        table.to_owned()
    }
}
