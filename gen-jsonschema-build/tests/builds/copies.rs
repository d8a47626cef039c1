//! Copies that are not the author's, and our own packages as users get them.

use crate::scratch::{HEAD, NO_CHANGES, Run, Scratch, program, repository};

fn git(scratch: &Scratch, folder: &str) -> String {
    for arguments in [
        "init -q",
        "add -A",
        "-c user.name=test -c user.email=test@example.com commit -qm test",
    ] {
        Run::from(
            scratch
                .command("git")
                .args(arguments.split(' '))
                .current_dir(scratch.root.join(folder))
                .output()
                .unwrap(),
        )
        .ok();
    }
    format!("file://{}/{folder}", scratch.root.display()).replace(' ', "%20")
}

/// `cargo package` takes our crates from this checkout, since no registry has them.
fn patches() -> String {
    let patch = |name| {
        format!(
            "{name} = {{ path = '{}/{name}' }}\n",
            repository().display()
        )
    };
    format!(
        "[patch.crates-io]\n{}{}",
        patch("gen-jsonschema-build"),
        patch("gen-jsonschema-runtime")
    )
}

#[test]
fn a_packaged_copy_is_neither_written_nor_checked_and_outlives_its_sibling() {
    let scratch = Scratch::empty();
    scratch.write("geo/Cargo.toml", "[package]\nname = 'packed-geo'\nversion = '0.1.0'\nedition = '2021'\n[dependencies]\nserde = { version = '1', features = ['derive'] }");
    scratch.write(
        "geo/src/lib.rs",
        "#[derive(serde::Deserialize)] pub struct Point { pub x: f32 }",
    );
    scratch
        .package(
            "",
            "packed",
            "packed-geo = { version = '0.1', path = 'geo' }",
        )
        .write("src/main.rs", &program("at: packed_geo::Point"));
    scratch.write(
        ".cargo/config.toml",
        &format!("{}packed-geo = {{ path = 'geo' }}", patches()),
    );
    let authors = scratch.cargo("run").ok().stdout;

    // Stale on purpose. Cargo's own check fails the run if the build changes the packaged tree.
    scratch.write(
        "src/main.rs",
        &(scratch.read("src/main.rs")
            + "#[derive(serde::Deserialize, JsonSchema)] struct Uncommitted;"),
    );
    scratch
        .cargo_with(&[NO_CHANGES], "package --allow-dirty")
        .ok();
    let copy = format!(
        "{}/builds/package/packed-0.1.0",
        env!("CARGO_TARGET_TMPDIR")
    );
    Run::from(
        scratch
            .command("cp")
            .args(["-r", &copy, "copy"])
            .output()
            .unwrap(),
    )
    .ok();
    let before = scratch.tree("copy/jsonschema");
    assert_eq!(
        scratch
            .cargo_with(&[NO_CHANGES], "run --manifest-path copy/Cargo.toml")
            .ok()
            .stdout,
        authors
    );
    assert_eq!(scratch.tree("copy/jsonschema"), before);
}

#[test]
fn git_and_vendored_dependencies_and_docs_rs_are_left_alone() {
    let scratch = Scratch::empty();
    scratch.package("library/", "fetched", "").write(
        "library/src/lib.rs",
        &format!("{HEAD}#[derive(serde::Deserialize, JsonSchema)] pub struct Shared;"),
    );
    scratch
        .cargo_with(&[NO_CHANGES], "check --manifest-path library/Cargo.toml")
        .fails(&["Shared.json is missing"]);
    scratch
        .cargo_with(
            &[NO_CHANGES, ("DOCS_RS", "1")],
            "check --manifest-path library/Cargo.toml",
        )
        .ok();
    scratch.write("library/.cargo-checksum.json", "{}").edit(
        "library/src/lib.rs",
        "Shared;",
        "Shared {}",
    );
    scratch
        .cargo_with(&[NO_CHANGES], "check --manifest-path library/Cargo.toml")
        .ok();
    scratch.remove("library/.cargo-checksum.json");
    assert!(scratch.tree("library/jsonschema").is_empty());

    // A git dependency cannot have paths that lead out of its repository.
    for name in ["build", "runtime"] {
        scratch.edit(
            "library/Cargo.toml",
            &format!(
                ", path = '{}/gen-jsonschema-{name}'",
                repository().display()
            ),
            "",
        );
    }
    let url = git(&scratch, "library");
    scratch.write(
        "Cargo.toml",
        &format!(
            "[package]\nname = 'fetcher'\nedition = '2024'\n[dependencies]\nfetched = {{ git = '{url}' }}\n{}",
            patches()
        ),
    );
    scratch
        .write("src/lib.rs", "pub use fetched::Shared;")
        .cargo_with(&[NO_CHANGES, ("CARGO_NET_OFFLINE", "false")], "check")
        .ok();
}

#[test]
fn a_dependency_is_read_at_the_version_that_the_whole_build_uses() {
    let scratch = Scratch::empty();
    let manifest = "[package]\nname = 'levels'\nversion = '1.0.0'\nedition = '2021'\n\
        [dependencies]\nserde = { version = '1', features = ['derive'] }";
    for (folder, variant) in [("upstream", "Low"), ("fork", "Forked")] {
        scratch.write(&format!("{folder}/Cargo.toml"), manifest);
        scratch.write(
            &format!("{folder}/src/lib.rs"),
            &format!("#[derive(serde::Deserialize)] pub enum Level {{ {variant} }}"),
        );
    }
    let (url, online) = (git(&scratch, "upstream"), [("CARGO_NET_OFFLINE", "false")]);
    scratch.package(
        "library/",
        "leveled",
        &format!("levels = {{ git = '{url}' }}\n[workspace]"),
    );
    scratch.write("library/Cargo.lock", &scratch.read("Cargo.lock"));
    let marked = "#[derive(serde::Deserialize, JsonSchema)] pub struct Job(pub levels::Level);";
    let shown = "pub fn schema() -> &'static str { Job::schema().as_str() }";
    scratch.write("library/src/lib.rs", &format!("{HEAD}{marked}{shown}"));
    scratch
        .cargo_with(&online, "check --manifest-path library/Cargo.toml")
        .ok();
    assert!(scratch.read("library/jsonschema/Job.json").contains("Low"));

    // The library's user patches the dependency. That changes what is embedded, not what is committed.
    let user =
        "[package]\nname = 'patcher'\nedition = '2024'\n[dependencies]\nleveled.path = 'library'";
    scratch.write(
        "Cargo.toml",
        &format!("{user}\n[patch.'{url}']\nlevels.path = 'fork'"),
    );
    scratch.write(
        "src/main.rs",
        "fn main() { print!(\"{}\", leveled::schema()); }",
    );
    assert!(
        scratch
            .cargo_with(&[online[0], NO_CHANGES], "run")
            .ok()
            .stdout
            .contains("Forked")
    );
}

#[test]
fn the_quickstart_runs_from_our_packages_and_from_git() {
    let scratch = Scratch::empty();
    let target = scratch.root.join("packages");
    let packages =
        "-p gen-jsonschema-derive -p gen-jsonschema-runtime -p gen-jsonschema-build -p gen-jsonschema".split(' ');
    let mut package = scratch.command(env!("CARGO"));
    package
        .args([
            "package",
            "--no-verify",
            "--allow-dirty",
            "--exclude-lockfile",
        ])
        .args(packages)
        .env("CARGO_TARGET_DIR", &target);
    Run::from(package.current_dir(repository()).output().unwrap()).ok();
    let mut patches = String::from("[patch.crates-io]\n");
    for name in [
        "gen-jsonschema-derive",
        "gen-jsonschema-runtime",
        "gen-jsonschema-build",
    ] {
        let (name_and_version, folder) = (
            format!("{name}-{}", env!("CARGO_PKG_VERSION")),
            target.join("package"),
        );
        Run::from(
            scratch
                .command("tar")
                .args(["xf", &format!("{name_and_version}.crate")])
                .current_dir(folder)
                .output()
                .unwrap(),
        )
        .ok();
        patches += &format!("{name} = {{ path = 'packages/package/{name_and_version}' }}\n");
    }

    scratch.write("repository/.gitignore", "");
    // The benchmarks have a target folder of their own, with gigabytes in it.
    let mut pack = scratch.command("tar");
    pack.arg("cf")
        .arg(scratch.root.join("sources.tar"))
        .arg("--exclude=target");
    pack.args([
        "Cargo.toml",
        "examples",
        "gen-jsonschema-build",
        "gen-jsonschema-runtime",
    ]);
    Run::from(pack.current_dir(repository()).output().unwrap()).ok();
    let mut unpack = scratch.command("tar");
    Run::from(
        unpack
            .args(["xf", "../sources.tar"])
            .current_dir(scratch.root.join("repository"))
            .output()
            .unwrap(),
    )
    .ok();
    let from_git = format!("git = '{}'", git(&scratch, "repository"));

    for (source, rest) in [("version = '0.1'", &*patches), (&from_git, "")] {
        scratch.package("", "quickstart", "").write(
            "src/main.rs",
            include_str!("../../../examples/quickstart/src/main.rs"),
        );
        for name in ["build", "runtime"] {
            scratch.edit(
                "Cargo.toml",
                &format!(
                    "version = '0.1', path = '{}/gen-jsonschema-{name}'",
                    repository().display()
                ),
                source,
            );
        }
        scratch.write(
            "Cargo.toml",
            &format!(
                "{}[workspace]\nexclude = ['packages', 'repository']\n{rest}",
                scratch.read("Cargo.toml")
            ),
        );
        assert!(
            scratch
                .cargo_with(&[("CARGO_NET_OFFLINE", "false")], "run")
                .ok()
                .stdout
                .contains("did you mean \"email\"?")
        );
        assert_eq!(
            scratch.read("jsonschema/Person.json"),
            include_str!("../../../jsonschema/Person.json")
        );
    }
}
