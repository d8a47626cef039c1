//! The edits to `Cargo.toml`.

use super::New;
use crate::Failure;
use crate::workspace::Workspace;
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike, Value, value};

/// Lists `package` in `table` unless it is there, and returns the name by which code knows it.
pub fn depend(
    manifest: &mut DocumentMut,
    workspace: &Workspace,
    table: &str,
    package: &str,
    new: &New,
) -> Result<String, Failure> {
    if let Some(key) = workspace.key_of(manifest, table, package) {
        return Ok(key.replace('-', "_"));
    }
    let is_inherited = workspace.root().is_some_and(|(_, root)| {
        root["workspace"]
            .get("dependencies")
            .is_some_and(|table| table.get(package).is_some())
    });
    let from = |key: &str, source: Value| value(InlineTable::from_iter([(key, source)]));
    let entry = match (&new.path, &new.git) {
        (Some(checkout), _) => {
            let folder = gen_jsonschema_build::tooling::canonical(&checkout.join(package));
            let folder = folder.map_err(|_| {
                Failure::misuse(format!("there is no {package} in {}", checkout.display()))
            })?;
            from("path", (&*folder.to_string_lossy()).into())
        }
        (_, Some(url)) => from("git", url.into()),
        _ if is_inherited => from("workspace", true.into()),
        _ => value(concat!(
            env!("CARGO_PKG_VERSION_MAJOR"),
            ".",
            env!("CARGO_PKG_VERSION_MINOR")
        )),
    };
    let table = crate::workspace::spelling(manifest.as_item(), table);
    table_at(manifest, &[&table])?.insert(package, entry);
    Ok(package.replace('-', "_"))
}

/// Turns on a feature of a dependency that the manifest has.
pub fn add_feature(
    manifest: &mut DocumentMut,
    workspace: &Workspace,
    package: &str,
    feature: &str,
) {
    let key = workspace
        .key_of(manifest, "dependencies", package)
        .map(|key| key.to_string());
    let entry = &mut manifest["dependencies"][key.as_deref().unwrap_or(package)];
    if let Some(version) = entry.as_str() {
        *entry = value(InlineTable::from_iter([("version", version)]));
    }
    if let Some(features) = entry["features"]
        .or_insert(value(Array::new()))
        .as_array_mut()
        && !features.iter().any(|known| known.as_str() == Some(feature))
    {
        features.push(feature);
    }
    if let Some(table) = entry.as_inline_table_mut() {
        table.fmt();
    }
}

/// Lists a type that no derive can be put on.
pub fn add_root(manifest: &mut DocumentMut, path: &str) -> Result<(), Failure> {
    let roots = table_at(manifest, &["package", "metadata", "jsonschema"])?
        .entry("roots")
        .or_insert(value(Array::new()));
    let roots = roots
        .as_array_mut()
        .ok_or_else(|| Failure::invalid("`roots` in Cargo.toml is not a list"))?;
    if !roots.iter().any(|root| root.as_str() == Some(path)) {
        roots.push(path);
    }
    Ok(())
}

fn table_at<'a>(
    manifest: &'a mut DocumentMut,
    path: &[&str],
) -> Result<&'a mut dyn TableLike, Failure> {
    let mut table: &mut dyn TableLike = manifest.as_table_mut();
    for key in path {
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        let item = table.entry(key).or_insert(Item::Table(implicit));
        table = item
            .as_table_like_mut()
            .ok_or_else(|| Failure::invalid(format!("`{key}` in Cargo.toml is not a table")))?;
    }
    Ok(table)
}
