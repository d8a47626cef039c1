//! Rust source as rustc would see it: files split into items, items gathered into modules, and names resolved.

mod cfg;
mod collect;
pub mod docs;
mod items;
mod lexer;
mod macros;
mod resolve;

pub use cfg::{Build, Cfg, Truth};
pub use items::{Item, ItemKind, is_mark, is_word, separated, unraw, words};
pub use lexer::Lexer;
pub use resolve::{Res, Space};

use crate::diagnostic::{Diagnostic, Site};
use crate::files::Files;
use crate::package::{Package, Target};
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CrateId(usize);
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ModuleId(usize);
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DefId(usize);

/// The crates of one package under one configuration, and those of its path dependencies that were asked for.
pub struct Program<'a> {
    pub files: &'a Files,
    lexer: &'a Lexer,
    pub package: Rc<Package>,
    crates: Vec<Crate>,
    modules: Vec<Module>,
    defs: Vec<Def>,
    /// The package's own crates, the library first.
    pub targets: Vec<CrateId>,
    packages: BTreeMap<PathBuf, Option<Rc<Package>>>,
    /// Files of the package's own crates that could not be read. rustc will say more than we can.
    pub unreadable: Vec<Diagnostic>,
    names: resolve::Cache,
}

pub struct Crate {
    pub name: String,
    pub package: Rc<Package>,
    pub root: ModuleId,
    pub root_file: PathBuf,
    pub cfg: Rc<Cfg>,
    /// From `extern crate a as b;` at the root.
    aliases: HashMap<String, String>,
    /// The `impl` blocks and macro calls, by their items' names.
    extras: HashMap<String, Vec<Def>>,
}

pub struct Module {
    pub krate: CrateId,
    parent: Option<ModuleId>,
    /// Below the crate root, with `::` before each segment.
    pub path: String,
    names: HashMap<String, Vec<Binding>>,
    globs: Vec<Binding>,
}

/// A declaration.
#[derive(Clone)]
pub struct Def {
    pub item: Rc<Item>,
    pub module: ModuleId,
    /// Whether it is compiled, given the `cfg` of its modules too.
    pub presence: Truth,
}

#[derive(Clone)]
struct Binding {
    /// The module in which the name can be seen. `None` is everywhere.
    visible_in: Option<ModuleId>,
    meaning: Meaning,
    site: Site,
}

#[derive(Clone)]
enum Meaning {
    Module(ModuleId),
    Def(DefId),
    Import(Rc<[String]>),
    ExternCrate(String),
    /// A macro call may declare a type of this name.
    MacroMade,
}

impl<'a> Program<'a> {
    pub fn load(files: &'a Files, lexer: &'a Lexer, package: &Rc<Package>, cfg: Cfg) -> Self {
        let mut program = Program {
            files,
            lexer,
            package: Rc::clone(package),
            crates: Vec::new(),
            modules: Vec::new(),
            defs: Vec::new(),
            targets: Vec::new(),
            packages: BTreeMap::new(),
            unreadable: Vec::new(),
            names: resolve::Cache::default(),
        };
        let cfg = Rc::new(cfg);
        for target in package.targets() {
            let krate = program.add_crate(package, target, Rc::clone(&cfg));
            program.targets.push(krate);
        }
        program
    }

    fn add_crate(&mut self, package: &Rc<Package>, target: &Target, cfg: Rc<Cfg>) -> CrateId {
        let krate = CrateId(self.crates.len());
        let root = self.add_module(krate, None, String::new());
        let (aliases, extras) = Default::default();
        self.crates.push(Crate {
            name: target.name.clone(),
            package: Rc::clone(package),
            root,
            root_file: target.root.clone(),
            cfg,
            aliases,
            extras,
        });
        collect::collect_crate(self, krate, &target.root);
        krate
    }

    fn add_module(&mut self, krate: CrateId, parent: Option<ModuleId>, path: String) -> ModuleId {
        self.modules.push(Module {
            krate,
            parent,
            path,
            names: HashMap::new(),
            globs: Vec::new(),
        });
        ModuleId(self.modules.len() - 1)
    }

    pub fn def(&self, id: DefId) -> &Def {
        &self.defs[id.0]
    }

    pub fn module(&self, id: ModuleId) -> &Module {
        &self.modules[id.0]
    }

    pub fn krate(&self, id: CrateId) -> &Crate {
        &self.crates[id.0]
    }

    pub fn crate_of(&self, module: ModuleId) -> &Crate {
        self.krate(self.module(module).krate)
    }

    /// The `impl` blocks and macro calls with this name in the crate of `def`.
    pub fn extras_beside(&self, def: DefId, name: &str) -> impl Iterator<Item = &Def> {
        self.crate_of(self.def(def).module)
            .extras
            .get(name)
            .into_iter()
            .flatten()
    }

    /// Whether anything read so far would differ in the twin configuration.
    pub fn has_diverged(&self) -> bool {
        self.crates.iter().any(|krate| krate.cfg.has_diverged())
    }

    pub fn is_own(&self, module: ModuleId) -> bool {
        Rc::ptr_eq(&self.crate_of(module).package, &self.package)
    }

    /// The structs, enums and aliases of the package's own crates, in the order of the source.
    pub fn own_types(&self) -> Vec<DefId> {
        let is_wanted = |def: &Def| {
            matches!(def.item.kind, ItemKind::Data | ItemKind::Alias) && self.is_own(def.module)
        };
        (0..self.defs.len())
            .map(DefId)
            .filter(|id| is_wanted(self.def(*id)))
            .collect()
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
