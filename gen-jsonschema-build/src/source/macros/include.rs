//! `include!`, whose path may be put together with `concat!` and `env!`.

use super::Call;
use crate::diagnostic::Diagnostic;
use crate::source::{ModuleId, Program};
use crate::tokens::{is_ident, mentions, separated, string};
use proc_macro2::TokenTree;

impl Program<'_> {
    pub(super) fn include(&mut self, call: &Call) {
        let (site, place) = (&call.item.site, &call.place);
        // Our own output declares nothing that a type can use.
        if call.arguments.to_string().contains("jsonschema_gen.rs\"") {
            return;
        }
        let argument = separated(call.arguments.clone()).concat();
        let path = self
            .text_of(&argument, place.module)
            .map(|path| site.file.path.with_file_name("").join(path));
        let is_computed = mentions(&call.arguments, "env");
        let obstacle = match path {
            Some(path) if !is_computed || self.files.exists(&path) => {
                return self.collect_file(&path, None, Some(site), place);
            }
            Some(_) => Diagnostic::at(site, "an included file is not there yet")
                .help("if build.rs writes it, call `generate()` after that"),
            None => {
                self.is_incomplete |=
                    self.is_own(place.module) && self.graph.invocation.out_dir.is_none();
                Diagnostic::at(site, "an included file is out of sight").note(
                    "a file in `OUT_DIR` can be read only by the build script of the same package",
                )
            }
        };
        self.add_blind_spot(place, obstacle, true);
    }

    fn text_of(&self, tokens: &[TokenTree], module: ModuleId) -> Option<String> {
        let [.., name, _, TokenTree::Group(arguments)] = tokens else {
            return string(tokens.first()?);
        };
        let arguments = separated(arguments.stream());
        if is_ident(name, "concat") {
            return arguments
                .iter()
                .map(|part| self.text_of(part, module))
                .collect();
        }
        let folder = match &*self.text_of(arguments.first()?, module)? {
            _ if !is_ident(name, "env") => return None,
            "CARGO_MANIFEST_DIR" => &self.crate_of(module).package.folder,
            "OUT_DIR" if self.is_own(module) => self.graph.invocation.out_dir.as_ref()?,
            _ => return None,
        };
        folder.to_str().map(String::from)
    }
}
