//! `new`: works out every edit first, and only then makes them.

mod edits;
mod manifest;
mod port;

use crate::workspace::{BUILD_CRATE, Workspace};
use crate::{Failure, Generate, inspect, project};
use edits::Edits;
use proc_macro2::{LineColumn, TokenStream, TokenTree};
use std::path::{Path, PathBuf};
use syn::spanned::Spanned;

const INCLUDE: &str = r#"include!(concat!(env!("OUT_DIR"), "/jsonschema_gen.rs"));"#;

#[derive(clap::Args)]
pub struct New {
    /// The types to mark, by name or path
    #[arg(long, value_delimiter = ',', value_name = "TYPE,...")]
    types: Vec<String>,
    /// Port the package from schemars, and list what is left to do by hand
    #[arg(long)]
    from_schemars: bool,
    /// Write the schemas too
    #[arg(long)]
    generate: bool,
    /// Print the edits, and make none
    #[arg(long)]
    dry_run: bool,
    /// Depend on a checkout of gen-jsonschema instead of the registry
    #[arg(long, value_name = "DIR", conflicts_with = "git")]
    path: Option<PathBuf>,
    /// Depend on a git repository of gen-jsonschema instead of the registry
    #[arg(long, value_name = "URL")]
    git: Option<String>,
}

pub fn run(workspace: &Workspace, new: &New, output: &mut String) -> Result<(), Failure> {
    let folder = &*workspace.folder;
    let Some(package) = workspace.manifest.get("package") else {
        return Err(Failure::misuse(
            "this is the root of a workspace; name one of its members with --target",
        ));
    };
    let crate_roots = project(folder, None)
        .crate_roots()
        .map_err(Failure::Invalid)?;
    let mut manifest = workspace.manifest.clone();
    let runtime = manifest::depend(
        &mut manifest,
        workspace,
        "dependencies",
        "gen-jsonschema-runtime",
        new,
    )?;
    let generator = manifest::depend(
        &mut manifest,
        workspace,
        "build-dependencies",
        BUILD_CRATE,
        new,
    )?;

    let (mut edits, mut including) = (Edits::default(), Vec::new());
    for name in new
        .types
        .iter()
        .map(|name| name.trim())
        .filter(|name| !name.is_empty())
    {
        let ty = inspect::find(&[folder], name, None)?;
        if ty.is_generic {
            return Err(Failure::misuse(format!(
                "`{name}` has parameters; give them, as in `{}<String>`",
                ty.path
            )));
        }
        match ty.declaration.filter(|declaration| declaration.is_data) {
            Some(declaration) => {
                if !ty.is_marked {
                    let (line, column) = declaration.line_and_column;
                    edits.insert_before(
                        &declaration.file,
                        LineColumn { line, column },
                        &format!("#[derive({runtime}::JsonSchema)]"),
                    )?;
                }
                including.push(declaration.crate_root);
            }
            None => manifest::add_root(&mut manifest, &ty.path)?,
        }
    }
    let mut by_hand = String::new();
    if new.from_schemars {
        let port = port::run(&mut edits, folder, &runtime)?;
        if port.uses_checked {
            manifest::add_feature(
                &mut manifest,
                workspace,
                "gen-jsonschema-runtime",
                "schemars",
            );
        }
        including.extend(port.crate_roots);
        by_hand = port.by_hand;
    }
    if including.is_empty() {
        including.extend(crate_roots.into_iter().next());
    }
    for crate_root in including {
        add_include(&mut edits, &crate_root)?;
    }
    let script = match package.get("build") {
        Some(setting) if setting.as_bool() == Some(false) => {
            return Err(Failure::invalid(
                "Cargo.toml turns the build script off with `build = false`",
            ));
        }
        setting => folder.join(
            setting
                .and_then(|setting| setting.as_str())
                .unwrap_or("build.rs"),
        ),
    };
    add_call(&mut edits, &script, &generator)?;
    if manifest.to_string() != workspace.manifest.to_string() {
        edits.replace(&folder.join("Cargo.toml"), &manifest.to_string())?;
    }

    if new.dry_run {
        *output = edits.diff(folder) + &by_hand;
        return Ok(());
    }
    edits.write(folder, output)?;
    *output += &by_hand;
    if new.generate {
        crate::generate(workspace, &[folder], &Generate::default(), output)
    } else {
        Ok(())
    }
}

/// The file's syntax, unless its code already has a token that `is_sign`. Comments do not count.
fn parse_unless_present(
    edits: &mut Edits,
    path: &Path,
    is_sign: &dyn Fn(&TokenTree) -> bool,
) -> Result<Option<syn::File>, Failure> {
    fn has_sign(tokens: TokenStream, is_sign: &dyn Fn(&TokenTree) -> bool) -> bool {
        let is_doc = tokens
            .clone()
            .into_iter()
            .next()
            .is_some_and(|first| matches!(first, TokenTree::Ident(word) if word == "doc"));
        !is_doc
            && tokens.into_iter().any(|token| match token {
                TokenTree::Group(group) => has_sign(group.stream(), is_sign),
                token => is_sign(&token),
            })
    }
    let text = edits.original(path)?;
    if text
        .trim_start_matches('\u{feff}')
        .parse()
        .is_ok_and(|tokens| has_sign(tokens, is_sign))
    {
        return Ok(None);
    }
    let unparsed = |error: syn::Error| {
        Failure::invalid(format!(
            "{}:{}: {error}",
            path.display(),
            error.span().start().line
        ))
    };
    syn::parse_file(text).map(Some).map_err(unparsed)
}

/// Before the first item that is not an import or a `mod name;`.
fn add_include(edits: &mut Edits, crate_root: &Path) -> Result<(), Failure> {
    let Some(file) = parse_unless_present(edits, crate_root, &|token| {
        token.to_string().ends_with("/jsonschema_gen.rs\"")
    })?
    else {
        return Ok(());
    };
    let is_header = |item: &&syn::Item| {
        matches!(
            item,
            syn::Item::Use(_)
                | syn::Item::ExternCrate(_)
                | syn::Item::Mod(syn::ItemMod { content: None, .. })
        )
    };
    let header_end = file
        .items
        .iter()
        .take_while(is_header)
        .last()
        .map(Spanned::span)
        .or(file.attrs.last().map(Spanned::span));
    let first_other = file
        .items
        .iter()
        .find(|item| !is_header(item))
        .map(|item| item.span().start());
    // A block comment that opens on the header's last line may go on past it.
    let lines: Vec<&str> = edits.original(crate_root)?.lines().collect();
    let header_end = header_end
        .map(|span| span.end())
        .filter(|end| !lines[end.line - 1].contains("/*"));
    match (header_end, first_other) {
        (Some(end), next) if next.is_none_or(|next| next.line > end.line) => {
            edits.insert_after_line(crate_root, end.line, &format!("\n{INCLUDE}"))
        }
        (_, Some(next)) => edits.insert(crate_root, next, &format!("{INCLUDE}\n\n")),
        (_, None) => edits.insert_after_line(crate_root, usize::MAX, INCLUDE),
    }
}

/// First in `main`, where no early return can skip it.
fn add_call(edits: &mut Edits, script: &Path, generator: &str) -> Result<(), Failure> {
    let call = format!("{generator}::generate();");
    if !script.exists() {
        // The comment is for packages that deny `missing_docs`.
        return edits.replace(
            script,
            &format!("//! Generates the JSON Schemas.\n\nfn main() {{\n    {call}\n}}\n"),
        );
    }
    let Some(file) = parse_unless_present(edits, script, &|token| token.to_string() == generator)?
    else {
        return Ok(());
    };
    // There may be one for each `cfg`.
    let mut mains = Vec::new();
    for item in &file.items {
        if let syn::Item::Fn(function) = item
            && function.sig.ident == "main"
        {
            mains.push(function);
        }
    }
    if mains.is_empty() {
        return Err(Failure::invalid(format!(
            "{} has no `fn main`; call `{call}` from it yourself",
            script.display()
        )));
    }
    mains
        .into_iter()
        .try_for_each(|main| call_first(edits, script, main, &call))
}

fn call_first(
    edits: &mut Edits,
    script: &Path,
    main: &syn::ItemFn,
    call: &str,
) -> Result<(), Failure> {
    match main.block.stmts.first() {
        Some(first) => edits.insert_before(script, first.span().start(), call),
        None => {
            let (open, close) = (
                main.block.brace_token.span.open().start(),
                main.block.brace_token.span.close().start(),
            );
            edits.insert(
                script,
                close,
                &format!(
                    "{}    {call}\n",
                    if open.line == close.line { "\n" } else { "" }
                ),
            )
        }
    }
}
