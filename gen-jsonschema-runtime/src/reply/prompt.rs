//! A schema as a short sketch in the manner of TypeScript, which models know well.

use crate::schema::Node;
use crate::schema::keywords::*;
use serde_json::Value;

/// Those that the form of the sketch says, or that tell a model nothing.
const SHOWN: [&str; 16] = [
    "$defs",
    "$id",
    "$ref",
    "$schema",
    "additionalProperties",
    "anyOf",
    "const",
    "description",
    "enum",
    "items",
    "oneOf",
    "prefixItems",
    "properties",
    "required",
    "title",
    "type",
];

pub(super) fn sketch(schema: &Node) -> String {
    let mut text = format!("{}{}", comment(schema, "\n"), shape(schema));
    for (name, definition) in schema.get(DEFS).into_iter().flatten() {
        text += &format!(
            "\n{}{name} = {}",
            comment(definition, "\n"),
            shape(definition)
        );
    }
    text
}

/// The description as a comment on one line, followed by `end`.
fn comment(node: &Node, end: &str) -> String {
    let words = |text: &String| text.split_whitespace().collect::<Vec<_>>().join(" ");
    node.get(DESCRIPTION)
        .map_or(String::new(), |text| format!("// {}{end}", words(text)))
}

/// A part that has no line of its own, with its description.
fn part(node: &Node) -> String {
    match comment(node, "").strip_prefix("// ") {
        Some(text) => format!("{} /* {} */", shape(node), text.replace("*/", "* /")),
        None => shape(node),
    }
}

fn shape(node: &Node) -> String {
    let branches = [node.list(ANY_OF), node.list(ONE_OF)].into_iter().flatten();
    let mut forms: Vec<String> = branches.map(part).chain(node.referenced()).collect();
    if let Some(values) = node
        .get(CONST)
        .map(std::slice::from_ref)
        .or(node.get(ENUM).map(|values| &values[..]))
    {
        forms = values.iter().map(Value::to_string).collect();
    } else if forms.is_empty() || node.has(PROPERTIES) {
        let own = node
            .get(TYPE)
            .map_or(&[][..], |types| types.as_slice())
            .iter()
            .map(|ty| match ty {
                Type::Object => object(node),
                Type::Array => array(node),
                scalar => scalar.name().to_owned(),
            });
        let own: Vec<_> = own.collect();
        forms = if forms.is_empty() {
            own
        } else {
            vec![format!("{} & ({})", own.join(" | "), forms.join(" | "))]
        };
    }
    let form = match &forms[..] {
        [] if node.has(PROPERTIES) => object(node),
        [] => "any".to_owned(),
        forms => forms.join(" | "),
    };
    match &rules(node)[..] {
        [] => form,
        rules => format!("{form} ({})", rules.join(", ")),
    }
}

fn object(node: &Node) -> String {
    let mut members = Vec::new();
    for (name, property) in node.get(PROPERTIES).into_iter().flatten() {
        let is_bare = !name.is_empty()
            && name
                .chars()
                .all(|char| char.is_ascii_alphanumeric() || char == '_');
        let key = if is_bare {
            name.clone()
        } else {
            Value::from(&**name).to_string()
        };
        // A small model would copy the `?` of TypeScript into its key.
        let mark = if node.list(REQUIRED).contains(name) {
            ""
        } else {
            " (optional)"
        };
        members.push((
            format!("{key}: {}{mark}", shape(property)),
            comment(property, ""),
        ));
    }
    match node.get(ADDITIONAL_PROPERTIES) {
        Some(values) if values.to_value() == false => {}
        Some(values) => members.push((format!("[key]: {}", part(values)), String::new())),
        None if members.is_empty() && !node.has(PROPERTIES) => return "object".to_owned(),
        None => {}
    }
    if members
        .iter()
        .all(|(member, comment)| comment.is_empty() && !member.contains('\n'))
    {
        let members: Vec<_> = members.into_iter().map(|(member, _)| member).collect();
        return format!("{{{}}}", members.join(", "));
    }
    let lines = members
        .iter()
        .map(|(member, comment)| format!("{member} {comment}").trim_end().to_owned());
    format!("{{\n{}\n}}", lines.collect::<Vec<_>>().join("\n"))
}

fn array(node: &Node) -> String {
    let prefix: Vec<_> = node.list(PREFIX_ITEMS).iter().map(part).collect();
    let item = node.get(ITEMS).map_or("any".to_owned(), part);
    match &*item {
        "any" if !prefix.is_empty() => format!("[{}]", prefix.join(", ")),
        _ if !prefix.is_empty() => format!("[{}, ...{item}]", prefix.join(", ")),
        _ if item.contains(' ')
            && !node
                .get(ITEMS)
                .is_some_and(|item| item.is(Type::Object) && !item.has(DESCRIPTION)) =>
        {
            format!("({item})[]")
        }
        _ => format!("{item}[]"),
    }
}

fn rules(node: &Node) -> Vec<String> {
    let rule = |(keyword, content): (&str, &Content)| {
        let value = content.to_value();
        Some(match (keyword, value.as_str()) {
            _ if SHOWN.contains(&keyword)
                || value.is_null()
                || value == false && keyword != "default" =>
            {
                return None;
            }
            ("minimum", _) => format!(">={value}"),
            ("maximum", _) => format!("<={value}"),
            ("exclusiveMinimum", _) => format!(">{value}"),
            ("exclusiveMaximum", _) => format!("<{value}"),
            ("format", Some(format)) => format.to_owned(),
            ("pattern", Some(pattern)) => format!("/{pattern}/"),
            ("uniqueItems" | "deprecated", _) => keyword.to_owned(),
            _ => format!("{keyword} {value}"),
        })
    };
    node.iter().filter_map(rule).collect()
}
