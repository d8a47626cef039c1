//! Random module trees, resolved by us and by rustc.
//!
//! Each struct is an array of a length of its own, so `size_of` tells which one rustc chose.

use super::{Fixture, job};
use crate::cargo::Graph;
use crate::files::Files;
use crate::lower::KNOWN_ITEMS;
use crate::pipeline::{on_large_stack, read_package};
use crate::source::{Cfg, Lexer, Program, Reach, Res, Space};
use fastrand::Rng;
use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

const NAMES: [&str; 4] = ["A", "B", "C", "D"];

/// A crate with one item on each line, so that the lines that rustc refuses can be taken out.
struct Tree {
    rng: Rng,
    lines: Vec<String>,
    /// The path of each module of the tree being written.
    modules: Vec<String>,
}

impl Tree {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.usize(..choices.len())]
    }

    fn write(&mut self, name: &str) {
        self.modules = vec![name.to_owned()];
        for number in 0..self.rng.usize(2..7) {
            let parent = &self.modules[self.rng.usize(..self.modules.len())];
            self.modules.push(format!("{parent}::m{number}"));
        }
        self.module(name);
    }

    fn module(&mut self, path: &str) {
        let (visibility, name) = (
            self.pick(&["pub ", "pub ", "pub(crate) ", ""]),
            path.rsplit("::").next().unwrap(),
        );
        self.lines.push(format!("{visibility}mod {name} {{"));
        for _ in 0..self.rng.usize(1..6) {
            let item = self.item(path);
            self.lines.push(item);
        }
        for child in self.modules.clone() {
            if child
                .rsplit_once("::")
                .is_some_and(|(parent, _)| parent == path)
            {
                self.module(&child);
            }
        }
        for name in NAMES {
            let line = self.lines.len();
            self.lines.push(format!("#[test] fn q{line}() {{ println!(\"={path}::{name} {{}}\", size_of::<{name}>()); }}"));
        }
        self.lines.push("}".to_owned());
    }

    fn item(&mut self, path: &str) -> String {
        let cfg = self.pick(&[
            "",
            "",
            "",
            "",
            "#[cfg(unix)]",
            "#[cfg(not(unix))]",
            "#[cfg(any())]",
        ]);
        let top = format!("pub(in crate::{})", self.modules[0]);
        let visibility = self
            .pick(&[
                "pub",
                "pub",
                "pub",
                "",
                "",
                "pub(super)",
                "pub(crate)",
                &top,
            ])
            .to_owned();
        let target = self.modules[self.rng.usize(..self.modules.len())].clone();
        let target = match target.strip_prefix(&format!("{path}::")) {
            _ if self.rng.u8(..6) == 0 => "super".to_owned(),
            Some(below) if self.rng.bool() => below.to_owned(),
            _ => format!("crate::{target}"),
        };
        let (name, other, line) = (self.pick(&NAMES), self.pick(&NAMES), self.lines.len());
        let item = match self.rng.u8(..12) {
            0..3 => format!("struct {name} {{ a: [u8; {line}] }}"),
            3..7 => format!("use {target}::*;"),
            7 => format!("use {target}::{name};"),
            8 => format!("use {target}::{{{name} as {other}}};"),
            9 => format!("use {target} as alias;"),
            10 => "use self::alias::*;".to_owned(),
            _ => format!("fn {name}() {{}}"),
        };
        let item = format!("{cfg} {visibility} {item}");
        if self.rng.u8(..8) == 0 {
            format!("crate::same! {{ {item} }}")
        } else {
            item
        }
    }
}

/// Takes out the lines that rustc refuses until it compiles the rest, and returns what that prints.
fn compile_and_run(lines: &mut [String]) -> String {
    let folder = tempfile::tempdir().unwrap();
    loop {
        std::fs::write(folder.path().join("lib.rs"), lines.join("\n")).unwrap();
        let mut rustc = Command::new("rustc");
        rustc.args([
            "--edition=2024",
            "--test",
            "--error-format=short",
            "-otrees",
            "lib.rs",
        ]);
        let output = rustc.current_dir(&folder).output().unwrap();
        if output.status.success() {
            let output = Command::new(folder.path().join("trees"))
                .args(["--nocapture", "--test-threads=1"])
                .output();
            return String::from_utf8(output.unwrap().stdout).unwrap();
        }
        let errors = String::from_utf8(output.stderr).unwrap();
        let line_of = |error: &str| {
            error
                .strip_prefix("lib.rs:")?
                .split(':')
                .next()?
                .parse()
                .ok()
        };
        let refused: BTreeSet<usize> = errors
            .lines()
            .filter(|line| line.contains(": error"))
            .filter_map(line_of)
            .collect();
        assert!(!refused.is_empty(), "{errors}");
        for number in refused {
            lines[number - 1].clear();
        }
    }
}

/// Set `TREES` to try more than CI has time for.
#[test]
fn names_resolve_as_they_do_for_rustc() {
    let count = std::env::var("TREES").map_or(150, |count| count.parse().unwrap());
    for first in (0..count).step_by(150) {
        let head = "#![allow(unused, nonstandard_style)] #![deny(ambiguous_glob_imports, future_incompatible)]
            #[macro_export] macro_rules! same { ($($item:item)*) => { $($item)* } }";
        let mut tree = Tree {
            rng: Rng::with_seed(first),
            lines: head.lines().map(String::from).collect(),
            modules: Vec::new(),
        };
        for number in 0..150 {
            tree.write(&format!("t{number}"));
        }
        let printed = compile_and_run(&mut tree.lines);
        let answers: Vec<_> = printed
            .lines()
            .filter_map(|line| line.split_once('=')?.1.split_once(' '))
            .collect();
        assert!(answers.len() > 500, "{printed}");
        on_large_stack(|| compare(&tree.lines, &answers));
    }
}

fn compare(lines: &[String], answers: &[(&str, &str)]) {
    let (files, lexer, job) = (
        Files::new(Fixture::new(&lines.join("\n")), Path::new("/app")),
        Lexer::default(),
        job(&[]),
    );
    let graph = Graph::new(&files, &read_package(&files).ok().unwrap(), job.invocation);
    let mut program = Program::load(
        &graph,
        &lexer,
        Cfg::new(&graph, job.build, None),
        KNOWN_ITEMS,
        Reach::Local,
    );
    let root = program.krate(program.targets[0]).root;
    for (path, size) in answers {
        let segments: Vec<_> = path.split("::").map(String::from).collect();
        let (name, outer) = segments.split_last().unwrap();
        let Res::Module(module) = program.resolve(root, outer, Space::Type, Reach::Local) else {
            panic!("{path}")
        };
        let ours = match program.resolve(
            module,
            std::slice::from_ref(name),
            Space::Type,
            Reach::Local,
        ) {
            Res::Def(def) => program.def(def).item.tokens.last().unwrap().to_string(),
            _ => String::new(),
        };
        let is_of_tree = |line: &&String| !line.contains(&format!("mod {} ", segments[0]));
        let tree = lines
            .iter()
            .skip_while(is_of_tree)
            .take(80)
            .filter(|line| !line.contains("#[test]"));
        assert!(
            ours.ends_with(&format!(" {size}] }}")),
            "{path} is {size}, not {ours}:\n{:#?}",
            Vec::from_iter(tree)
        );
    }
}
