//! The `gen-jsonschema` command. It uses the library and the settings of the build script, and compiles nothing.

mod inspect;
mod setup;
mod workspace;

use clap::{Args, Parser, Subcommand, ValueEnum};
use gen_jsonschema_build::tooling::{Mode, Project};
use gen_jsonschema_runtime::Dialect;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use workspace::Workspace;

/// Shows, checks and regenerates the JSON Schemas of serde types.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 on success, 1 for drift or invalid input, 2 for misuse."
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    generate: Generate,
    /// The folder of a package or a workspace
    #[arg(long, global = true, value_name = "DIR", default_value = ".")]
    target: PathBuf,
}

#[derive(Subcommand)]
enum Command {
    /// Update the committed schemas, as a build would (the default)
    Gen(Generate),
    /// Set a crate up: dependencies, build.rs, the include! line and the derives
    New(setup::New),
    /// Print the schema of any serde type, marked or not
    Show {
        /// A path such as crate::api::Query, or a bare name that only one type has
        #[arg(value_name = "TYPE")]
        ty: String,
        /// openai, anthropic, gemini, gemini-json, mcp or local
        #[arg(long)]
        dialect: Option<Dialect>,
        /// Which types go into $defs, instead of what the settings say
        #[arg(long)]
        refs: Option<Refs>,
        /// Print one line
        #[arg(long)]
        compact: bool,
        /// Print the short sketch that goes into a prompt; the dialect is mcp unless one is given
        #[arg(long, conflicts_with = "compact")]
        prompt: bool,
    },
    /// List the marked types, with each schema's size and the dialects that it fits
    List {
        /// List every serde type
        #[arg(long)]
        all: bool,
        /// Print a JSON array
        #[arg(long)]
        json: bool,
        /// Which types go into $defs, instead of what the settings say
        #[arg(long)]
        refs: Option<Refs>,
    },
    /// Check JSON against a type's schema, and print the violations
    Validate {
        /// A path such as crate::api::Query, or a bare name that only one type has
        #[arg(value_name = "TYPE")]
        ty: String,
        /// The JSON, or - for standard input
        file: PathBuf,
    },
}

#[derive(Args, Default)]
struct Generate {
    /// Write nothing, and fail if a committed file would change
    #[arg(long, conflicts_with = "force")]
    no_changes: bool,
    /// Rewrite every file
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Refs {
    Marked,
    Repeated,
}

/// Why the command fails, with the text for standard error.
enum Failure {
    /// Drift, a schema that cannot be made, or JSON that does not fit.
    Invalid(String),
    Misuse(String),
}

impl Failure {
    fn misuse(problem: impl std::fmt::Display) -> Self {
        Failure::Misuse(format!("error: {problem}\n"))
    }

    fn invalid(problem: impl std::fmt::Display) -> Self {
        Failure::Invalid(format!("error: {problem}\n"))
    }
}

fn main() -> ExitCode {
    let mut output = String::new();
    let outcome = run(Cli::parse(), &mut output);
    let printed = io::stdout()
        .write_all(output.as_bytes())
        .and_then(|()| io::stdout().flush());
    // A reader that has seen enough is no failure.
    let printed = printed.or_else(|error| {
        if error.kind() == io::ErrorKind::BrokenPipe {
            Ok(())
        } else {
            Err(Failure::invalid(error))
        }
    });
    let (status, message) = match outcome.and(printed) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Invalid(message)) => (1, message),
        Err(Failure::Misuse(message)) => (2, message),
    };
    let _ = io::stderr().write_all(message.as_bytes());
    ExitCode::from(status)
}

fn run(cli: Cli, output: &mut String) -> Result<(), Failure> {
    if cli.command.is_some() && (cli.generate.no_changes || cli.generate.force) {
        return Err(Failure::misuse(
            "--no-changes and --force belong after `gen`",
        ));
    }
    let workspace = Workspace::find(&cli.target)?;
    match cli.command.unwrap_or(Command::Gen(cli.generate)) {
        Command::Gen(flags) => generate(&workspace, &workspace.users()?, &flags, output),
        Command::New(new) => setup::run(&workspace, &new, output),
        Command::Show {
            ty,
            dialect,
            refs,
            prompt: true,
            ..
        } => inspect::prompt(
            &workspace,
            &ty,
            dialect.unwrap_or(Dialect::Mcp),
            refs,
            output,
        ),
        Command::Show {
            ty,
            dialect,
            refs,
            compact,
            ..
        } => inspect::show(&workspace, &ty, dialect, refs, compact, output),
        Command::List { all, json, refs } => inspect::list(&workspace, all, json, refs, output),
        Command::Validate { ty, file } => inspect::validate(&workspace, &ty, &file, output),
    }
}

fn generate(
    workspace: &Workspace,
    folders: &[&Path],
    flags: &Generate,
    output: &mut String,
) -> Result<(), Failure> {
    let mode = Mode::from_env(flags.no_changes, flags.force).map_err(Failure::Misuse)?;
    let mut errors = String::new();
    for folder in folders {
        let within = folder.strip_prefix(&workspace.folder).unwrap_or(folder);
        match project(folder, None).generate(
            mode,
            &workspace
                .backups()
                .join(folder.file_name().unwrap_or_default()),
        ) {
            Ok(report) => {
                let changes = report
                    .written
                    .iter()
                    .map(|path| ("wrote", path))
                    .chain(report.removed.iter().map(|path| ("removed", path)));
                changes.for_each(|(verb, path)| {
                    *output += &format!("{verb} {}\n", within.join(path).display())
                });
                report
                    .warnings
                    .iter()
                    .for_each(|warning| drop(writeln!(io::stderr(), "warning: {warning}")));
            }
            Err(error) if within == Path::new("") => errors += &error,
            Err(error) => errors += &format!("in {}:\n{error}\n", within.display()),
        }
    }
    if errors.is_empty() {
        Ok(())
    } else {
        Err(Failure::Invalid(errors))
    }
}

fn project(folder: &Path, refs: Option<Refs>) -> Project<'_> {
    let colored = io::stderr().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    Project {
        folder,
        colored,
        repeated_refs: refs.map(|refs| refs == Refs::Repeated),
    }
}
