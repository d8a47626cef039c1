//! The edits and the notes that a port has for one file.

use crate::Failure;
use crate::setup::edits::Edits;
use gen_jsonschema_build::tooling::Type;
use proc_macro2::{LineColumn, Span};
use std::collections::BTreeSet;
use std::path::Path;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

pub struct File {
    /// What the package calls the runtime crate.
    pub runtime: String,
    replacements: Vec<((LineColumn, LineColumn), String)>,
    lines: BTreeSet<(LineColumn, String)>,
    by_hand: BTreeSet<(usize, String)>,
    /// Errors and warnings, each of which starts with its own place.
    from_generator: Vec<String>,
    /// Each module's extent, and the place for an import in it. An outer one comes before those inside it.
    modules: Vec<(Span, LineColumn)>,
    /// The file has a `Checked` of its own, or imports ours, so we must not import another.
    names_checked: bool,
    uses_checked: bool,
}

impl File {
    pub fn new(runtime: &str, syntax: &syn::File) -> Self {
        let mut file = File {
            runtime: runtime.to_owned(),
            replacements: Vec::new(),
            lines: BTreeSet::new(),
            by_hand: BTreeSet::new(),
            from_generator: Vec::new(),
            modules: Vec::new(),
            names_checked: false,
            uses_checked: false,
        };
        file.add_module(syntax.span(), &syntax.items);
        file.visit_file(syntax);
        file
    }

    fn add_module(&mut self, extent: Span, items: &[syn::Item]) {
        let import = items.iter().find(|item| matches!(item, syn::Item::Use(_)));
        if let Some(first) = import.or(items.first()) {
            self.modules.push((extent, first.span().start()));
        }
    }

    pub fn replace(&mut self, span: Span, text: String) {
        self.replace_between(span.start(), span.end(), text);
    }

    pub fn replace_between(&mut self, start: LineColumn, end: LineColumn, text: String) {
        self.replacements.push(((start, end), text));
    }

    /// Adds a line above the code at `at`.
    pub fn insert_line(&mut self, at: LineColumn, line: String) {
        self.lines.insert((at, line));
    }

    pub fn insert_attribute(&mut self, item: Span, attribute: Option<String>) {
        self.lines
            .extend(attribute.map(|attribute| (item.start(), attribute)));
    }

    /// Puts `Checked` and `open` before `span`, and `close` after it.
    pub fn wrap(&mut self, span: Span, open: char, close: char) {
        let checked = self.checked(span);
        self.replace_between(span.start(), span.start(), format!("{checked}{open}"));
        self.replace_between(span.end(), span.end(), close.to_string());
    }

    /// How the code at `span` can name `Checked`. Its module gets an import.
    pub fn checked(&mut self, span: Span) -> String {
        self.uses_checked = true;
        let holds = |extent: &Span| (extent.start()..=extent.end()).contains(&span.start());
        match self.modules.iter().rfind(|(extent, _)| holds(extent)) {
            Some((_, place)) if !self.names_checked => {
                self.insert_line(*place, format!("use {}::Checked;", self.runtime));
                "Checked".to_owned()
            }
            _ => format!("{}::Checked", self.runtime),
        }
    }

    pub fn uses_checked(&self) -> bool {
        self.uses_checked
    }

    /// Notes something that is left for the user to do at `span`.
    pub fn leave(&mut self, span: Span, what: impl Into<String>) {
        self.note(span.start().line, what.into());
    }

    pub fn note(&mut self, line: usize, what: String) {
        self.by_hand.insert((line, what));
    }

    /// Notes what stands between a ported type and the schema that schemars gave it.
    pub fn report(&mut self, ty: &Type, line: usize) {
        self.from_generator.extend(ty.warnings.iter().cloned());
        match &ty.schema {
            _ if ty.is_generic => {}
            Err(failure) => self
                .from_generator
                .extend(failure.summaries.iter().cloned()),
            Ok(_) if ty.is_read_by_hand => {
                let line_to_add = format!("\"{}\" = \"_\"", ty.path);
                let what = format!(
                    "the schema now comes from the `Deserialize` impl; to keep that of the declaration, \
                     add `{line_to_add}` under [package.metadata.jsonschema.types]"
                );
                self.note(line, what);
            }
            Ok(_) => {}
        }
    }

    /// Makes the edits, and returns the notes.
    pub fn apply(
        self,
        edits: &mut Edits,
        path: &Path,
        shown: &Path,
    ) -> Result<Vec<String>, Failure> {
        for (at, line) in &self.lines {
            edits.insert_before(path, *at, line)?;
        }
        for (range, text) in &self.replacements {
            edits.overwrite(path, *range, text)?;
        }
        let note = |(line, what): &(usize, String)| format!("{}:{line}: {what}", shown.display());
        Ok(self
            .by_hand
            .iter()
            .map(note)
            .chain(self.from_generator)
            .collect())
    }
}

impl Visit<'_> for File {
    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if let Some((_, items)) = &item.content {
            self.add_module(item.span(), items);
        }
        visit::visit_item_mod(self, item);
    }

    fn visit_item(&mut self, item: &syn::Item) {
        self.names_checked |= match item {
            syn::Item::Struct(item) => item.ident == "Checked",
            syn::Item::Enum(item) => item.ident == "Checked",
            syn::Item::Type(item) => item.ident == "Checked",
            syn::Item::Trait(item) => item.ident == "Checked",
            _ => false,
        };
        visit::visit_item(self, item);
    }

    fn visit_use_name(&mut self, name: &syn::UseName) {
        self.names_checked |= name.ident == "Checked";
    }

    fn visit_use_rename(&mut self, name: &syn::UseRename) {
        self.names_checked |= name.rename == "Checked";
    }
}
