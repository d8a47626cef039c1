//! Rust source as rustc would see it: files split into items, macros expanded, items gathered
//! into modules, and names resolved.
//!
//! The package's own crates are read whole, to find the marked types. Of any other crate, a module
//! is read only when a name leads into it.

mod cfg;
mod collect;
mod extent;
mod items;
mod lexer;
mod macros;
mod modules;
mod outline;
mod resolve;

pub use cfg::{Cfg, Truth};
pub use items::{Item, ItemKind, Trait};
pub use lexer::Lexer;
pub use macros::crate_of_marker;
pub use resolve::{KnownItems, Reach, Res, Space};

use crate::cargo::{Graph, Package, Target};
use crate::diagnostic::Diagnostic;
use crate::files::Files;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CrateId(usize);
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ModuleId(usize);
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DefId(usize);
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MacroId(usize);
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ImportId(usize);

/// Where an item stands in the text of its crate: its index in each module, file and macro
/// expansion around it. Comparing two tells which comes first.
pub type Position = Rc<[u32]>;

/// The crates of one package under one configuration, and what has been read of its dependencies.
pub struct Program<'a> {
    pub files: &'a Files,
    pub package: Rc<Package>,
    /// The package's own crates, the library first.
    pub targets: Vec<CrateId>,
    /// Files of the package's own crates that could not be read. rustc will say more than we can.
    pub unreadable: Vec<Diagnostic>,
    /// Some of the package's own items are out of sight here, though a build would see them.
    pub is_incomplete: bool,
    /// The crate that is taken to be compiled with `cfg(test)`.
    pub tested: Option<CrateId>,
    /// Whether some answer so far would be different under `cfg(test)`.
    pub differs_in_tests: bool,
    graph: &'a Graph<'a>,
    lexer: &'a Lexer,
    crates: Vec<Crate<'a>>,
    modules: Vec<Module>,
    defs: Vec<Def>,
    imports: Vec<Import>,
    /// Every name that an import gives to something that has another.
    renames: HashSet<String>,
    /// The module of each function body that has items, by the function's module and position.
    blocks: HashMap<(ModuleId, Position), ModuleId>,
    macros: macros::Macros,
    resolver: resolve::Resolver,
}

pub struct Crate<'a> {
    pub name: String,
    pub package: Rc<Package>,
    pub root: ModuleId,
    pub root_file: PathBuf,
    pub cfg: Rc<Cfg<'a>>,
    /// It is the user's to edit: their own package, or one that it reaches by path.
    pub is_local: bool,
    /// The modules found so far, parents first.
    modules: Vec<ModuleId>,
    /// From `extern crate a as b;` at the root.
    aliases: HashMap<String, String>,
    /// From `#[macro_use] extern crate a;`.
    macro_crates: Vec<String>,
    /// The `impl` blocks that matter, and the calls of `interface!`.
    attachments: Vec<Def>,
}

pub struct Module {
    pub krate: CrateId,
    /// Below the crate root, with `::` before each segment.
    pub path: String,
    parent: Option<ModuleId>,
    /// It stands for the body of a function.
    is_block: bool,
    /// Whether it is compiled, given the `cfg` of the modules around it too.
    presence: Truth,
    /// Its file, until that is read.
    unopened: Option<modules::Unopened>,
    names: HashMap<String, Vec<Binding>>,
    globs: Vec<Binding>,
    calls: macros::Calls,
    /// What may declare names here that we cannot see.
    blind_spots: Vec<BlindSpot>,
}

/// A declaration.
#[derive(Clone)]
pub struct Def {
    pub item: Rc<Item>,
    pub module: ModuleId,
    pub position: Position,
    /// Whether it is compiled, given the `cfg` of its modules too.
    pub presence: Truth,
}

/// A name in a module, or a glob import.
#[derive(Clone)]
struct Binding {
    meaning: Meaning,
    /// Whether it is compiled when its module is.
    presence: Truth,
    /// The module in which the name can be seen. `None` is everywhere.
    visible_in: Option<ModuleId>,
    item: Rc<Item>,
}

#[derive(Clone)]
enum Meaning {
    Module(ModuleId),
    Def(DefId),
    Import(ImportId),
    ExternCrate(String),
    Macro(MacroId),
    Procedural(Space),
    /// A type that is declared in the input of a macro that cannot be expanded, and why not.
    Unexpanded(Diagnostic),
}

struct Import {
    module: ModuleId,
    path: Rc<[String]>,
    position: Position,
}

/// A macro call that cannot be expanded, or a file that cannot be read.
#[derive(Clone)]
struct BlindSpot {
    obstacle: Diagnostic,
    presence: Truth,
    /// It may declare a type of any name, and so hide what a glob import brings.
    may_hide: bool,
}

impl<'a> Program<'a> {
    /// Reads the package's own crates. The macros of crates beyond `reach` are expanded only once
    /// a name depends on them.
    pub fn load(
        graph: &'a Graph<'a>,
        lexer: &'a Lexer,
        cfg: Cfg<'a>,
        known: KnownItems,
        reach: Reach,
    ) -> Self {
        let mut program = Program {
            files: graph.files,
            package: Rc::clone(&graph.own),
            targets: Vec::new(),
            unreadable: Vec::new(),
            is_incomplete: false,
            tested: None,
            differs_in_tests: false,
            graph,
            lexer,
            crates: Vec::new(),
            modules: Vec::new(),
            defs: Vec::new(),
            imports: Vec::new(),
            renames: HashSet::new(),
            blocks: HashMap::new(),
            macros: macros::Macros::default(),
            resolver: resolve::Resolver::new(known),
        };
        let cfg = Rc::new(cfg);
        for target in graph.own.targets() {
            let krate = program.add_crate(&graph.own, target, Rc::clone(&cfg), true);
            program.targets.push(krate);
            program.read_crate(krate, reach);
        }
        program
    }

    fn add_crate(
        &mut self,
        package: &Rc<Package>,
        target: &Target,
        cfg: Rc<Cfg<'a>>,
        is_local: bool,
    ) -> CrateId {
        let krate = CrateId(self.crates.len());
        self.crates.push(Crate {
            name: target.name.clone(),
            package: Rc::clone(package),
            root: ModuleId(self.modules.len()),
            root_file: target.root.clone(),
            cfg,
            is_local,
            modules: Vec::new(),
            aliases: HashMap::new(),
            macro_crates: Vec::new(),
            attachments: Vec::new(),
        });
        let root = self.add_module(krate, None, String::new(), Truth::YES);
        self.collect_root(root, &target.root);
        krate
    }

    fn add_module(
        &mut self,
        krate: CrateId,
        parent: Option<ModuleId>,
        path: String,
        presence: Truth,
    ) -> ModuleId {
        let id = ModuleId(self.modules.len());
        self.crates[krate.0].modules.push(id);
        self.modules.push(Module {
            krate,
            path,
            parent,
            is_block: false,
            presence,
            unopened: None,
            names: HashMap::new(),
            globs: Vec::new(),
            calls: macros::Calls::default(),
            blind_spots: Vec::new(),
        });
        id
    }

    /// Reads every module of a crate, and expands the macros that are called in them.
    fn read_crate(&mut self, krate: CrateId, reach: Reach) {
        let mut index = 0;
        while let Some(&module) = self.krate(krate).modules.get(index) {
            self.open(module);
            self.expand_calls(module, reach);
            index += 1;
        }
    }

    /// The `impl` blocks that matter in a crate, and its calls of `interface!`.
    pub fn attachments(&mut self, krate: CrateId) -> &[Def] {
        self.read_crate(krate, Reach::Everywhere);
        &self.krate(krate).attachments
    }

    pub fn def(&self, id: DefId) -> &Def {
        &self.defs[id.0]
    }

    pub fn module(&self, id: ModuleId) -> &Module {
        &self.modules[id.0]
    }

    fn module_mut(&mut self, id: ModuleId) -> &mut Module {
        &mut self.modules[id.0]
    }

    pub fn krate(&self, id: CrateId) -> &Crate<'a> {
        &self.crates[id.0]
    }

    pub fn crate_of(&self, module: ModuleId) -> &Crate<'a> {
        self.krate(self.module(module).krate)
    }

    fn crate_of_mut(&mut self, module: ModuleId) -> &mut Crate<'a> {
        &mut self.crates[self.modules[module.0].krate.0]
    }

    fn ancestors(&self, module: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(module), |module| self.module(*module).parent)
    }

    /// Whether a condition that is written in `module` holds, given which crate is `tested`.
    pub fn holds(&mut self, truth: Truth, module: ModuleId) -> Option<bool> {
        self.differs_in_tests |= truth.normally != truth.in_tests;
        truth.when(self.is_tested(module))
    }

    pub fn is_tested(&self, module: ModuleId) -> bool {
        self.tested == Some(self.module(module).krate)
    }

    /// Whether anything read so far would differ in the twin configuration.
    pub fn has_diverged(&self) -> bool {
        self.crates.iter().any(|krate| krate.cfg.has_diverged())
    }

    pub fn is_own(&self, module: ModuleId) -> bool {
        Rc::ptr_eq(&self.crate_of(module).package, &self.package)
    }

    /// Whether `name` may stand for something of another name.
    pub fn is_rename(&self, name: &str) -> bool {
        self.renames.contains(name)
    }

    /// The structs, enums and aliases of a crate that have been read, in the order of the source.
    pub fn types_of(&self, krate: CrateId) -> Vec<DefId> {
        let is_wanted = |id: &DefId| {
            let def = self.def(*id);
            matches!(def.item.kind, ItemKind::Data | ItemKind::Alias)
                && self.module(def.module).krate == krate
                && !self.module(def.module).is_block
        };
        let mut types: Vec<_> = (0..self.defs.len()).map(DefId).filter(is_wanted).collect();
        types.sort_by_key(|id| &self.def(*id).position);
        types
    }

    /// As settings and messages spell it: from `crate` in the package's own crates.
    pub fn path_in(&self, module: ModuleId, name: &str) -> String {
        let krate = if self.is_own(module) {
            "crate"
        } else {
            &self.crate_of(module).name
        };
        format!("{krate}{}::{name}", self.module(module).path)
    }

    pub fn path_of(&self, id: DefId) -> String {
        self.path_in(self.def(id).module, &self.def(id).item.name)
    }

    /// What `module_path!()` gives there.
    pub fn module_path(&self, module: ModuleId) -> String {
        format!("{}{}", self.crate_of(module).name, self.module(module).path)
    }
}
