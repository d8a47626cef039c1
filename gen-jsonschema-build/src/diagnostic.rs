//! Errors as data, drawn like rustc's.

use crate::files::File;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use proc_macro2::Span;
use std::ops::Range;
use std::rc::Rc;

/// A place in a file.
#[derive(Clone)]
pub struct Site {
    pub file: Rc<File>,
    place: Place,
}

#[derive(Clone)]
enum Place {
    /// Turned into bytes only if it is ever shown, since that is slow.
    Tokens(Span),
    Bytes(Range<usize>),
}

impl Site {
    pub fn tokens(file: &Rc<File>, span: Span) -> Self {
        Site {
            file: Rc::clone(file),
            place: Place::Tokens(span),
        }
    }

    pub fn bytes(file: &Rc<File>, range: Range<usize>) -> Self {
        Site {
            file: Rc::clone(file),
            place: Place::Bytes(range),
        }
    }

    /// Another place in the same file, or this one if `span` is from elsewhere.
    pub fn at(&self, span: Span) -> Self {
        match self.place {
            Place::Tokens(own) if own.join(span).is_some() => Site::tokens(&self.file, span),
            _ => self.clone(),
        }
    }

    pub fn span(&self) -> Span {
        match self.place {
            Place::Tokens(span) => span,
            Place::Bytes(_) => Span::call_site(),
        }
    }

    pub fn range(&self) -> Range<usize> {
        let range = match &self.place {
            Place::Tokens(span) => span.byte_range(),
            Place::Bytes(range) => range.clone(),
        };
        let text = &self.file.text;
        text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end)
    }
}

/// What some callers need to know about an error besides its words.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Cause {
    #[default]
    Other,
    /// The source does not compile, and rustc will explain that better.
    Rustc,
    /// A dependency's source is not on this machine.
    MissingSource,
    /// serde itself would fail on, or drop part of, JSON that any truthful schema accepts.
    SerdeMisreads,
}

#[derive(Clone)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone)]
struct Parts {
    message: String,
    site: Option<Site>,
    related: Vec<(Site, String)>,
    notes: Vec<String>,
    helps: Vec<String>,
    cause: Cause,
}

pub type Errors = Vec<Diagnostic>;
pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Self {
        let (related, notes, helps) = Default::default();
        Diagnostic(Box::new(Parts {
            message: message.into(),
            site: None,
            related,
            notes,
            helps,
            cause: Cause::Other,
        }))
    }

    pub fn at(site: &Site, message: impl Into<String>) -> Self {
        let mut this = Diagnostic::new(message);
        this.0.site = Some(site.clone());
        this
    }

    pub fn from_syn(near: &Site, error: &syn::Error) -> Self {
        Diagnostic::at(&near.at(error.span()), error.to_string())
    }

    pub fn related(mut self, site: &Site, label: impl Into<String>) -> Self {
        self.0.related.push((site.clone(), label.into()));
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.helps.push(help.into());
        self
    }

    /// Suggests the known name that `found` is closest to, or else lists them.
    pub fn expected(self, found: &str, known: &[&str]) -> Self {
        match gen_jsonschema_runtime::__private::closest(found, known.iter().copied()) {
            Some(close) => self.help(format!("did you mean `{close}`?")),
            None => self.help(format!("expected one of: {}", known.join(", "))),
        }
    }

    pub fn because(mut self, cause: Cause) -> Self {
        self.0.cause = cause;
        self
    }

    /// Adds what `obstacle` says as the reason for this error.
    pub fn caused_by(mut self, obstacle: &Diagnostic) -> Self {
        let Parts {
            message,
            site,
            related,
            notes,
            helps,
            cause,
        } = Parts::clone(&obstacle.0);
        self.0.message += &format!(": {message}");
        self.0
            .related
            .extend(site.map(|site| (site, "because of this".to_owned())));
        self.0.related.extend(related);
        self.0.notes.extend(notes);
        self.0.helps.extend(helps);
        self.because(cause)
    }

    pub fn has_help_with(&self, words: &str) -> bool {
        self.0.helps.iter().any(|help| help.contains(words))
    }

    pub fn site(&self) -> Option<&Site> {
        self.0.site.as_ref()
    }

    pub fn cause(&self) -> Cause {
        self.0.cause
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// `file:line: message`, for a place with room for one line.
    pub fn one_line(&self) -> String {
        let Some(site) = &self.0.site else {
            return self.0.message.clone();
        };
        let line = site.file.text[..site.range().start].matches('\n').count() + 1;
        format!("{}:{line}: {}", site.file.shown, self.0.message)
    }

    /// Two errors with one key are the same error.
    pub fn key(&self) -> (Option<(&str, usize)>, &str) {
        (
            self.0
                .site
                .as_ref()
                .map(|site| (&*site.file.shown, site.range().start)),
            &self.0.message,
        )
    }

    fn draw(&self, renderer: &Renderer) -> String {
        let Parts {
            message,
            site,
            related,
            notes,
            helps,
            ..
        } = &*self.0;
        let excerpt = |site| {
            let Site { file, .. }: &Site = site;
            Snippet::source(&file.text).path(&file.shown)
        };
        let mut group = Group::with_title(Level::ERROR.primary_title(message));
        if let Some(site) = site {
            let (near, far): (Vec<_>, Vec<_>) = related
                .iter()
                .partition(|(other, _)| Rc::ptr_eq(&other.file, &site.file));
            let context = |(site, label): &(Site, String)| {
                AnnotationKind::Context
                    .span(site.range())
                    .label(label.clone())
            };
            let primary = AnnotationKind::Primary.span(site.range());
            group = group.element(
                excerpt(site)
                    .annotation(primary)
                    .annotations(near.into_iter().map(context)),
            );
            group = group.elements(
                far.into_iter()
                    .map(|related @ (other, _)| excerpt(other).annotation(context(related))),
            );
        }
        group = group.elements(notes.iter().map(|note| Level::NOTE.message(note)));
        renderer.render(&[group.elements(helps.iter().map(|help| Level::HELP.message(help)))])
    }
}

/// Draws each error once, in the order of the source.
pub fn render(errors: &[Diagnostic], colored: bool) -> String {
    let mut errors: Vec<_> = errors.iter().collect();
    errors.sort_by_cached_key(|error| error.key());
    errors.dedup_by(|a, b| a.key() == b.key());
    let renderer = if colored {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    errors
        .iter()
        .map(|error| error.draw(&renderer) + "\n")
        .collect::<Vec<_>>()
        .join("\n")
}

impl From<Diagnostic> for Vec<Diagnostic> {
    fn from(error: Diagnostic) -> Self {
        vec![error]
    }
}
