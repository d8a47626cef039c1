//! What the schema of each marked type was made from, so that an edit to one type need not redo them all.
//!
//! ```text
//! struct Order { lines: Vec<Line> }
//! struct Line { count: u8 }
//! struct Person { name: String }
//! ```
//!
//! A new field in `Line` changes `Line` and `Order`, and `Person` keeps its code and its files. Types go by their bare
//! names here. Namesakes are then redone together, as they must be, since one generated arm may serve them all.

use crate::model::{Model, Root};
use std::collections::{BTreeMap, HashSet};

/// The input of what is redone after every edit: the entries of `roots`, and the generic types that they may instantiate.
const ANY_EDIT: &str = "*";
/// Starts the input that stands for an `as_ref` type. No two of those may share a name, even in different schemas.
const AS_REF: &str = "as_ref ";

/// For the name of each marked type, its inputs, one to a line: names of types, and lines of the `types` setting.
#[derive(Default)]
pub struct Inputs(pub BTreeMap<String, String>);

impl Inputs {
    /// Whether the code for each type follows from its own inputs. That for parts which are made at run time also
    /// depends on which other types lead to them.
    pub fn suffice_for(model: &Model) -> bool {
        let mut types = model.types.iter().map(|(_, named)| named);
        types.all(|named| named.schema_fns.is_empty() && !named.has_schema_method())
    }

    pub fn add(&mut self, model: &Model) {
        for root in &model.roots {
            let (name, own) = match &root.marked {
                Some(marked) if marked.is_generic => (unraw(&marked.ident), ANY_EDIT),
                Some(marked) => (unraw(&marked.ident), unraw(&marked.ident)),
                None => ("", ANY_EDIT),
            };
            let inputs = self.0.entry(name.to_owned()).or_default();
            inputs.extend([own, "\n"]);
            add_reached(model, root, inputs);
        }
    }

    /// Those of the types that an edit to the fields or variants of `edited` leaves as they are.
    pub fn untouched_by(&self, edited: &[String]) -> Inputs {
        let is_touched = |input: &str| input == ANY_EDIT || edited.iter().any(|name| name == input);
        let mut untouched = self.0.clone();
        untouched.retain(|_, inputs| !inputs.lines().any(is_touched));
        Inputs(untouched)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.0.values().flat_map(|inputs| inputs.lines())
    }

    /// Whether these reach an `as_ref` type that `earlier` did not, whose name has then not been checked.
    pub fn reach_new_definition(&self, earlier: &Inputs) -> bool {
        let mut definitions = self
            .all()
            .filter(|input| input.starts_with(AS_REF))
            .peekable();
        if definitions.peek().is_none() {
            return false;
        }
        let known: HashSet<_> = earlier.all().collect();
        definitions.any(|definition| !known.contains(definition))
    }
}

fn add_reached(model: &Model, root: &Root, inputs: &mut String) {
    let mut pending = Vec::from_iter(root.main);
    pending.extend(root.output);
    pending.extend(root.implied_output);
    if let Some(template) = &root.template {
        pending.push(template.named);
        pending.extend(template.output);
    }
    let mut seen = HashSet::new();
    while let Some(id) = pending.pop() {
        if !seen.insert(id) {
            continue;
        }
        let named = &model.types[id];
        for input in &named.inputs {
            inputs.extend([input, "\n"]);
        }
        if named.as_ref {
            inputs.extend([AS_REF, &named.module, &named.name, "\n"]);
        }
        pending.extend(&named.depends);
        pending.extend(&named.abandoned);
    }
}

fn unraw(ident: &str) -> &str {
    ident.strip_prefix("r#").unwrap_or(ident)
}
