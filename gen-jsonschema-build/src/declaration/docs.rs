//! Turns doc comments into a description: wrapped prose joined, structure kept, rustdoc's own syntax removed.

/// `fragments` are the values of an item's `#[doc]` attributes.
pub fn description(fragments: &[String]) -> Option<String> {
    let lines = unindented(fragments);
    let mut text = String::new();
    let mut paragraph = String::new();
    // The open fence, and whether the block is Rust.
    let mut fence: Option<(&str, bool)> = None;
    let mut in_list = false;
    for (index, line) in lines.iter().enumerate() {
        let trimmed = line.trim();
        if let Some((marks, is_rust)) = fence {
            if trimmed.starts_with(marks) && trimmed.trim_start_matches(['`', '~']).is_empty() {
                fence = None;
            }
            match trimmed.strip_prefix('#').filter(|_| is_rust) {
                Some(rest) if rest.is_empty() || rest.starts_with(' ') => {}
                Some(rest) if rest.starts_with('#') => {
                    text += &format!("{}\n", line.replacen('#', "", 1))
                }
                _ => text += &format!("{}\n", line.trim_end()),
            }
            continue;
        }
        let marks = &trimmed[..trimmed.len() - trimmed.trim_start_matches(['`', '~']).len()];
        let opens_fence = marks.len() >= 3 && !trimmed[marks.len()..].contains('`');
        let is_code = paragraph.is_empty() && !in_list && line.starts_with("    ") && !opens_fence;
        let stands_alone = is_heading(trimmed)
            || trimmed.starts_with('|')
            || trimmed.starts_with("---")
            || trimmed.starts_with("===");
        let is_item = is_list_item(trimmed, in_list || paragraph.is_empty());
        if trimmed.is_empty() || opens_fence || stands_alone || is_item || trimmed.starts_with('>')
        {
            end_paragraph(&mut paragraph, &mut text);
        }
        in_list = is_item
            || in_list && (trimmed.is_empty() || line.starts_with(' ') || !paragraph.is_empty());
        if opens_fence {
            let is_rust = is_rust(&trimmed[marks.len()..]);
            fence = Some((marks, is_rust));
            let keeps_tag = !is_rust || trimmed[marks.len()..] == *"rust";
            text += &format!("{}\n", if keeps_tag { line.trim_end() } else { marks });
        } else if trimmed.is_empty() {
            text += if text.is_empty() || text.ends_with("\n\n") {
                ""
            } else {
                "\n"
            };
        } else if is_code {
            text += &format!("{}\n", line.trim_end());
        } else if !is_link_definition(trimmed) {
            paragraph += &if paragraph.is_empty() {
                line.trim_end().to_owned()
            } else {
                format!(" {trimmed}")
            };
            let breaks = line.ends_with("  ")
                || index + 1 < lines.len()
                    && paragraph.ends_with('\\')
                    && paragraph.pop().is_some();
            if stands_alone || breaks {
                end_paragraph(&mut paragraph, &mut text);
            }
        }
    }
    end_paragraph(&mut paragraph, &mut text);
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn unindented(fragments: &[String]) -> Vec<&str> {
    let mut lines = Vec::new();
    for fragment in fragments {
        let first = lines.len();
        lines.extend(fragment.split('\n'));
        // The column of stars in a block comment.
        let rest = &mut lines[first + 1..];
        if rest.iter().all(|line| {
            line.trim().is_empty()
                || line.starts_with([' ', '\t']) && line.trim_start().starts_with('*')
        }) {
            rest.iter_mut()
                .for_each(|line| *line = line.trim_start().strip_prefix('*').unwrap_or(""));
        }
    }
    let indent = |line: &&str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let common = lines
        .iter()
        .filter(|line| !line.trim().is_empty())
        .map(indent)
        .min()
        .unwrap_or(0);
    lines
        .into_iter()
        .map(|line| line.get(common..).unwrap_or(""))
        .collect()
}

fn end_paragraph(paragraph: &mut String, text: &mut String) {
    if !paragraph.is_empty() {
        *text += without_links(&std::mem::take(paragraph)).trim_end();
        text.push('\n');
    }
}

fn is_rust(tags: &str) -> bool {
    const TAGS: [&str; 7] = [
        "",
        "rust",
        "ignore",
        "no_run",
        "should_panic",
        "compile_fail",
        "standalone_crate",
    ];
    tags.split([',', ' '])
        .all(|tag| TAGS.contains(&tag) || tag.starts_with("edition"))
}

fn is_heading(line: &str) -> bool {
    line.starts_with('#') && line.trim_start_matches('#').starts_with(' ')
}

/// As in Markdown, only the number 1 starts a list in the middle of a paragraph.
fn is_list_item(line: &str, any_number: bool) -> bool {
    let after_number = line.trim_start_matches(|char: char| char.is_ascii_digit());
    match &line[..line.len() - after_number.len()] {
        "" => ["- ", "* ", "+ "]
            .iter()
            .any(|bullet| line.starts_with(bullet)),
        number => {
            (any_number || number == "1")
                && (after_number.starts_with(". ") || after_number.starts_with(") "))
        }
    }
}

fn is_link_definition(line: &str) -> bool {
    let target = line
        .strip_prefix('[')
        .and_then(|rest| rest.split_once("]:"))
        .map(|(_, target)| target.trim());
    target
        .is_some_and(|target| !target.contains(' ') && (target.contains("://") || is_path(target)))
}

/// Keeps the text of each link, and the target too if it is a web address.
fn without_links(mut rest: &str) -> String {
    let mut text = String::new();
    while let Some(at) = rest.find(['[', '`']) {
        text += &rest[..at];
        rest = &rest[at..];
        let follows_word =
            text.ends_with(|char: char| char.is_alphanumeric() || "_\\]#".contains(char));
        let (kept, length) = match rest
            .starts_with('[')
            .then(|| link(rest).filter(|_| !follows_word))
        {
            Some(link) => link.unwrap_or(("[".to_owned(), 1)),
            None => {
                let ticks = &rest[..rest.len() - rest.trim_start_matches('`').len()];
                let length = rest[ticks.len()..]
                    .find(ticks)
                    .map_or(ticks.len(), |end| end + 2 * ticks.len());
                (rest[..length].to_owned(), length)
            }
        };
        text += &kept;
        rest = &rest[length..];
    }
    text + rest
}

/// What to keep of the link that `text` starts with, and its length.
fn link(text: &str) -> Option<(String, usize)> {
    let (label, after) = text[1..].split_once(']')?;
    let length = label.len() + 2;
    if let Some(target) = after.strip_prefix('(') {
        let mut depth = 1;
        let end = target.find(|char| {
            depth += i32::from(char == '(') - i32::from(char == ')');
            depth == 0
        })?;
        let (target, length) = (&target[..end], length + end + 2);
        let is_web = target.contains("://") && target != label;
        return Some((
            if is_web {
                format!("{label} ({target})")
            } else {
                label.to_owned()
            },
            length,
        ));
    }
    if let Some((name, _)) = after
        .strip_prefix('[')
        .and_then(|rest| rest.split_once(']'))
        && (name.is_empty() || is_path(name) && !is_character_class(label))
    {
        return Some((label.to_owned(), length + name.len() + 2));
    }
    // `[optional]` and `[A]` are likelier to be prose than links.
    let is_type = label.starts_with(char::is_uppercase) && label.contains(char::is_lowercase);
    let is_link = is_path(label)
        && (label.starts_with('`') || label.contains("::") || label.ends_with("()") || is_type);
    let shown = label
        .split_once('@')
        .map_or(label.to_owned(), |(kind, name)| {
            format!("{}{name}", &kind[..usize::from(kind.starts_with('`'))])
        });
    is_link.then_some((shown, length))
}

fn is_character_class(text: &str) -> bool {
    text.len() < 2 || text.contains('-') && !text.contains(' ')
}

fn is_path(text: &str) -> bool {
    let is_code = text.len() > 2 && text.starts_with('`') && text.ends_with('`');
    let path = text
        .trim_matches('`')
        .trim_end_matches("()")
        .trim_end_matches('!');
    let is_word = |word: &str| {
        word.starts_with(|char: char| char.is_alphabetic() || char == '_')
            && word
                .chars()
                .all(|char| char.is_alphanumeric() || "_@".contains(char))
    };
    is_code && !path.contains('`') || path.split("::").all(is_word)
}
