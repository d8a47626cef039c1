//! What a build script has to write, and the two ways to get it: for all types, or for those that an edit has touched.

use crate::codegen::Code;
use crate::diagnostic::{Diagnostic, render};
use crate::files::Files;
use crate::inputs::Inputs;
use crate::pipeline::{self, Committed, Generated, Job};
use crate::source::Lexer;
use crate::store::{Folder, Mode};

pub struct Results {
    pub code: Code,
    /// `None` if the committed files are to be left alone.
    pub folder: Option<Folder>,
    /// One line each.
    pub warnings: Vec<String>,
    /// `None` if an edit to any type must redo them all.
    pub inputs: Option<Inputs>,
    /// Whether it holds until an input file changes. It does not if some source was missing.
    pub can_be_cached: bool,
}

impl Results {
    /// The error is ready to print.
    pub fn of_all(files: &Files, lexer: &mut Lexer, job: &Job, mode: Mode) -> Result<Self, String> {
        let nothing = Inputs::default();
        let mut generated = pipeline::generate(files, lexer, job, &nothing);
        // Messages need the real text of the files, not their outlines.
        if lexer.has_outlines()
            && !generated
                .as_ref()
                .is_ok_and(|generated| has_true_places(generated, lexer))
        {
            *lexer = Lexer::default();
            generated = pipeline::generate(files, lexer, job, &nothing);
        }
        let generated = generated.map_err(|errors| render(&errors, false))?;

        // Any edit to such a file may move the line that a warning names.
        for site in generated.warnings.iter().filter_map(Diagnostic::site) {
            let _ = files.read(&site.file.path);
        }
        let (mut warnings, can_be_cached) = (generated.warning_lines(), generated.is_complete());
        let folder = match generated.committed {
            Committed::Folder(folder) => Some(folder),
            Committed::NotOurs => None,
            // rustc will not see that source, so nothing else would fail the check that cannot be made.
            Committed::Unknown {
                errors,
                is_in_this_build: false,
            } if mode == Mode::NoChanges => {
                return Err(render(&errors, false));
            }
            Committed::Unknown { errors, .. } => {
                let warn = |error: &Diagnostic| {
                    format!("schema files are left as they are: {}", error.one_line())
                };
                warnings.extend(errors.iter().map(warn));
                None
            }
        };
        Ok(Results {
            code: generated.code,
            folder,
            inputs: generated.inputs.filter(|_| warnings.is_empty()),
            warnings,
            can_be_cached,
        })
    }

    /// These results after an edit that has changed nothing but the members and the doc comments of the types `edited`.
    ///
    /// Such an edit adds no type and renames no file, so the new parts only replace old ones. Where anything is to be
    /// reported this gives `None`, and the words are left to [`of_all`](Self::of_all).
    pub fn after_edit(
        mut self,
        edited: &[String],
        files: &Files,
        lexer: &Lexer,
        job: &Job,
    ) -> Option<Self> {
        let earlier = self.inputs?;
        let mut inputs = earlier.untouched_by(edited);
        let redone = pipeline::generate(files, lexer, job, &inputs).ok()?;
        if !redone.is_complete() || !redone.warnings.is_empty() {
            return None;
        }
        let new_inputs = redone
            .inputs
            .filter(|new| !new.reach_new_definition(&earlier))?;
        inputs.0.extend(new_inputs.0);
        self.inputs = Some(inputs);
        self.code.functions = redone.code.functions;
        self.code.arms.extend(redone.code.arms);
        if let (Some(folder), Committed::Folder(new)) = (&mut self.folder, redone.committed) {
            folder.files.extend(new.files);
        }
        Some(self)
    }
}

/// Whether none of its messages names a line of an outline.
fn has_true_places(generated: &Generated, lexer: &Lexer) -> bool {
    let mut sites = generated.warnings.iter().filter_map(Diagnostic::site);
    generated.is_complete() && !sites.any(|site| lexer.has_outline_of(&site.file.path))
}
