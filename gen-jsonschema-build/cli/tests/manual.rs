//! The manual shows only code that is compiled somewhere, settings that are accepted, and links that lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

fn files(pattern: &str) -> Vec<(PathBuf, String)> {
    let root = glob::Pattern::escape(env!("CARGO_MANIFEST_DIR"));
    let paths = glob::glob(&format!("{root}/../../{pattern}"))
        .unwrap()
        .map(Result::unwrap);
    paths
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

fn pages() -> Vec<(PathBuf, String)> {
    [files("README.md"), files("docs/*.md")].concat()
}

/// A block of code on a page.
struct Block {
    page: PathBuf,
    /// What follows the language on the line of its opening fence.
    arguments: String,
    text: String,
}

fn blocks(language: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    for (page, text) in pages() {
        for fenced in text.split("```").skip(1).step_by(2) {
            if let Some((arguments, text)) = fenced
                .strip_prefix(language)
                .and_then(|rest| rest.split_once('\n'))
            {
                blocks.push(Block {
                    page: page.clone(),
                    arguments: arguments.to_owned(),
                    text: text.to_owned(),
                });
            }
        }
    }
    blocks
}

#[test]
fn each_rust_block_is_an_excerpt_of_compiled_code() {
    let sources = [
        files("examples/*/build.rs"),
        files("examples/*/src/*.rs"),
        files("gen-jsonschema-runtime/tests/*.rs"),
    ]
    .concat();
    let blocks = blocks("rust");
    assert!(blocks.len() > 5);
    for Block {
        page, text: block, ..
    } in blocks
    {
        let is_excerpt = |(_, source): &(PathBuf, String)| {
            let mut lines = source.lines().map(str::trim);
            block
                .lines()
                .map(str::trim)
                .filter(|line| !line.is_empty())
                .all(|wanted| lines.any(|line| line == wanted))
        };
        assert!(
            sources.iter().any(is_excerpt),
            "{} shows code that no example has:\n{block}",
            page.display()
        );
    }
}

/// The fence of each gives the command, as in `json show Review --target examples/retry`.
#[test]
fn each_json_block_is_what_the_command_prints() {
    let blocks = blocks("json");
    assert!(blocks.len() > 5);
    for Block {
        page,
        arguments,
        text,
    } in blocks
    {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gen-jsonschema"));
        command
            .args(arguments.split_whitespace())
            .arg("--compact")
            .current_dir("../..");
        let printed = String::from_utf8(command.output().unwrap().stdout).unwrap();
        let shown: serde_json::Value = serde_json::from_str(&text).unwrap();
        assert_eq!(shown.to_string(), printed.trim(), "{}", page.display());
    }
}

#[test]
fn each_toml_block_is_accepted() {
    let blocks = blocks("toml");
    assert!(blocks.len() > 1);
    for Block {
        page, text: block, ..
    } in blocks
    {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("tests")).unwrap();
        let manifest = format!("[package]\nname = 'app'\n[features]\nfull = []\n{block}");
        for (path, text) in [
            ("Cargo.toml", &*manifest),
            ("tests/api.rs", ""),
            ("money.json", "{}"),
        ] {
            fs::write(folder.path().join(path), text).unwrap();
        }
        let output = Command::new(env!("CARGO_BIN_EXE_gen-jsonschema"))
            .arg("list")
            .current_dir(&folder)
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}: {}",
            page.display(),
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    for (page, text) in pages() {
        for link in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|link| !link.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.parent().unwrap_or(Path::new("")).join(file)
            };
            assert!(target.exists(), "{}: {link}", page.display());
            let slug = |line: &str| {
                line.trim_start_matches(['#', ' '])
                    .replace('`', "")
                    .replace(' ', "-")
                    .to_lowercase()
            };
            let has_heading = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && slug(line) == anchor)
            };
            assert!(
                anchor.is_empty() || has_heading(),
                "{}: {link}",
                page.display()
            );
        }
    }
}
