//! Names that lead into other crates, and the features that those are built with.

use super::{deferred, errors, fails, job, outline, run_job, run_with};

const REGISTRY: &str = "source = 'registry+https://example.com/index'";

/// `source` with `entry` in its manifest, and `kit` 1.0.0 locked and unpacked beside a newer release.
fn with_kit(source: &str, entry: &str, kit: &str) -> String {
    let release = |version: &str, text: &str| {
        format!(
            "//- /cargo/registry/src/index/kit-{version}/Cargo.toml
            package = {{ name = 'kit', version = '{version}', edition = '2021' }}
            dependencies = {{ serde = '1', serde_json = '1', schemars = '1' }}
            features = {{ default = ['flat'], flat = [], space = [] }}
            //- /cargo/registry/src/index/kit-{version}/src/lib.rs
            {text}\n"
        )
    };
    format!(
        "{source}
        //- +
        {entry}
        //- Cargo.lock
        [[package]]
        name = 'app'
        version = '0.1.0'
        dependencies = ['kit']
        [[package]]
        name = 'kit'
        version = '1.0.0'
        {REGISTRY}
        {}{}",
        release("1.0.0", kit),
        release("1.1.0", "@de pub struct Level(f64);")
    )
}

const KIT: &str = "kit = '1'";
const LEVEL: &str = "mod private { @de pub enum Level { Low, High } } pub use private::*;";

#[test]
fn a_registry_crate_is_read_at_the_locked_version() {
    for source in [
        "@root struct Root(kit::Level);",
        "use kit::*; @root struct Root(Level);",
    ] {
        assert_eq!(outline(&with_kit(source, KIT, LEVEL)), r#""Low"|"High""#);
    }
}

#[test]
fn a_dependency_is_read_only_if_a_name_leads_into_it() {
    let line = "kit = '1'\n[package.metadata.jsonschema.types]\n'kit::Level' = 'u8'";
    for fixture in [
        with_kit(
            "use kit::Level; mod other { kit::call!(); } @root struct Root(u8);",
            KIT,
            LEVEL,
        ),
        with_kit("use kit::Level; @root struct Root(Level);", line, LEVEL),
    ] {
        assert_eq!(outline(&fixture), "integer");
        assert_eq!(run_with(&fixture, &[]).unwrap().read.len(), 1);
    }
}

#[test]
fn serde_is_known_through_a_crate_that_passes_it_on() {
    let source = "
        use kit::serde::Deserialize;
        #[derive(Deserialize, kit::schemars::JsonSchema)] struct Theirs;
        #[derive(Deserialize, gen_jsonschema_runtime::JsonSchema)] struct Root(kit::serde_json::Value);";
    let fixture = with_kit(source, KIT, "pub use {schemars, serde, serde_json};");
    assert_eq!(outline(&fixture), "any");
    assert_eq!(outline(&fixture.replace("/cargo/", "/elsewhere/")), "any");
}

#[test]
fn a_foreign_glob_hides_the_prelude() {
    let kit = "pub struct Vec<T, const N: usize>([T; N]);";
    let source = "use kit::*; @root struct Root(Vec<u8, 2>);";
    fails(
        &with_kit(source, KIT, kit),
        &["JSON of `Vec`", "reached from here", "\"kit::Vec\""],
    );
}

#[test]
fn a_foreign_macro_is_expanded() {
    let kit = "pub type Text = String;
        #[macro_export] macro_rules! id { ($name:ident) => { @de struct $name($crate::Text); } }";
    for call in ["kit::id!(Id);", "#[macro_use] extern crate kit; id!(Id);"] {
        assert_eq!(
            outline(&with_kit(
                &format!("{call} @root struct Root(Id);"),
                KIT,
                kit
            )),
            "string"
        );
    }
}

#[test]
fn missing_source_names_its_fixes() {
    let fixture =
        with_kit("@root struct Root(kit::Level);", KIT, LEVEL).replace("/cargo/", "/elsewhere/");
    fails(
        &fixture,
        &[
            "`kit` 1.0.0 is not on this machine",
            "cargo fetch",
            "\"kit::Level\" = ",
        ],
    );
}

#[test]
fn source_that_only_other_features_need_leaves_the_files_as_they_are() {
    let source = r#"@root struct Root { #[cfg(feature = "kit")] level: kit::Level }"#;
    let fixture = with_kit(source, "kit = { version = '1', optional = true }", LEVEL);
    assert_eq!(outline(&fixture), r#"{level: "Low"|"High"}"#);
    assert!(deferred(&fixture.replace("/cargo/", "/elsewhere/")).contains("cargo fetch"));
}

#[test]
fn a_dependency_has_the_features_that_cargo_gives_it() {
    let kit = r#"
        @de pub struct Point {
            #[cfg(feature = "flat")] x: u8, #[cfg(feature = "space")] z: Depth, #[cfg(test)] t: u8,
        }
        mod a { pub type Depth = bool; } use a::*;
        #[cfg(feature = "flat")] pub use std::string::String as Depth;"#;
    for (entry, fields) in [
        (KIT, "{x: integer}"),
        (
            "kit = { version = '1', features = ['space'] }",
            "{x: integer, z: string}",
        ),
        (
            "kit = { version = '1', default_features = false, features = ['space'] }",
            "{z: boolean}",
        ),
        (
            "kit = '1'\n[target.'cfg(windows)'.dependencies]\nkit = { version = '1', features = ['space'] }",
            "{x: integer}",
        ),
    ] {
        assert_eq!(
            outline(&with_kit("@root struct Root(kit::Point);", entry, kit)),
            fields,
            "{entry}"
        );
    }
}

#[test]
fn a_feature_that_another_member_may_turn_on_is_refused() {
    let kit = r#"@de pub struct Point { #[cfg(feature = "space")] z: u8 }"#;
    let workspace = "kit = '1'\n[workspace]\nmembers = ['other']";
    let fixture = with_kit("@root struct Root(kit::Point);", workspace, kit).replace(
        "dependencies = ['kit']",
        "dependencies = ['kit']\n[[package]]\nname = 'other'\nversion = '0.0.0'\ndependencies = ['kit']",
    );
    let other = "//- other/Cargo.toml\npackage.name = 'other'
        dependencies.kit = { version = '1', features = ['space'] }";
    assert!(
        errors(&format!("{fixture}{other}"))
            .contains("cannot tell whether this condition holds in `kit`")
    );
}

#[test]
fn a_crate_of_ones_own_is_not_taken_for_a_known_one_of_that_name() {
    let fixture = "@root struct Root(url::Url);
        //- +
        url = { path = '../url' }
        //- ../url/Cargo.toml
        package = { name = 'url', edition = '2021' }
        dependencies.serde = '1'
        //- ../url/src/lib.rs
        @de pub struct Url { host: String }";
    assert_eq!(outline(fixture), "{host: string}");
}

#[test]
fn patched_vendored_and_git_sources_are_found() {
    let fixture = with_kit("@root struct Root(kit::Level);", KIT, LEVEL);
    let moved = |to: &str| fixture.replace("/cargo/registry/src/index/kit-1.0.0", to);
    let patch = "kit = '1'\n[patch.crates-io]\nkit.path = '../fork'";
    let vendor = "//- .cargo/config.toml
        source = { crates-io.replace-with = 'here', here.directory = 'vendor' }";
    for fixture in [
        moved("../fork")
            .replace(REGISTRY, "")
            .replacen(KIT, patch, 1),
        moved("vendor/kit") + vendor,
        moved("/cargo/git/checkouts/kit-01/abc1234/crates/kit")
            .replace(REGISTRY, "source = 'git+https://example.com/kit#abc1234ff'")
            .replacen(KIT, "kit.git = 'https://example.com/kit'", 1),
    ] {
        assert_eq!(outline(&fixture), r#""Low"|"High""#);
    }
}

#[test]
fn without_a_lock_file_all_releases_at_hand_must_agree() {
    let mut job = job(&[]);
    (job.is_copy, job.invocation.is_unlocked) = (true, true);
    let agreeing = with_kit(
        "@root struct Root(kit::Level);",
        KIT,
        "/** Older. */ @de pub struct Level(f64);",
    );
    assert!(run_job(&agreeing, &job).unwrap().rust.contains("number"));
    let differing = with_kit("@root struct Root(kit::Level);", KIT, LEVEL);
    assert!(
        run_job(&differing, &job)
            .err()
            .unwrap()
            .contains("cargo install --locked")
    );
}
