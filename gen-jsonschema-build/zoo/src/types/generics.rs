use super::prelude::*;
use super::structs::Pair as Couple;

type Many<T> = Vec<T>;
pub type Names = Many<String>;

#[derive(Debug, PartialEq, Deserialize, Serialize)]
pub struct Page<T = u8> {
    pub rows: Many<T>,
    pub first: Option<T>,
}

#[serde_with::serde_as]
#[derive(Debug, PartialEq, Deserialize, Serialize)]
pub struct Top<const N: usize = 3> {
    #[serde_as(as = "[_; N]")]
    pub top: [i8; N],
}

#[derive(Debug, PartialEq, Deserialize, Serialize)]
pub enum Either<L, R> {
    Left(L),
    Right(R),
}

#[derive(Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[jsonschema(output)]
pub struct Pages {
    pub bytes: Page,
    pub couples: Page<Couple>,
    pub three: Top,
    pub one: Top<1>,
    pub either: Either<Names, Page<bool>>,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
pub struct Response<T: PartialEq> {
    /// The answer.
    pub data: Option<T>,
    pub more: Vec<Response<T>>,
}

/// Only its listed instances have a schema.
#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
pub struct Stamped<T> {
    pub stamp: u8,
    #[serde(flatten)]
    pub rest: T,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[jsonschema(ignore_unknown)]
pub struct Tolerant {
    pub count: u32,
}
