use super::prelude::*;

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Tree {
    pub name: String,
    /// What hangs below.
    pub children: Vec<Self>,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
#[serde(tag = "op", rename_all = "lowercase")]
pub enum Expr {
    Add { left: Box<Expr>, right: Box<Expr> },
    Neg { inner: Box<Expr> },
    Num { value: i8 },
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Even {
    pub odd: Option<Box<Odd>>,
}

#[derive(Debug, PartialEq, Deserialize, Serialize)]
pub struct Odd {
    pub even: Even,
    pub by_name: BTreeMap<String, Odd>,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Chain {
    pub next: Nullable<Box<Chain>>,
    pub id: u8,
}

/// A shared definition.
#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(as_ref, nested)]
pub enum Leaf {
    Oak,
    Ash,
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Shared {
    /// The first leaf.
    pub first: Leaf,
    pub second: Option<Leaf>,
    pub rest: Vec<Leaf>,
}
